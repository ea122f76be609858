/*
 * The shell's lexemes. Each function moves the cursor past one, in NUL-terminated text. A line
 * continuation may stand between any two characters of a lexeme.
 */
#pragma once

#include "grammar/shell.h"

enum symbol_kind {
	SYMBOL_WORD, /* the cursor stays where it was */
	SYMBOL_END,
	SYMBOL_NEWLINE,
	SYMBOL_SEMICOLON,
	SYMBOL_AMPERSAND,
	SYMBOL_AND,
	SYMBOL_OR,
	SYMBOL_PIPE,
	SYMBOL_PIPE_BOTH,
	SYMBOL_OPEN,
	SYMBOL_CLOSE,
	SYMBOL_CASE_BREAK,
	SYMBOL_CASE_FALL_THROUGH,
	SYMBOL_CASE_TEST_NEXT,
	SYMBOL_REDIRECT,
};

struct symbol {
	enum symbol_kind kind;
	enum redirect_kind redirect;
	bool strips_tabs;
	const char *prefix_end; /* of a redirection's 2 or {name}; NULL if it has none */
};

/* What words are made of. */
enum piece {
	PIECE_END,
	PIECE_PLAIN,     /* a run of characters that are special nowhere */
	PIECE_CHARACTER, /* one that is special somewhere */
	PIECE_CONTINUATION,
	PIECE_ESCAPE,
	PIECE_SINGLE_QUOTE,
	PIECE_DOUBLE_QUOTE,
	PIECE_BACKQUOTE,
	PIECE_ANSI_C_QUOTE,
	PIECE_LOCALE_QUOTE,
	PIECE_PARAMETER,
	PIECE_BRACED_PARAMETER,
	PIECE_SUBSTITUTION,
	PIECE_BRACKET_ARITHMETIC,
	PIECE_PROCESS,
	PIECE_EXTGLOB,
};

enum ansi_c_piece {
	ANSI_C_END,
	ANSI_C_CLOSE,
	ANSI_C_PLAIN,
	ANSI_C_LETTER,
	ANSI_C_OCTAL,
	ANSI_C_HEX,
	ANSI_C_UNICODE,
	ANSI_C_CONTROL,
	ANSI_C_UNKNOWN,
};

enum assignment_sign { SIGN_NONE, SIGN_SET, SIGN_APPEND };

void shell_scan_blanks(const char **cursor);
void shell_scan_continuations(const char **cursor);
struct symbol shell_scan_symbol(const char **cursor);
enum piece shell_scan_piece(const char **cursor);
enum ansi_c_piece shell_scan_ansi_c(const char **cursor);

/* These leave the cursor alone if they find nothing. */
bool shell_scan_character(const char **cursor, char wanted);
bool shell_scan_name(const char **cursor);
bool shell_scan_parameter_name(const char **cursor);
bool shell_scan_time_options(const char **cursor);
enum assignment_sign shell_scan_assignment_sign(const char **cursor);

/* Sets the form and its flags from what follows the name in ${…}. */
void shell_scan_parameter_operator(const char **cursor, struct parameter *parameter);
/* What zsh makes of the text that starts at this $, <, > or &, if bash sees less; else NULL. */
const char *shell_scan_zsh_extension(const char *text);
