/* $(…), <(…), `…` and arithmetic. */
#include "grammar/shell_word.h"

enum { ARITHMETIC = IN_ARITHMETIC | UNDER_QUOTES | WEAK_APOSTROPHES };

struct word *shell_read_subscript(struct shell_parser *parser, const char *start)
{
	static const struct context inside = {.stops = "]", .brackets = "[]", .flags = ARITHMETIC};
	struct word *word = shell_read_word(parser, &inside);

	if (!shell_scan_character(&parser->source.at, ']'))
		shell_fail_unclosed(parser, start, "[");
	return word;
}

struct word *shell_read_arithmetic(struct shell_parser *parser, const char *start)
{
	static const struct context inside = {.stops = ")", .brackets = "()", .flags = ARITHMETIC};
	const char *second = parser->source.at;

	if (!shell_scan_character(&parser->source.at, '('))
		return NULL;
	struct word *word = shell_read_word(parser, &inside);
	if (!shell_scan_character(&parser->source.at, ')'))
		shell_fail_unclosed(parser, start, "((");

	const char *last = parser->source.at;
	if (shell_scan_character(&parser->source.at, ')')) {
		if (*last != ')')
			shell_note(parser, DOUBTFUL, "a line continuation inside ))",
			           shell_span_from(parser, last));
		return word;
	}
	shell_note(parser, DOUBTFUL, "(( that opens a subshell", shell_span_from(parser, start));
	shell_rewind(parser, second);
	return NULL;
}

/*
 * bash 3.2 finds the end of a substitution by pairing quotes and parentheses, blind to
 * here-documents and case patterns. Is the last byte the ) that it would find?
 */
static bool pairs_up(const char *at, const char *end, bool knows_comments)
{
	char open[SHELL_MAX_DEPTH] = {'('};
	size_t count = 1;

	for (; at < end && count > 0 && count < sizeof open; at++) {
		const char inner = open[count - 1];

		if (*at == '\\' && inner != '\'')
			at++;
		else if (*at == (inner == '(' ? ')' : inner == '#' ? '\n' : inner))
			count--;
		else if (inner == '('
		                 ? strchr("('\"`", *at) || (knows_comments && *at == '#' &&
		                                            strchr(" \t\n(", at[-1]))
		                 : inner == '"' && (*at == '`' || (*at == '(' && at[-1] == '$')))
			open[count++] = *at;
	}
	return count == 0 && at == end;
}

static void read_parenthesized(struct shell_parser *parser, struct part *part, const char *start)
{
	const char *inside = parser->source.at;
	const unsigned free_texts = parser->free_texts;
	const bool body_is_due = parser->level->pending.count > 0;

	parser->substitutions++;
	part->command = shell_read_commands(parser, true);
	parser->substitutions--;
	if (!shell_scan_character(&parser->source.at, ')'))
		shell_fail_unclosed(parser, start, *start == '$' ? "$(" : "(");
	part->span = shell_span_from(parser, start);

	const char *end = parser->source.at;
	if (parser->script->doubtful.what)
		return;
	if (body_is_due && memchr(inside, '\n', (size_t)(end - inside)))
		shell_note(parser, DOUBTFUL, "a substitution across the start of a here-document",
		           part->span);
	if (parser->free_texts != free_texts &&
	    !(pairs_up(inside, end, false) && pairs_up(inside, end, true)))
		shell_note(parser, DOUBTFUL, "a substitution that bash 3.2 ends elsewhere",
		           part->span);
}

void shell_read_substitution(struct word_builder *builder, const char *start,
                             const struct context *outer)
{
	struct shell_parser *parser = builder->parser;
	struct part *part = shell_add_part(builder, PART_COMMAND, outer->quoting);

	part->word = shell_read_arithmetic(parser, start);
	if (part->word) {
		part->kind = PART_ARITHMETIC;
		part->span = shell_span_from(parser, start);
	} else {
		read_parenthesized(parser, part, start);
	}
}

void shell_read_process(struct word_builder *builder, const char *start)
{
	struct shell_parser *parser = builder->parser;
	const char *inside = parser->source.at;
	const bool inside_word = builder->last;
	struct part *part = shell_add_part(
		builder, *start == '<' ? PART_PROCESS_IN : PART_PROCESS_OUT, QUOTE_NONE);

	shell_descend(parser, shell_span_from(parser, start));
	read_parenthesized(parser, part, start);
	parser->depth--;
	shell_note(parser, inside_word ? BASH_ONLY : NOT_POSIX, "process substitution", part->span);
	if (shell_scan_character(&inside, '('))
		shell_note(parser, DOUBTFUL, "(( that opens a process substitution", part->span);
}

static void read_backquoted_commands(struct shell_parser *parser, void *data)
{
	struct part *part = data;

	part->command = shell_read_commands(parser, false);
}

static struct source_copy unescape_backquoted(struct shell_parser *parser, const char *at,
                                              const char *close, unsigned flags)
{
	struct source_copy copy = shell_copy_start(parser, at, close);
	const char *escapable = flags & IN_STRING ? "$`\\\"" : "$`\\";

	for (; at < close; at++) {
		if (*at != '\\') {
			shell_copy_byte(parser, &copy, at);
			continue;
		}
		at++;
		if (*at == '\n' ||
		    (*at == '"' && (flags & (IN_HERE_DOCUMENT | IN_BRACES | IN_ARITHMETIC))))
			shell_note(parser, DOUBTFUL,
			           "an escape in backquotes that shells disagree on",
			           shell_span(parser, at - 1, at + 1));
		if (*at == '\n')
			continue;
		if (!strchr(escapable, *at))
			shell_copy_byte(parser, &copy, at - 1);
		shell_copy_byte(parser, &copy, at);
	}
	return copy;
}

void shell_read_backquotes(struct word_builder *builder, const char *start,
                           const struct context *outer)
{
	struct shell_parser *parser = builder->parser;
	struct part *part = shell_add_part(builder, PART_COMMAND, outer->quoting);
	const char *inside = parser->source.at, *close = inside;

	for (; *close != '`'; close += *close == '\\' && close[1] ? 2 : 1)
		if (!*close)
			shell_fail_unclosed(parser, start, "`");

	struct source_copy copy = unescape_backquoted(parser, inside, close, outer->flags);
	shell_read_copy(parser, &copy, close, read_backquoted_commands, part);
	parser->source.at = close + 1;
	part->span = shell_span_from(parser, start);
	/* Brace expansion would take that quote as the end of the outer ones. */
	if ((outer->flags & UNDER_QUOTES) && strchr(copy.text, '"') && strchr(copy.text, '{'))
		shell_note(parser, DOUBTFUL, "quotes and braces in quoted backquotes", part->span);
}
