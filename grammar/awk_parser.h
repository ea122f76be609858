/* What awk's scanner, its grammar and awk.c share. */
#pragma once

#include "grammar/awk.h"

/* A token, or an expression. */
struct awk_value {
	struct span span;
	const char *text; /* of a name, or of a lone string without escapes; else NULL */
};

struct awk_parser {
	struct arena *arena;
	const char *text, *at;
	action_list *actions;
	struct syntax_error *error;
	jmp_buf escape;

	int previous; /* token */
	struct awk_value latest;
	size_t parentheses;
	bool in_header, after_header; /* the parentheses of if, while, for or function */
	bool in_print;
	const char *ambiguity; /* the first / that another awk may read differently */

	string_list functions;
	VECTOR(struct awk_value) calls;
};

enum { AWK_END = 0 };

/* awk_scan.re: the next lexeme. `after_operand` tells division from a regular expression. */
int awk_scan(struct awk_parser *parser, bool after_operand);
/* Past blanks and comments, and newlines if they mean nothing here. */
void awk_scan_space(struct awk_parser *parser, bool newlines);

/* awk_grammar.y */
void awk_engine_run(struct awk_parser *parser);

/* awk.c */
int awk_next_token(struct awk_parser *parser);
void awk_add_action(struct awk_parser *parser, enum action_kind kind, const char *what,
                    struct awk_value value);
_Noreturn void awk_fail(struct awk_parser *parser, const char *message);
