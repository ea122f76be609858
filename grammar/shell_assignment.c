/* name=value, name[subscript]=value and name=(…). */
#include "grammar/shell_word.h"

/* bash keeps blanks between these brackets in the word, and may evaluate what they hold. */
static void read_bracketed(struct word_builder *builder)
{
	static const struct context inside = {.stops = "]", .brackets = "[]"};
	struct shell_parser *parser = builder->parser;
	const char *start = parser->source.at++;

	shell_add_text(builder, QUOTE_NONE, start, "[", 1);
	shell_read_parts(builder, &inside);
	if (*parser->source.at != ']')
		shell_fail_unclosed(parser, start, "[");
	shell_note(parser, DOUBTFUL, "brackets that may be a subscript",
	           shell_span(parser, start, parser->source.at + 1));
}

static const struct word *read_elements(struct shell_parser *parser, const char *start)
{
	const struct word *first = NULL, **link = &first;

	for (;;) {
		shell_skip_lines(parser);
		struct word_builder element = shell_word_start(parser);
		const enum symbol_kind kind = shell_scan_symbol(&parser->source.at).kind;

		if (kind == SYMBOL_CLOSE)
			return first;
		if (kind == SYMBOL_END)
			shell_fail_unclosed(parser, start, "(");
		if (kind != SYMBOL_WORD)
			shell_fail(parser, "an array can hold only words",
			           shell_span_from(parser, element.start));
		if (*parser->source.at == '[')
			read_bracketed(&element);
		shell_read_parts(&element, &shell_bare_context);
		*link = shell_word_finish(&element);
		shell_note_unquoted_word(parser, element.word);
		link = &element.word->next;
	}
}

/* If a ( follows, reads the array and the rest of the word. */
static void read_array(struct word_builder *builder)
{
	struct shell_parser *parser = builder->parser;
	const char *start = parser->source.at;

	if (!shell_scan_character(&parser->source.at, '('))
		return;
	struct part *part = shell_add_part(builder, PART_ARRAY, QUOTE_NONE);
	part->word = read_elements(parser, start);
	part->span = shell_span_from(parser, start);
	shell_note(parser, BASH_ONLY, "an array", part->span);
	shell_read_parts(builder, &shell_bare_context);
	if (part->next)
		shell_note(parser, DOUBTFUL, "text after an array", shell_span_from(parser, start));
}

static const struct word *read_value(struct shell_parser *parser)
{
	struct word_builder builder = shell_word_start(parser);

	read_array(&builder);
	shell_read_parts(&builder, &shell_bare_context);
	const struct word *value = shell_word_finish(&builder);

	shell_note_unquoted_word(parser, value);
	for (const struct part *part = value->parts; part; part = part->next)
		if (part->kind == PART_TEXT && part->quoting == QUOTE_NONE &&
		    strstr(part->text, ":="))
			shell_note(parser, NOT_ZSH, "= after a colon in a value", part->span);
	return value;
}

/* A command's name that starts like name[…]. */
static struct word *read_bracketed_name(struct shell_parser *parser, const char *name_end)
{
	struct word_builder builder = shell_word_start(parser);
	const char *name = shell_joined(parser, builder.start, name_end);

	parser->source.at = name_end;
	shell_scan_continuations(&parser->source.at);
	shell_add_text(&builder, QUOTE_NONE, builder.start, name, strlen(name));
	read_bracketed(&builder);
	shell_read_parts(&builder, &shell_bare_context);
	return shell_word_finish(&builder);
}

bool shell_read_assignment_or_word(struct shell_parser *parser, struct shell_token *token)
{
	const char **cursor = &parser->source.at, *start = *cursor;
	const struct word *subscript = NULL;
	const bool named = shell_scan_name(cursor);
	const char *name_end = *cursor;

	if (named && shell_scan_character(cursor, '['))
		subscript = shell_read_subscript(parser, *cursor - 1);

	const enum assignment_sign sign = named ? shell_scan_assignment_sign(cursor) : SIGN_NONE;
	if (sign == SIGN_NONE) {
		shell_rewind(parser, start);
		token->word = subscript ? read_bracketed_name(parser, name_end)
		                        : shell_read_word(parser, &shell_bare_context);
		return false;
	}

	/* After `x=1 >file`, bash no longer keeps a subscript in one word. */
	if (subscript)
		shell_note(parser, BASH_ONLY | (parser->level->place == AT_PREFIX ? DOUBTFUL : 0),
		           "an array subscript", shell_span_from(parser, start));
	if (sign == SIGN_APPEND)
		shell_note(parser, NOT_POSIX, "+=", shell_span_from(parser, start));

	struct assignment *assignment = ARENA_NEW(parser->arena, struct assignment);
	assignment->name = shell_joined(parser, start, name_end);
	assignment->subscript = subscript;
	assignment->append = sign == SIGN_APPEND;
	assignment->value = read_value(parser);
	assignment->span = shell_span_from(parser, start);
	token->assignment = assignment;
	return true;
}

struct word *shell_read_declaration(struct shell_parser *parser)
{
	struct word_builder builder = shell_word_start(parser);
	const char *head = builder.start;

	shell_read_parts(&builder, &shell_bare_context);
	if (!shell_scan_name(&head))
		return shell_word_finish(&builder);

	const bool subscripted = shell_scan_character(&head, '[');
	const bool assigns = shell_scan_assignment_sign(&head) != SIGN_NONE;
	if (assigns && *head == '=')
		shell_note(parser, NOT_ZSH,
		           "a value that starts with =", shell_span_from(parser, head));
	shell_scan_continuations(&head);
	if (subscripted ? parser->source.at[-1] == '=' : assigns && head == parser->source.at)
		read_array(&builder);
	return shell_word_finish(&builder);
}
