/* A YAML or JSON file as a tree that remembers where each node stands. Aliases are resolved. */
#pragma once

#include "base/diagnostic.h"

enum {
	DOCUMENT_MAX_BYTES = 4 << 20, /* of the file, and of its text with every alias expanded */
	DOCUMENT_MAX_NODES = 250000,  /* with every alias expanded */
	DOCUMENT_MAX_DEPTH = 32,
	DOCUMENT_MAX_ANCHORS = 1000,
};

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
	const char *text;                  /* NODE_SCALAR; for NODE_NULL, how it was spelt */
	bool quoted;                       /* so it is a string, whatever it looks like */
	const struct node *key;            /* of an entry in a mapping: always a scalar */
	VECTOR(const struct node *) items; /* a sequence's elements, or a mapping's values */
};

struct document document_of(const char *file, struct buffer *content);
/* Why a file wasn't read, from file_read()'s error. */
const char *document_read_problem(struct arena *arena, int error);

/*
 * NULL, with errors added to `messages`, for bad syntax, a duplicate key or a passed limit.
 * A file without content is a NODE_NULL. The tree points to `document`, which must outlive it.
 */
const struct node *document_parse(struct arena *arena, const struct document *document,
                                  struct buffer *messages);
/* The same, but duplicate keys only add to `errors`, so that the caller can look for more. */
const struct node *document_parse_on(struct arena *arena, const struct document *document,
                                     struct buffer *messages, size_t *errors);

/* A scalar that stands in no parsed file. */
struct node *node_from_text(struct arena *arena, const char *text, struct origin origin);
/* A mapping's value for a key, or NULL; also for a node that is NULL or no mapping. */
const struct node *node_find(const struct node *mapping, const char *key);
/* Reads true, false, yes, no, on or off; false if the node is none of them. */
bool node_boolean(const struct node *node, bool *value);
/* Adds "file:line:column: error: …" and the line with a caret. */
void node_error(struct buffer *messages, const struct node *node, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* The same with another word for "error". Control characters in `text` are shown escaped. */
void node_report(struct buffer *messages, const struct node *node, const char *severity,
                 const char *text);
/* "a list", "a mapping", "text" or "nothing", for a message. */
const char *node_kind_name(const struct node *node);
/* Adds text as a YAML scalar that reads back the same anywhere, and is safe on a terminal. */
void buffer_add_scalar(struct buffer *out, const char *text);
