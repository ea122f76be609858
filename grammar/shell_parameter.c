/* $name and ${…}. */
#include "grammar/shell_word.h"

enum operand { OPERAND_NONE, OPERAND_VALUE, OPERAND_PATTERN, OPERAND_ARITHMETIC };

static const struct form {
	enum operand operand;
	unsigned dialects;
	const char *stops; /* of the first operand; a second one follows any but } */
	const char *what;
} forms[] = {
	[PARAMETER_PLAIN] = {OPERAND_NONE, 0, NULL, NULL},
	[PARAMETER_LENGTH] = {OPERAND_NONE, 0, NULL, NULL},
	[PARAMETER_DEFAULT] = {OPERAND_VALUE, 0, "}", NULL},
	[PARAMETER_ASSIGN] = {OPERAND_VALUE, 0, "}", NULL},
	[PARAMETER_ERROR] = {OPERAND_VALUE, 0, "}", NULL},
	[PARAMETER_ALTERNATIVE] = {OPERAND_VALUE, 0, "}", NULL},
	[PARAMETER_TRIM_PREFIX] = {OPERAND_PATTERN, 0, "}", NULL},
	[PARAMETER_TRIM_SUFFIX] = {OPERAND_PATTERN, 0, "}", NULL},
	[PARAMETER_REPLACE] = {OPERAND_PATTERN, NOT_POSIX, "}/", "${name/…}"},
	[PARAMETER_SUBSTRING] = {OPERAND_ARITHMETIC, NOT_POSIX, "}:", "${name:offset}"},
	[PARAMETER_UPPER] = {OPERAND_PATTERN, BASH_ONLY, "}", "${name^}"},
	[PARAMETER_LOWER] = {OPERAND_PATTERN, BASH_ONLY, "}", "${name,}"},
	[PARAMETER_TOGGLE] = {OPERAND_PATTERN, BASH_ONLY, "}", "${name~}"},
	[PARAMETER_TRANSFORM] = {OPERAND_PATTERN, BASH_ONLY, "}", "${name@…}"},
	[PARAMETER_NAMES] = {OPERAND_NONE, BASH_ONLY, NULL, "${!prefix*}"},
	/* bash 5.3 runs ${ command; }, and zsh has many more. */
	[PARAMETER_INVALID] = {OPERAND_VALUE, BASH_ONLY | DOUBTFUL, "}", "an unknown form of ${…}"},
};

void shell_read_parameter(struct word_builder *builder, const char *start,
                          const struct context *outer)
{
	struct shell_parser *parser = builder->parser;
	struct part *part = shell_add_part(builder, PART_PARAMETER, outer->quoting);
	struct parameter *parameter = ARENA_NEW(parser->arena, struct parameter);
	const char *next = parser->source.at;

	parameter->name = shell_joined(parser, start + 1, next);
	part->parameter = parameter;
	part->span = shell_span_from(parser, start);
	shell_note_zsh_extension(parser, start);

	/* Some of bash's passes take the second $ as the start of an expansion. */
	shell_scan_continuations(&next);
	if (*parameter->name == '$' && *next && strchr("({['", *next))
		shell_note(parser, DOUBTFUL, "$$ before a bracket or an apostrophe", part->span);
}

static struct word *read_operand(struct shell_parser *parser, const struct context *outer,
                                 enum operand operand, const char *stops, const char *brackets)
{
	struct context inside = {.stops = stops, .brackets = brackets};

	inside.flags = IN_BRACES | (outer->flags & (UNDER_QUOTES | IN_HERE_DOCUMENT));
	if (operand == OPERAND_ARITHMETIC)
		inside.flags |= IN_ARITHMETIC | UNDER_QUOTES | WEAK_APOSTROPHES;
	else if (operand == OPERAND_VALUE && (outer->flags & UNDER_QUOTES))
		inside.flags |= WEAK_APOSTROPHES;
	return shell_read_word(parser, &inside);
}

/* The # of ${#x} or the ! of ${!x}, unless it is itself the name, as in ${#} and ${#-0}. */
static bool take_prefix(const char **cursor, char prefix)
{
	const char *after = *cursor;

	if (!shell_scan_character(&after, prefix))
		return false;
	shell_scan_continuations(&after);

	const char *name_end = after;
	if (!shell_scan_parameter_name(&name_end))
		return false;
	if (strchr(prefix == '#' ? "#?-" : "-", *after) && !shell_scan_character(&name_end, '}'))
		return false;
	*cursor = after;
	return true;
}

/* Reads all before the operands; false if bash would call it a bad substitution. */
static bool read_head(struct shell_parser *parser, const struct context *outer,
                      struct parameter *parameter)
{
	const char **cursor = &parser->source.at;
	const bool length = take_prefix(cursor, '#');

	parameter->indirect = !length && take_prefix(cursor, '!');
	const char *name = *cursor;
	if (!shell_scan_parameter_name(cursor))
		return false;
	parameter->name = shell_joined(parser, name, *cursor);

	name = parameter->name;
	const bool variable = shell_scan_name(&name);
	if (variable && shell_scan_character(cursor, '[')) {
		parameter->subscript = read_operand(parser, outer, OPERAND_ARITHMETIC, "]}", "[]");
		if (!shell_scan_character(cursor, ']'))
			return false;
	}
	shell_scan_parameter_operator(cursor, parameter);
	if (length) {
		const bool alone = parameter->form == PARAMETER_PLAIN;
		parameter->form = PARAMETER_LENGTH;
		return alone;
	}
	if (parameter->form == PARAMETER_NAMES)
		return parameter->indirect && variable && !parameter->subscript;
	return parameter->form != PARAMETER_INVALID;
}

static bool has_unquoted(const struct word *word, const char *characters)
{
	for (const struct part *part = word->parts; part; part = part->next)
		if (part->kind == PART_TEXT && part->quoting == QUOTE_NONE &&
		    strpbrk(part->text, characters))
			return true;
	return false;
}

static bool has_quotes(const struct word *word)
{
	for (const struct part *part = word->parts; part; part = part->next)
		if (part->quoting != QUOTE_NONE)
			return true;
	return false;
}

static bool starts_with_digit_or_blank(const struct word *word)
{
	const struct part *part = word->parts;

	return part && part->kind == PART_TEXT && part->quoting == QUOTE_NONE &&
	       strchr("0123456789 ", part->text[0]);
}

static void note_operands(struct shell_parser *parser, const struct parameter *parameter,
                          bool quoted, struct span span)
{
	const struct word *first = parameter->first, *second = parameter->second;

	if (parameter->form == PARAMETER_SUBSTRING) {
		if (has_unquoted(first, "?") || (second && has_unquoted(first, "(")))
			shell_note(parser, DOUBTFUL, "an offset that may hold a colon", span);
		if (!starts_with_digit_or_blank(first) ||
		    (second && !starts_with_digit_or_blank(second)))
			shell_note(parser, NOT_ZSH, "a modifier in ${name:…}", span);
	} else if (parameter->form == PARAMETER_REPLACE && second) {
		if (!first->parts || has_unquoted(second, "&") || (quoted && has_quotes(second)))
			shell_note(parser, DOUBTFUL,
			           "a replacement that depends on the version of bash", span);
		if (has_quotes(first) || has_quotes(second))
			shell_note(parser, NOT_ZSH, "quotes in ${name/…}", span);
	}
}

static void note_parameter(struct shell_parser *parser, const struct parameter *parameter,
                           struct span span)
{
	shell_note(parser, forms[parameter->form].dialects, forms[parameter->form].what, span);
	if (parameter->indirect)
		shell_note(parser, BASH_ONLY, "${!name}", span);
	if (parameter->subscript)
		shell_note(parser, BASH_ONLY, "an array subscript", span);
	if (parameter->first && *parameter->name && strchr("#!$", *parameter->name))
		shell_note(parser, DOUBTFUL, "an operator after ${#, ${! or ${$", span);
}

void shell_read_braced_parameter(struct word_builder *builder, const char *start,
                                 const struct context *outer)
{
	struct shell_parser *parser = builder->parser;
	struct part *part = shell_add_part(builder, PART_PARAMETER, outer->quoting);
	struct parameter *parameter = ARENA_NEW(parser->arena, struct parameter);
	const char *inside = parser->source.at;

	if (!read_head(parser, outer, parameter)) {
		shell_rewind(parser, inside);
		*parameter = (struct parameter){.name = "", .form = PARAMETER_INVALID};
	}
	parameter->braced = true;

	const struct form *form = &forms[parameter->form];
	if (form->operand != OPERAND_NONE) {
		parameter->first = read_operand(parser, outer, form->operand, form->stops, NULL);
		if (form->stops[1] && shell_scan_character(&parser->source.at, form->stops[1]))
			parameter->second = read_operand(parser, outer, form->operand, "}", NULL);
	}
	if (!shell_scan_character(&parser->source.at, '}'))
		shell_fail_unclosed(parser, start, "${");

	part->parameter = parameter;
	part->span = shell_span_from(parser, start);
	note_parameter(parser, parameter, part->span);
	if (parameter->first)
		note_operands(parser, parameter, outer->flags & UNDER_QUOTES, part->span);
}
