/* Reading the parts of a word. What a character means depends on the context it stands in. */
#pragma once

#include "grammar/shell_parser.h"

enum context_flag {
	IN_STRING = 1 << 0,        /* directly in "…" or a here-document */
	IN_HERE_DOCUMENT = 1 << 1, /* at any depth of ${…} */
	UNDER_QUOTES = 1 << 2, /* in "…", a here-document or arithmetic, at any depth of ${…} */
	IN_BRACES = 1 << 3,
	IN_ARITHMETIC = 1 << 4,
	/* '…' hides a closing bracket but quotes nothing, as in "${x-'…'}" and arithmetic. */
	WEAK_APOSTROPHES = 1 << 5,
	IN_GROUP = 1 << 6, /* in the parentheses of a pattern or a regular expression */
	ALLOW_EXTGLOB = 1 << 7,
	ALLOW_GROUPS = 1 << 8,
};

struct context {
	const char *stops;    /* reading ends before one of these, outside `brackets` */
	const char *brackets; /* a pair that nests, or NULL */
	unsigned flags;
	enum quoting quoting;
};

struct word_builder {
	struct shell_parser *parser;
	struct word *word;
	const char *start;
	struct part *last;
	bool gathering; /* `last` is text whose bytes are still in the parser's scratch buffer */
};

extern const struct context shell_bare_context;

/* shell_word.c */
struct word_builder shell_word_start(struct shell_parser *parser);
struct word *shell_word_finish(struct word_builder *builder);
/* Adds text that was written from `start` to the cursor. */
void shell_add_text(struct word_builder *builder, enum quoting quoting, const char *start,
                    const char *text, size_t length);
/* Must come before anything inside the part is read. */
struct part *shell_add_part(struct word_builder *builder, enum part_kind kind,
                            enum quoting quoting);
void shell_read_parts(struct word_builder *builder, const struct context *context);
struct word *shell_read_word(struct shell_parser *parser, const struct context *context);
/* The text of a word that is nothing but unquoted text; else NULL. */
const char *shell_plain_text(const struct word *word);

/* shell_word_notes.c: notes what shells make of the braces, or a leading =, in a whole word. */
void shell_note_unquoted_word(struct shell_parser *parser, const struct word *word);

/* In the rest, `start` is where the opening lexeme began, and the cursor is after it. */

/* shell_quote.c */
void shell_read_single_quotes(struct word_builder *builder, const char *start);
void shell_read_double_quotes(struct word_builder *builder, const char *start,
                              const struct context *outer, enum quoting quoting);
void shell_read_ansi_c(struct word_builder *builder, const char *start,
                       const struct context *outer);

/* shell_parameter.c */
void shell_read_parameter(struct word_builder *builder, const char *start,
                          const struct context *outer);
void shell_read_braced_parameter(struct word_builder *builder, const char *start,
                                 const struct context *outer);

/* shell_substitution.c */
void shell_read_substitution(struct word_builder *builder, const char *start,
                             const struct context *outer);
void shell_read_process(struct word_builder *builder, const char *start);
void shell_read_backquotes(struct word_builder *builder, const char *start,
                           const struct context *outer);
/* After a (: reads (…)) if that follows. Otherwise NULL, and the cursor stays. */
struct word *shell_read_arithmetic(struct shell_parser *parser, const char *start);
/* After a [: reads up to and past its ]. */
struct word *shell_read_subscript(struct shell_parser *parser, const char *start);
