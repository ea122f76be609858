/* A YAML or JSON file as a tree that remembers where each node stands. Aliases are resolved. */
#pragma once

#include "base/diagnostic.h"

enum node_kind { NODE_NULL, NODE_SCALAR, NODE_SEQUENCE, NODE_MAPPING };

struct document {
	const char *file;
	const char *text;
	size_t length;
};

struct node {
	enum node_kind kind;
	const struct document *document;
	struct span span;
	uint32_t line;
	const char *text;                  /* NODE_SCALAR */
	bool quoted;                       /* so it is a string, whatever it looks like */
	const struct node *key;            /* of an entry in a mapping: always a scalar */
	VECTOR(const struct node *) items; /* a sequence's elements, or a mapping's values */
};

/* NULL, with errors added to `messages`, for bad syntax, a duplicate key or a passed limit. */
const struct node *document_parse(struct arena *arena, const struct document *document,
                                  struct buffer *messages);
/* A mapping's value for a key, or NULL. */
const struct node *node_find(const struct node *mapping, const char *key);
/* Reads true, false, yes, no, on or off; false if the node is none of them. */
bool node_boolean(const struct node *node, bool *value);
/* Adds "file:line:column: error: …" and the line with a caret. */
void node_error(struct buffer *messages, const struct node *node, const char *format, ...)
	PRINTF_LIKE(3, 4);
