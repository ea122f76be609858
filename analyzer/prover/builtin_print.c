/* echo and printf: what they print, where all shells agree on it. */
#include "analyzer/prover/builtins.h"

static bool prints_as_it_is(const struct argument *word)
{
	const struct argument text = value_as_text(word);

	return text.text && !strchr(text.text, '\\');
}

/* Each word on a line of its own. */
static struct stream lines_of(struct call *call, const struct argument *words, size_t count,
                              char terminator)
{
	struct stream stream = {
		.kind = STREAM_LINES, .terminator = terminator, .traits = TRAIT_FOUND};

	for (size_t i = 0; i < count; i++) {
		const struct argument word = value_as_text(&words[i]);
		const string_list texts = value_texts(call->arena, &word);
		if (!texts.count)
			return (struct stream){0};
		stream.traits &= word.traits;
		VECTOR_EACH(text, texts) {
			if (strchr(*text, '\n'))
				return (struct stream){0};
			VECTOR_PUSH(call->arena, stream.lines, *text);
		}
		/* With no word left, one empty line is printed. */
		if (word.many && !i)
			VECTOR_PUSH(call->arena, stream.lines, "");
	}
	return count ? stream : (struct stream){0};
}

void builtin_echo(struct call *call)
{
	const struct argument *words = builtin_words(call);
	const size_t count = builtin_word_count(call);
	struct buffer text = {.arena = call->arena};
	unsigned traits = TRAITS_OF_HASH;
	bool exact = true;

	call->ignores_input = true;
	if (!call->output_used || (count && argument_may_be_option(words)))
		return;
	for (size_t i = 0; i < count; i++) {
		exact &= prints_as_it_is(&words[i]);
		traits &= value_traits(&words[i]);
		if (exact)
			buffer_printf(&text, "%s%s", i ? " " : "", words[i].text);
	}
	buffer_add_char(&text, '\n');
	if (exact)
		call->output = stream_from(buffer_text(&text));
	else if (!(traits & TRAIT_NO_WILDCARD)) /* a backslash can spell anything */
		return;
	else if (count == 1 && !words->many && words->choices.count)
		call->output = lines_of(call, words, 1, '\n');
	else
		call->output.traits = traits;
}

static void check_format(struct call *call, const char *format, const struct argument *words,
                         size_t count)
{
	bool takes_numbers = false;

	for (const char *at = format; (at = strchr(at, '%')); at += *at != '\0') {
		const size_t modifiers = strspn(++at, "#'-+ 0123456789.*");
		takes_numbers |= memchr(at, '*', modifiers) != NULL;
		at += modifiers;
		takes_numbers |= *at && strchr("diouxXeEfFgG", *at);
		if (!*at || !strchr("%sbqcdiouxXeEfFgG", *at)) {
			call_unproven(call, words[-1].span, REASON_CONSTRUCT,
			              "this format has a conversion that may set a variable");
			return;
		}
	}
	/* zsh decodes the escapes first, so one can spell a %; and it evaluates numbers. */
	if (call->prover->shell != SHELL_ZSH)
		return;
	for (const char *at = format; (at = strchr(at, '\\')) && at[1]; at += 2)
		if (!strchr("nt\\\"", at[1]) && !text_starts_with(at, "\\033") &&
		    !text_equal(at, "\\0"))
			call_unproven(call, words[-1].span, REASON_CONSTRUCT,
			              "in zsh, this escape may spell a conversion");
	for (size_t i = 0; takes_numbers && i < count; i++)
		if (!(value_traits(&words[i]) & TRAIT_INTEGER))
			call_unproven(call, words[i].span, REASON_RUNS_CODE,
			              "zsh's printf may evaluate this as arithmetic");
}

/* For a format of text, \n and %s alone. */
static struct stream printed(struct call *call, const char *format, const struct argument *words,
                             size_t count)
{
	struct buffer text = {.arena = call->arena};
	size_t used = 0;

	do {
		const size_t used_before = used;
		for (const char *at = format; *at; at++) {
			if (*at != '%' && *at != '\\')
				buffer_add_char(&text, *at);
			else if (text_starts_with(at++, "\\n"))
				buffer_add_char(&text, '\n');
			else if (at[-1] != '%' || *at != 's' || text.length > MAX_TEXT ||
			         (used < count && !value_as_text(&words[used]).text))
				return (struct stream){0};
			else if (used < count)
				buffer_add_text(&text, words[used++].text);
		}
		if (used == used_before)
			break;
	} while (used < count);
	return stream_from(buffer_text(&text));
}

void builtin_printf(struct call *call)
{
	const struct argument *format = builtin_words(call);
	size_t count = builtin_word_count(call);
	const bool separated = count && format->text && text_equal(format->text, "--");

	call->ignores_input = true;
	format += separated;
	count -= separated;
	if (!count--)
		return;
	const string_list formats = value_texts(call->arena, format);
	/* A format such as "--- a ---" is taken for an option, and is an error. */
	const bool is_option = !separated && argument_may_be_option(format);
	if (!formats.count || format->many ||
	    (is_option && !(format->text && text_starts_with(format->text, "--")))) {
		builtin_refuse_word(call, format);
		call->prover->proof->complete = false;
		return;
	}
	VECTOR_EACH(text, formats)
		check_format(call, *text, format + 1, count);
	if (!call->output_used || !format->text || is_option || !value_as_text(format).text)
		return;
	call->output = printed(call, format->text, format + 1, count);
	if (call->output.kind == STREAM_UNKNOWN &&
	    (text_equal(format->text, "%s\\n") || text_equal(format->text, "%s\\0")))
		call->output =
			lines_of(call, format + 1, count, format->text[3] == 'n' ? '\n' : '\0');
}
