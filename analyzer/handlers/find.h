/* find's expression: read by find_expression.c, and tried on each name by find.c. */
#pragma once

#include "analyzer/prover/call.h"

enum primary {
	FIND_AND,
	FIND_OR,
	FIND_THEN, /* the comma */
	FIND_NOT,
	FIND_TRUE,
	FIND_FALSE,
	FIND_TEST,    /* whose outcome isn't worked out */
	FIND_COMPARE, /* such a test, against the metadata of a file */
	FIND_PEEK,    /* such a test, of what a link leads to */
	FIND_NAME,
	FIND_PATH,
	FIND_TYPE,
	FIND_PRUNE,
	FIND_DEPTH_FIRST,
	FIND_FOLLOW,
	FIND_MAX_DEPTH,
	FIND_MIN_DEPTH,
	/* Actions: with any of them, nothing is printed by default. */
	FIND_PRINT,
	FIND_PRINT_0,
	FIND_DESCRIBE,
	FIND_WRITE,
	FIND_DELETE,
	FIND_EXECUTE,
	FIND_EXECUTE_BESIDE, /* in the folder of each name */
	FIND_EXECUTE_ASKING,
};

struct find_node {
	enum primary primary;
	const struct argument *word; /* its values follow it */
	size_t value_count;
	const struct find_node *left, *right;
	size_t index; /* of a primary, in `primaries` */
};

struct find_expression {
	const struct find_node *root; /* NULL if there are no words */
	VECTOR(const struct find_node *) primaries;
	bool understood;
};

struct find_expression find_expression_read(struct call *call, const struct argument *words,
                                            size_t count);
