/* Redirections, and the bodies of here-documents. */
#include "grammar/shell_word.h"

#include <limits.h>
#include <stdlib.h>

static const char *const bash_redirects[] = {
	[REDIRECT_BOTH] = "&>",
	[REDIRECT_BOTH_APPEND] = "&>>",
	[REDIRECT_HERE_STRING] = "<<<",
};

static void read_prefix(struct shell_parser *parser, struct redirect *redirect, const char *start,
                        const char *end)
{
	const char *text = shell_joined(parser, start, end);
	const struct span span = shell_span(parser, start, end);

	if (*text == '{') {
		redirect->variable = arena_strndup(parser->arena, text + 1, strlen(text) - 2);
		shell_note(parser, BASH_ONLY | DOUBTFUL, "{name}>, a plain word to bash 3.2", span);
		return;
	}
	const unsigned long long number = strtoull(text, NULL, 10);
	redirect->descriptor = number > INT_MAX ? INT_MAX : (int)number;
	if (number > INT_MAX)
		shell_note(parser, DOUBTFUL, "a number too large for a descriptor", span);
	if (text[1] || end > start + 1)
		shell_note(parser, BASH_ONLY, "a descriptor of several digits", span);
}

static bool duplicates(const struct redirect *redirect)
{
	return redirect->kind == REDIRECT_DUP_READ || redirect->kind == REDIRECT_DUP_WRITE;
}

/* To bash, the - of >&- is a token by itself, whatever follows. */
static struct word *read_closing_dash(struct shell_parser *parser)
{
	struct word_builder builder = shell_word_start(parser);
	const char *next = ++parser->source.at;

	shell_add_text(&builder, QUOTE_NONE, builder.start, "-", 1);
	if (*next && !strchr(shell_bare_context.stops, *next))
		shell_note(parser, DOUBTFUL, "text joined to >&-",
		           shell_span(parser, next, next + 1));
	return shell_word_finish(&builder);
}

static struct word *read_target(struct shell_parser *parser, const struct redirect *redirect)
{
	shell_skip_space(parser);
	const char *ahead = parser->source.at;
	const struct symbol next = shell_scan_symbol(&ahead);

	if (duplicates(redirect) && *parser->source.at == '-')
		return read_closing_dash(parser);
	if (next.kind != SYMBOL_WORD && !(next.prefix_end && duplicates(redirect)))
		shell_fail(parser, "this redirection needs a word after it", redirect->span);

	struct word *target = shell_read_word(parser, &shell_bare_context);
	const char *text = shell_plain_text(target);
	shell_note_unquoted_word(parser, target);
	/* Unless it gives a number, bash expands the result again: >&'$(date)' runs date. */
	if (redirect->kind == REDIRECT_DUP_WRITE && (!text || strpbrk(text, "*?[{~")))
		shell_note(parser, DOUBTFUL, "a word after >& that bash expands twice",
		           target->span);
	if (duplicates(redirect) && !(text && *text >= '0' && *text <= '9' && !text[1]))
		shell_note(parser, BASH_ONLY, "<& or >& with other than a digit", target->span);
	return target;
}

/* The delimiter is not expanded, so an expansion in it stands for its own spelling. */
static const char *spelled_delimiter(struct shell_parser *parser, const char *at, bool *quoted)
{
	struct buffer text = {.arena = parser->arena};

	*quoted = false;
	for (; at < parser->source.at; at++) {
		if (strchr("'\"\\", *at))
			*quoted = true;
		else
			buffer_add_char(&text, *at);
	}
	return buffer_text(&text);
}

static void queue_here_document(struct shell_parser *parser, struct redirect *redirect,
                                const char *word_start, bool strips_tabs)
{
	struct here_document document = {.redirect = redirect, .strips_tabs = strips_tabs};
	struct buffer text = {.arena = parser->arena};
	bool expands = false, unusual = false;

	for (const struct part *part = redirect->target->parts; part; part = part->next) {
		document.quoted |= part->quoting != QUOTE_NONE;
		unusual |= part->quoting == QUOTE_ANSI_C || part->quoting == QUOTE_LOCALE;
		if (part->kind == PART_TEXT)
			buffer_add(&text, part->text, part->length);
		else
			expands = true;
	}
	document.delimiter = expands ? spelled_delimiter(parser, word_start, &document.quoted)
	                             : buffer_text(&text);
	if (expands || unusual || !*document.delimiter || strpbrk(document.delimiter, "\n\t\\"))
		shell_note(parser, DOUBTFUL, "an unusual here-document delimiter",
		           redirect->target->span);

	struct word *empty = ARENA_NEW(parser->arena, struct word);
	empty->span = redirect->target->span;
	redirect->target = empty;
	parser->free_texts++;
	parser->level->has_here_document = true;
	VECTOR_PUSH(parser->arena, parser->level->pending, document);
}

struct redirect *shell_read_redirect(struct shell_parser *parser, const char *start,
                                     struct symbol symbol)
{
	struct redirect *redirect = ARENA_NEW(parser->arena, struct redirect);

	redirect->kind = symbol.redirect;
	redirect->descriptor = -1;
	redirect->span = shell_span_from(parser, start);
	if (symbol.prefix_end)
		read_prefix(parser, redirect, start, symbol.prefix_end);
	if (bash_redirects[redirect->kind])
		shell_note(parser, NOT_POSIX, bash_redirects[redirect->kind], redirect->span);
	shell_note_zsh_extension(parser, symbol.prefix_end ? symbol.prefix_end : start);

	shell_scan_blanks(&parser->source.at);
	const char *word_start = parser->source.at;
	redirect->target = read_target(parser, redirect);
	redirect->span = shell_span_from(parser, start);
	if (redirect->kind == REDIRECT_HERE_DOC)
		queue_here_document(parser, redirect, word_start, symbol.strips_tabs);
	return redirect;
}

/* One line of a body, without its newline. Unless the delimiter is quoted, it can be continued. */
struct line {
	const char *start, *end;
	const char *last_start; /* after its last continuation */
};

static struct line line_at(const struct here_document *document, const char *at)
{
	struct line line = {.start = at + (document->strips_tabs ? strspn(at, "\t") : 0)};

	line.last_start = at = line.start;
	while (*(at += strcspn(at, document->quoted ? "\n" : "\n\\")) == '\\') {
		if (at[1] == '\n')
			line.last_start = at + 2;
		at += at[1] ? 2 : 1;
	}
	line.end = at;
	return line;
}

static const char *after_line(struct line line)
{
	return *line.end ? line.end + 1 : line.end;
}

/* What follows the delimiter, if the text starts with it. */
static const char *past_delimiter(const struct here_document *document, const char *at,
                                  const char *end)
{
	for (const char *wanted = document->delimiter;; wanted++, at++) {
		while (!document->quoted && at < end && at[0] == '\\' && at[1] == '\n')
			at += 2;
		if (!*wanted)
			return at;
		if (at == end || *at != *wanted)
			return NULL;
	}
}

static void note_continued_line(struct shell_parser *parser, const struct here_document *document,
                                struct line line)
{
	const char *last = line.last_start + strspn(line.last_start, "\t");
	const struct span span = shell_span(parser, line.start, line.end);

	if (document->strips_tabs || past_delimiter(document, line.start, line.end) == line.end ||
	    past_delimiter(document, last, line.end) == line.end)
		shell_note(parser, DOUBTFUL, "a line continuation that may end a here-document",
		           span);
}

/* Moves the cursor past the delimiter's line, and returns where the body ends. */
static const char *find_body_end(struct shell_parser *parser, const struct here_document *document)
{
	while (*parser->source.at) {
		const char *start = parser->source.at;
		const struct line line = line_at(document, start);
		const char *rest = past_delimiter(document, line.start, line.end);

		parser->source.at = after_line(line);
		if (line.last_start != line.start)
			note_continued_line(parser, document, line);
		if (rest == line.end)
			return start;
		if (parser->substitutions && line.end > line.start && line.end[-1] == '\\')
			shell_note(parser, DOUBTFUL,
			           "a line that old versions of bash join to the next",
			           shell_span(parser, line.start, line.end));
		if (rest && parser->substitutions && memchr(rest, ')', (size_t)(line.end - rest))) {
			shell_note(parser, DOUBTFUL, "a ) on the last line of a here-document",
			           shell_span(parser, line.start, line.end));
			parser->source.at = rest;
			return start;
		}
	}
	shell_note(parser, DOUBTFUL, "a here-document that is never closed",
	           document->redirect->span);
	return parser->source.at;
}

static void read_expanded_body(struct shell_parser *parser, void *data)
{
	static const struct context inside = {.stops = "",
	                                      .flags = IN_STRING | UNDER_QUOTES | IN_HERE_DOCUMENT,
	                                      .quoting = QUOTE_DOUBLE};
	struct redirect *redirect = data;

	redirect->target = shell_read_word(parser, &inside);
}

static void read_quoted_body(struct shell_parser *parser, const struct here_document *document,
                             const char *start, const char *end)
{
	struct word_builder builder = shell_word_start(parser);
	const char *resume = parser->source.at;

	builder.start = parser->source.at = start;
	while (parser->source.at < end) {
		const struct line line = line_at(document, parser->source.at);

		parser->source.at = after_line(line);
		shell_add_text(&builder, QUOTE_SINGLE, line.start, line.start,
		               (size_t)(parser->source.at - line.start));
	}
	document->redirect->target = shell_word_finish(&builder);
	parser->source.at = resume;
}

static void read_body(struct shell_parser *parser, const struct here_document *document)
{
	const char *start = parser->source.at, *end = find_body_end(parser, document);

	if (document->quoted) {
		read_quoted_body(parser, document, start, end);
		return;
	}
	struct source_copy copy = shell_copy_start(parser, start, end);
	for (const char *at = start; at < end;) {
		const struct line line = line_at(document, at);

		for (at = line.start; at < after_line(line); at++) {
			if (at[0] == '\\' && at[1] == '\n') {
				at++;
				continue;
			}
			if (at[0] == '\\' && at[1])
				shell_copy_byte(parser, &copy, at++);
			shell_copy_byte(parser, &copy, at);
		}
	}
	shell_read_copy(parser, &copy, end, read_expanded_body, document->redirect);
}

void shell_read_here_documents(struct shell_parser *parser)
{
	struct level *level = parser->level;
	const size_t count = level->pending.count;

	/* Emptied first: to a substitution in one of the bodies, none is due any more. */
	level->pending.count = 0;
	for (size_t i = 0; i < count; i++)
		read_body(parser, &level->pending.items[i]);
}
