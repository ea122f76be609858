/* The loop that reads a word's parts, in any context. */
#include "grammar/shell_word.h"

const struct context shell_bare_context = {.stops = " \t\n;&|()<>"};

/* One run of the loop. */
struct reading {
	struct word_builder *builder;
	const struct context *context;
	unsigned open_brackets;
	const char *apostrophe; /* the weak one that is open, or NULL */
};

struct word_builder shell_word_start(struct shell_parser *parser)
{
	return (struct word_builder){.parser = parser,
	                             .word = ARENA_NEW(parser->arena, struct word),
	                             .start = parser->source.at};
}

static void finish_text(struct word_builder *builder)
{
	struct buffer *scratch = &builder->parser->scratch;

	if (!builder->gathering)
		return;
	builder->last->text = arena_strndup(scratch->arena, buffer_text(scratch), scratch->length);
	builder->last->length = scratch->length;
	builder->gathering = false;
}

struct word *shell_word_finish(struct word_builder *builder)
{
	finish_text(builder);
	builder->word->span = shell_span_from(builder->parser, builder->start);
	return builder->word;
}

struct part *shell_add_part(struct word_builder *builder, enum part_kind kind, enum quoting quoting)
{
	struct part *part = ARENA_NEW(builder->parser->arena, struct part);

	finish_text(builder);
	part->kind = kind;
	part->quoting = quoting;
	*(builder->last ? &builder->last->next : &builder->word->parts) = part;
	return builder->last = part;
}

void shell_add_text(struct word_builder *builder, enum quoting quoting, const char *start,
                    const char *text, size_t length)
{
	const struct span span = shell_span_from(builder->parser, start);

	if (!builder->gathering || builder->last->quoting != quoting) {
		shell_add_part(builder, PART_TEXT, quoting)->span = span;
		builder->parser->scratch.length = 0;
		builder->gathering = true;
	}
	builder->last->span.end = span.end;
	buffer_add(&builder->parser->scratch, text, length);
}

const char *shell_plain_text(const struct word *word)
{
	const struct part *part = word->parts;

	if (!part || part->next || part->kind != PART_TEXT || part->quoting != QUOTE_NONE)
		return NULL;
	return part->text;
}

static void note(const struct reading *reading, unsigned dialects, const char *what,
                 const char *start)
{
	struct shell_parser *parser = reading->builder->parser;

	shell_note(parser, dialects, what, shell_span_from(parser, start));
}

static void note_character(const struct reading *reading, const char *at)
{
	const unsigned flags = reading->context->flags;
	const bool operand = (flags & IN_BRACES) && !(flags & (IN_STRING | IN_ARITHMETIC));

	if (*at == '$')
		shell_note_zsh_extension(reading->builder->parser, at);
	else if (*at == '\\')
		note(reading, DOUBTFUL, "a backslash at the very end", at);
	else if (*at == '#' && (flags & IN_ARITHMETIC) && strchr(" \t\n(", at[-1]))
		note(reading, DOUBTFUL, "a comment in arithmetic", at);
	/* Brace expansion comes first, and pairs braces and quotes by rules of its own. */
	else if (*at == '{' && (flags & IN_BRACES) && (!(flags & UNDER_QUOTES) || !operand))
		note(reading, DOUBTFUL, "a { inside ${…}", at);
	else if (operand && strchr("(){|<>=", *at))
		note(reading, NOT_ZSH, "a pattern character of zsh inside ${…}", at);
}

/* Takes just the first character of what was scanned; false if that ends the reading. */
static bool take_character(struct reading *reading, const char *at)
{
	const struct context *context = reading->context;
	const char *brackets = context->brackets;
	struct source *source = &reading->builder->parser->source;

	source->at = at + 1;
	if (reading->apostrophe) {
		if (*at == '"' || strchr(context->stops, *at))
			note(reading, DOUBTFUL, "apostrophes that hide a closing character", at);
	} else if (brackets && *at == brackets[0]) {
		reading->open_brackets++;
	} else if (brackets && *at == brackets[1] && reading->open_brackets) {
		reading->open_brackets--;
	} else if (strchr(context->stops, *at) && (!reading->open_brackets || *at == '}')) {
		source->at = at;
		return false;
	}
	note_character(reading, at);
	shell_add_text(reading->builder, context->quoting, at, at, 1);
	return true;
}

static void take_escape(const struct reading *reading, const char *start)
{
	const unsigned flags = reading->context->flags;
	const char *escapable = NULL; /* all */

	if (flags & IN_STRING)
		escapable = *reading->context->stops ? "$`\\\"" : "$`\\";
	else if (flags & WEAK_APOSTROPHES)
		escapable = "$`\\\"}";

	const bool kept = escapable && !strchr(escapable, start[1]);
	if ((flags & IN_ARITHMETIC) || reading->apostrophe ||
	    ((flags & IN_BRACES) && (flags & UNDER_QUOTES) &&
	     (kept || (flags & (IN_STRING | IN_HERE_DOCUMENT)))))
		note(reading, DOUBTFUL, "a backslash whose meaning depends on the version of bash",
		     start);
	shell_add_text(reading->builder,
	               flags & IN_STRING ? reading->context->quoting : QUOTE_BACKSLASH, start,
	               kept ? start : start + 1, kept ? 2 : 1);
}

static void take_weak_apostrophe(struct reading *reading, const char *start)
{
	note(reading, reading->context->flags & IN_ARITHMETIC ? DOUBTFUL : BASH_ONLY,
	     "apostrophes that quote nothing", start);
	reading->apostrophe = reading->apostrophe ? NULL : start;
	shell_add_text(reading->builder, reading->context->quoting, start, start, 1);
}

/* From `start`, which is at or just before a (, to past the matching ). */
static void read_group(struct word_builder *builder, const char *start)
{
	static const struct context inside = {.stops = ")", .brackets = "()", .flags = IN_GROUP};
	struct shell_parser *parser = builder->parser;

	if (*start != '(')
		shell_add_text(builder, QUOTE_NONE, start, start, 1);
	shell_add_text(builder, QUOTE_NONE, start, "(", 1);
	shell_read_parts(builder, &inside);
	if (!shell_scan_character(&parser->source.at, ')'))
		shell_fail_unclosed(parser, start, "(");
	shell_add_text(builder, QUOTE_NONE, parser->source.at - 1, ")", 1);
}

static void read_extglob(struct word_builder *builder, const char *start)
{
	struct part *part = shell_add_part(builder, PART_EXTGLOB, QUOTE_NONE);
	struct word_builder inner = shell_word_start(builder->parser);

	inner.start = start;
	read_group(&inner, start);
	part->word = shell_word_finish(&inner);
	part->span = part->word->span;
	shell_note(builder->parser, BASH_ONLY, "an extended pattern", part->span);
}

static void read_bracket_arithmetic(const struct reading *reading, const char *start)
{
	struct shell_parser *parser = reading->builder->parser;
	struct part *part =
		shell_add_part(reading->builder, PART_ARITHMETIC, reading->context->quoting);

	part->word = shell_read_subscript(parser, start);
	part->span = shell_span_from(parser, start);
	shell_note(parser, NOT_POSIX, "$[…]", part->span);
}

static bool take_quote(struct reading *reading, enum piece piece, const char *start)
{
	const struct context *context = reading->context;

	if (((context->flags & IN_STRING) || reading->apostrophe) &&
	    !(reading->apostrophe && piece == PIECE_SINGLE_QUOTE))
		return take_character(reading, start);

	if (piece == PIECE_ANSI_C_QUOTE)
		shell_read_ansi_c(reading->builder, start, context);
	else if (piece == PIECE_LOCALE_QUOTE)
		shell_read_double_quotes(reading->builder, start, context, QUOTE_LOCALE);
	else if (piece == PIECE_DOUBLE_QUOTE)
		shell_read_double_quotes(reading->builder, start, context, QUOTE_DOUBLE);
	else if (context->flags & WEAK_APOSTROPHES)
		take_weak_apostrophe(reading, start);
	else
		shell_read_single_quotes(reading->builder, start);

	if (context->flags & IN_ARITHMETIC)
		note(reading, NOT_POSIX | NOT_ZSH, "quotes in arithmetic", start);
	if (piece == PIECE_SINGLE_QUOTE && (context->flags & UNDER_QUOTES))
		note(reading, NOT_ZSH, "apostrophes inside \"${…}\"", start);
	if (context->flags & IN_HERE_DOCUMENT)
		note(reading, DOUBTFUL, "quotes inside ${…} in a here-document", start);
	return true;
}

static bool take_process(struct reading *reading, const char *start)
{
	const unsigned flags = reading->context->flags;

	if (!(flags & IN_STRING) && (flags & (IN_BRACES | IN_GROUP | IN_ARITHMETIC)))
		note(reading, DOUBTFUL, "<( or >( where only some versions of bash start a process",
		     start);
	if (flags & (IN_STRING | WEAK_APOSTROPHES))
		return take_character(reading, start);
	shell_read_process(reading->builder, start);
	return true;
}

static void take_expansion(const struct reading *reading, enum piece piece, const char *start)
{
	struct shell_parser *parser = reading->builder->parser;

	shell_descend(parser, shell_span_from(parser, start));
	if (piece == PIECE_PARAMETER)
		shell_read_parameter(reading->builder, start, reading->context);
	else if (piece == PIECE_BRACED_PARAMETER)
		shell_read_braced_parameter(reading->builder, start, reading->context);
	else if (piece == PIECE_SUBSTITUTION)
		shell_read_substitution(reading->builder, start, reading->context);
	else if (piece == PIECE_BACKQUOTE)
		shell_read_backquotes(reading->builder, start, reading->context);
	else
		read_bracket_arithmetic(reading, start);
	parser->depth--;

	if (piece != PIECE_PARAMETER &&
	    (reading->apostrophe || (reading->context->flags & IN_GROUP)))
		note(reading, DOUBTFUL, "an expansion that bash skips when it looks for the end",
		     start);
}

/* False at the end of the reading. */
static bool take_piece(struct reading *reading)
{
	struct source *source = &reading->builder->parser->source;
	const struct context *context = reading->context;
	const char *start = source->at;
	const enum piece piece = shell_scan_piece(&source->at);

	switch (piece) {
	case PIECE_END:
		return false;
	case PIECE_PLAIN:
		shell_add_text(reading->builder, context->quoting, start, start,
		               (size_t)(source->at - start));
		break;
	case PIECE_CONTINUATION:
		if (reading->apostrophe)
			note(reading, DOUBTFUL, "a line continuation between apostrophes", start);
		break;
	case PIECE_ESCAPE:
		take_escape(reading, start);
		break;
	case PIECE_SINGLE_QUOTE:
	case PIECE_DOUBLE_QUOTE:
	case PIECE_ANSI_C_QUOTE:
	case PIECE_LOCALE_QUOTE:
		return take_quote(reading, piece, start);
	case PIECE_PARAMETER:
	case PIECE_BRACED_PARAMETER:
	case PIECE_SUBSTITUTION:
	case PIECE_BACKQUOTE:
	case PIECE_BRACKET_ARITHMETIC:
		take_expansion(reading, piece, start);
		break;
	case PIECE_PROCESS:
		return take_process(reading, start);
	case PIECE_EXTGLOB:
		if (!(context->flags & ALLOW_EXTGLOB))
			return take_character(reading, start);
		read_extglob(reading->builder, start);
		break;
	case PIECE_CHARACTER:
		if (*start != '(' || !(context->flags & ALLOW_GROUPS))
			return take_character(reading, start);
		read_group(reading->builder, start);
		break;
	}
	return true;
}

void shell_read_parts(struct word_builder *builder, const struct context *context)
{
	struct reading reading = {.builder = builder, .context = context};

	while (take_piece(&reading))
		continue;
}

struct word *shell_read_word(struct shell_parser *parser, const struct context *context)
{
	struct word_builder builder = shell_word_start(parser);

	shell_read_parts(&builder, context);
	return shell_word_finish(&builder);
}
