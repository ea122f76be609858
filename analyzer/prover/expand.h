/* From words to arguments, in the shell's order, on one path through the command. */
#pragma once

#include "analyzer/prover/prover.h"

struct expansion {
	struct prover *prover;
	const struct world *world; /* changes when an expansion assigns */
	bool unordered; /* a later substitution may really come before what has been judged */
};

enum piece_kind {
	PIECE_QUOTED,   /* taken as it is */
	PIECE_TYPED,    /* its wildcards count */
	PIECE_EXPANDED, /* it is also split at blanks */
};

/* What one part of a word expands to. */
struct piece {
	enum piece_kind kind;
	struct argument value;
	bool is_list; /* "${array[@]}": separate words, even if quoted */
};

typedef VECTOR(struct piece) piece_list;
typedef VECTOR(const struct word *) word_list;

/* expand.c */
void expand_word(struct expansion *expansion, const struct word *word, argument_list *out);
/* Every path that a redirection may open: shells differ on whether they split and match it. */
void expand_target(struct expansion *expansion, const struct word *word, argument_list *out);
/* Without braces, splitting or wildcards, as on the right of an assignment. */
struct argument expand_value(struct expansion *expansion, const struct word *word);
/* A word after export or local, where NAME=value is not split. */
void expand_declaration(struct expansion *expansion, const struct word *word, argument_list *out);
piece_list expand_pieces(struct expansion *expansion, const struct word *word);

/* braces.c */
word_list expand_braces(struct prover *prover, const struct word *word);

/* parameter.c */
struct piece expand_parameter(struct expansion *expansion, const struct part *part);

/* fields.c */
void expand_fields(struct expansion *expansion, const piece_list *pieces, struct span span,
                   argument_list *out);
struct argument expand_joined_value(struct prover *prover, const piece_list *pieces,
                                    struct span span);
/* A wildcard pattern with the quoted pieces escaped; NULL if it isn't known. */
const char *expand_pattern(struct prover *prover, const piece_list *pieces);

/* glob.c */
struct argument expand_wildcards(struct expansion *expansion, const char *pattern,
                                 struct span span);

/* arithmetic.c */
/* A shell expands a subscript after the words to its right, or again: those may assign nothing. */
void expand_check_subscript(struct expansion *expansion, const struct world *before,
                            struct span span);
struct argument expand_arithmetic(struct expansion *expansion, const struct word *word);
/* Text that the shell evaluates as arithmetic, such as an operand of -eq. */
struct argument expand_evaluate(struct expansion *expansion, const piece_list *pieces,
                                struct span span);
/* ((…)) and each part of for ((…)), where a lone NAME=NUMBER is sure to be assigned. */
void expand_arithmetic_command(struct expansion *expansion, const struct word *word);
