/* The builtins that set variables, positional parameters and options. */
#include "analyzer/prover/builtins.h"
#include "analyzer/prover/variables.h"

#include <stdlib.h>

struct declaration {
	const char *name; /* NULL if the word is none */
	bool has_value;
	struct argument value;
};

static struct declaration read_declaration(struct call *call, const struct argument *word)
{
	const string_list texts = value_texts(call->arena, word);
	const char *start = texts.count ? texts.items[0] : word->prefix ? word->prefix : "";
	const size_t length = strcspn(start, "=");
	struct declaration declaration = {arena_strndup(call->arena, start, length),
	                                  start[length] == '=',
	                                  {.span = word->span}};
	bool understood = text_is_name(declaration.name) && !word->many &&
	                  (declaration.has_value || word->text);
	string_list values = {0};

	VECTOR_EACH(text, texts) {
		understood &= strncmp(*text, start, length + 1) == 0;
		/* If the variable is an array, bash reads such a value as a list, and expands it
		 * again. */
		if (understood && declaration.has_value && (*text)[length + 1] == '(')
			understood = false;
		if (understood && declaration.has_value)
			VECTOR_PUSH(call->arena, values, *text + length + 1);
	}
	if (!understood) {
		builtin_refuse_word(call, word);
		return (struct declaration){0};
	}
	declaration.value = value_of_texts(values, word->span);
	if (!values.count)
		declaration.value.traits =
			value_traits(word) & (TRAIT_NO_WILDCARD | TRAIT_NO_BLANK);
	return declaration;
}

static void check_not_array(struct call *call, const char *name, struct span span)
{
	const struct binding *before = world_variable(call->world, name);

	if (before && before->was_array)
		call_unproven(call, span, REASON_CONSTRUCT,
		              "%s is an array, whose new value may be expanded again", name);
}

static bool has_words(struct call *call)
{
	builtin_is_silent(call);
	if (!builtin_word_count(call))
		call_unproven(call, call->invocation->span, REASON_SECRET,
		              "%s alone prints variables, credentials too", call->invocation->name);
	return builtin_word_count(call) > 0;
}

void builtin_export(struct call *call)
{
	for (size_t i = 0; has_words(call) && i < builtin_word_count(call); i++) {
		const struct argument *word = &builtin_words(call)[i];
		struct declaration declaration = read_declaration(call, word);
		if (!declaration.name)
			continue;
		const struct binding *before = world_variable(call->world, declaration.name);
		if (!declaration.has_value)
			declaration.value = before ? before->value : (struct argument){0};
		call->world = variable_bind(call->prover, call->world,
		                            (struct binding){.name = declaration.name,
		                                             .exported = true,
		                                             .value = declaration.value},
		                            word->span);
	}
}

void builtin_local(struct call *call)
{
	struct frame *frame = call->prover->frame;

	while (frame->kind == FRAME_LOOP)
		frame = frame->outer;
	if (frame->kind != FRAME_FUNCTION)
		call_unproven(call, call->invocation->span, REASON_CONSTRUCT,
		              "shells differ on local outside a function's own shell");
	for (size_t i = 0; has_words(call) && i < builtin_word_count(call); i++) {
		const struct argument *word = &builtin_words(call)[i];
		struct declaration declaration = read_declaration(call, word);
		if (!declaration.name)
			continue;
		check_not_array(call, declaration.name, word->span);
		/* Without a value, dash keeps the outer one, and zsh may print it. */
		if (!declaration.has_value) {
			declaration.value.traits = 0;
			call->output = (struct stream){0};
			call->prover->stray_output++;
		}
		if (!text_is_one_of(declaration.name, frame->locals.items, frame->locals.count))
			VECTOR_PUSH(call->arena, frame->locals, declaration.name);
		call->world = variable_assign(call->prover, call->world, declaration.name,
		                              &declaration.value, word->span);
	}
}

void builtin_unset(struct call *call)
{
	builtin_is_silent(call);
	for (size_t i = 0; i < builtin_word_count(call); i++) {
		const struct argument *word = &builtin_words(call)[i];
		if (!i && word->text && text_equal(word->text, "-v"))
			continue;
		/* With no such variable, bash removes a function. A local gives way to what it hid.
		 */
		if (!word->text || !text_is_name(word->text) ||
		    world_function(call->world, word->text))
			builtin_refuse_word(call, word);
		else
			call->world = variable_assign(call->prover, call->world, word->text,
			                              &(struct argument){0}, word->span);
	}
}

struct reading {
	bool raw;
	char terminator;
	string_list names;
};

static struct reading read_options(struct call *call)
{
	struct reading reading = {.terminator = '\n'};
	const struct argument *word = builtin_words(call), *end = word + builtin_word_count(call);

	for (; word < end; word++) {
		const char *text = word->text ? word->text : "";
		const bool is_option = !reading.names.count;
		const bool delimits = is_option &&
		                      (text_equal(text, "-d") || text_equal(text, "-rd")) &&
		                      call->prover->shell != SHELL_SH;
		reading.raw |= is_option && text_starts_with(text, "-r");
		if (delimits && word + 1 < end && word[1].text && !*word[1].text)
			reading.terminator = *(++word)->text;
		else if (text_is_name(text))
			VECTOR_PUSH(call->arena, reading.names, text);
		else if (!is_option || !text_equal(text, "-r"))
			builtin_refuse_word(call, word);
	}
	if (!reading.names.count)
		VECTOR_PUSH(call->arena, reading.names, "REPLY");
	return reading;
}

/* Whether read puts each line in the variable as it is. */
static bool keeps_lines(const struct call *call, const struct reading *reading,
                        const string_list *lines)
{
	const struct binding *separators = world_variable(call->world, "IFS");

	if (reading->names.count > 1 ||
	    (separators && !(separators->value.text && !*separators->value.text)))
		return false;
	VECTOR_EACH(line, *lines) {
		const size_t length = strlen(*line);
		if (!separators && length &&
		    (strchr(BLANKS, **line) || strchr(BLANKS, (*line)[length - 1])))
			return false;
		/* In some versions of bash, a broken character swallows the end of the line. */
		if ((!reading->raw && strchr(*line, '\\')) || strpbrk(*line, "\1\177") ||
		    !utf8_is_valid(*line, length))
			return false;
	}
	return true;
}

static const struct world *assign_each(struct call *call, const string_list *names,
                                       const struct argument *value)
{
	const struct world *world = call->world;

	VECTOR_EACH(name, *names)
		world = variable_assign(call->prover, world, *name, value, call->invocation->span);
	return world;
}

void builtin_read(struct call *call)
{
	const struct reading reading = read_options(call);
	struct argument line = {0}, at_end = {0};
	string_list lines;

	call->output = stream_from("");
	call->steered = true;
	if (stream_lines(call->arena, &call->input, reading.terminator, &lines) &&
	    keeps_lines(call, &reading, &lines)) {
		line = (struct argument){.choices = lines,
		                         .traits = call->input.traits & TRAIT_FOUND};
		at_end.text = "";
		call->prover->input->stream =
			(struct stream){STREAM_LINES, NULL, lines, reading.terminator, line.traits};
		call->ignores_input = true;
	}
	worlds_add(call->arena, &call->flow->succeeded, assign_each(call, &reading.names, &line));
	worlds_add(call->arena, &call->flow->failed, assign_each(call, &reading.names, &at_end));
	/* After an error it has assigned nothing. */
	worlds_add(call->arena, &call->flow->failed, call->world);
}

size_t builtin_shell_options(const struct argument *words, size_t count)
{
	static const char *const long_options[] = {"errexit", "nounset", "pipefail", "xtrace",
	                                           "verbose"};
	const char *text = count && words->text ? words->text : "";

	if (!*text || !strchr("-+", *text) || !text[1])
		return 0;
	const char *rest = text + 1 + strspn(text + 1, "euxv");
	if (!*rest)
		return 1;
	return text_equal(rest, "o") && count > 1 && words[1].text &&
	                       TEXT_IN(words[1].text, long_options)
	               ? 2
	               : 0;
}

void builtin_set(struct call *call)
{
	const struct argument *words = builtin_words(call);
	size_t count = builtin_word_count(call);

	has_words(call);
	for (size_t taken; (taken = builtin_shell_options(words, count)); count -= taken)
		words += taken;
	if (!count)
		return;
	if (words != builtin_words(call) || !words->text || !text_equal(words->text, "--")) {
		builtin_refuse_word(call, words);
		call->world = world_with_positional(call->arena, call->world, NULL);
		return;
	}
	call->world = world_with_positional(
		call->arena, call->world,
		call_positional(call->arena, (struct argument){0}, words + 1, count - 1));
}

void builtin_shift(struct call *call)
{
	const argument_list *positional = call->world->positional;
	const struct argument *word = builtin_word_count(call) ? builtin_words(call) : NULL;

	builtin_is_silent(call);
	if (word && (builtin_word_count(call) > 1 || !(value_traits(word) & TRAIT_INTEGER)))
		builtin_refuse_word(call, word);
	if (word || !positional || positional->count < 2 || positional->items[1].many) {
		run_may_abort(call->prover, call->world);
		positional = NULL;
	} else {
		positional = call_positional(call->arena, positional->items[0],
		                             positional->items + 2, positional->count - 2);
	}
	call->world = world_with_positional(call->arena, call->world, positional);
}
