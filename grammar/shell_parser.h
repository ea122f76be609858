/*
 * What the files of the shell parser share. There are three layers: shell_scan.re finds lexemes;
 * shell_token.c knows the position in a command and makes tokens of them, a whole word or
 * redirection each; shell_grammar.y builds commands. A substitution starts the last two afresh.
 */
#pragma once

#include "grammar/shell_scan.h"

/* The text being read: the command, or a copy of a piece of it with escapes taken out. */
struct source {
	const char *text, *at;
	const uint32_t *offsets; /* where each byte of a copy was in the command */
};

struct source_copy {
	char *text;
	uint32_t *offsets;
	size_t length;
};

enum place {
	AT_COMMAND,
	AT_PIPED_COMMAND,
	AT_PREFIX, /* after an assignment or a redirection, before the name */
	AT_ARGUMENT,
	AT_DECLARATION, /* an argument that may be name=(…) */
	AT_FOR_NAME,
	AT_FOR_IN,
	AT_CASE_SUBJECT,
	AT_CASE_IN,
	AT_CASE_ITEM,
	AT_PATTERN,
	AT_FUNCTION_NAME,
	AT_COPROCESS,
	AT_COPROCESS_BODY,
};

struct here_document {
	struct redirect *redirect;
	const char *delimiter;
	bool quoted, strips_tabs;
};

/* The state of one list of commands: the whole script, or the inside of a substitution. */
struct level {
	struct level *outer;
	const char *text; /* of its source */
	bool ends_at_parenthesis;
	enum place place;
	unsigned open_parentheses;
	bool has_here_document;
	VECTOR(struct here_document) pending; /* their bodies start after the next newline */
	struct span token;                    /* the latest */
	const char *token_name;
	struct command *result;
};

struct shell_parser {
	struct arena *arena;
	struct script *script;
	struct syntax_error *error;
	jmp_buf *escape;
	struct source source;
	struct level *level;
	unsigned depth;
	unsigned substitutions; /* how many are open */
	unsigned free_texts;    /* comments, here-documents and case patterns so far */
	size_t budget;          /* bytes that may still be read a second time */
	struct buffer scratch;  /* the text part that is being gathered */
	void *engines[SHELL_MAX_DEPTH + 1];
};

struct shell_token {
	struct span span;
	union {
		struct word *word;
		struct assignment *assignment;
		struct redirect *redirect;
		struct command *command;
	};
};

/* Which shells read something differently. */
enum { NOT_POSIX = 1, NOT_ZSH = 2, BASH_ONLY = NOT_POSIX | NOT_ZSH, DOUBTFUL = 4 };

/* shell.c */
struct span shell_span(const struct shell_parser *parser, const char *start, const char *end);
/* From `start` to the cursor. */
struct span shell_span_from(const struct shell_parser *parser, const char *start);
void shell_note(struct shell_parser *parser, unsigned dialects, const char *what, struct span span);
void shell_note_zsh_extension(struct shell_parser *parser, const char *start);
_Noreturn void shell_fail(struct shell_parser *parser, const char *message, struct span span);
_Noreturn void shell_fail_unclosed(struct shell_parser *parser, const char *start,
                                   const char *what);
_Noreturn void shell_fail_too_deep(struct shell_parser *parser, struct span span);
void shell_descend(struct shell_parser *parser, struct span span);
/* Moves the cursor back. All second readings share one budget, which keeps the time linear. */
void shell_rewind(struct shell_parser *parser, const char *to);
/* The text from `start` to `end`, less its line continuations. */
const char *shell_joined(struct shell_parser *parser, const char *start, const char *end);
struct source_copy shell_copy_start(struct shell_parser *parser, const char *start,
                                    const char *end);
void shell_copy_byte(const struct shell_parser *parser, struct source_copy *copy, const char *byte);
/*
 * Runs read(parser, data) on a copy that ends at `end`. bash parses such text only when it
 * runs, so a syntax error there is a doubt and no failure.
 */
void shell_read_copy(struct shell_parser *parser, struct source_copy *copy, const char *end,
                     void (*read)(struct shell_parser *, void *), void *data);
struct command *shell_read_commands(struct shell_parser *parser, bool ends_at_parenthesis);

/* shell_grammar.y */
void shell_engine_run(struct shell_parser *parser);

/* shell_token.c */
int shell_next_token(struct shell_parser *parser, struct shell_token *token);
/* Past blanks and a comment. */
void shell_skip_space(struct shell_parser *parser);
/* Also past newlines, inside an array or [[ ]]. */
void shell_skip_lines(struct shell_parser *parser);

/* shell_redirect.c */
struct redirect *shell_read_redirect(struct shell_parser *parser, const char *start,
                                     struct symbol symbol);
void shell_read_here_documents(struct shell_parser *parser);

/* shell_condition.c: after the [[. */
const struct condition *shell_read_condition(struct shell_parser *parser);

/* shell_assignment.c: fills the token with an assignment (true) or a word. */
bool shell_read_assignment_or_word(struct shell_parser *parser, struct shell_token *token);
struct word *shell_read_declaration(struct shell_parser *parser);
