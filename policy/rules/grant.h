/* A grant is one thing that a yes opens for one command, on top of what the policy allows. */
#pragma once

#include "base/text.h"

/* The kind's name, the JSON field that holds its value, and polrun's flag. */
#define GRANT_KINDS(X)                                                                             \
	X(READ, "read", "path", "allow-read")                                                      \
	X(WRITE, "write", "path", "allow-write")                                                   \
	X(HOST, "host", "host", "allow-domain")                                                    \
	X(PORT, "port", "port", "allow-port")                                                      \
	X(SOCKET, "socket", "path", "allow-socket")                                                \
	X(VARIABLE, "variable", "name", "allow-variable")

enum grant_kind {
#define X(name, ...) GRANT_##name,
	GRANT_KINDS(X)
#undef X
		GRANT_KIND_COUNT,
};

struct grant_spelling {
	const char *name, *field, *flag;
};

extern const struct grant_spelling grant_spellings[GRANT_KIND_COUNT];

/* A path is clean, has its links resolved, and covers everything below it. */
struct grant {
	enum grant_kind kind;
	const char *value;
};

typedef VECTOR(struct grant) grant_list;

/* In words, safe for a terminal: "may read /home/you/.env". */
const char *grant_text(struct arena *arena, struct grant grant);
/* An array of objects such as {"kind": "port", "port": 5432}. */
void grant_add_json(struct buffer *out, const grant_list *list);
/* Returns NULL, or what a value of this kind must be. */
const char *grant_parse(struct arena *arena, enum grant_kind kind, const char *text,
                        struct grant *grant);
/* False if the name is no kind's. */
bool grant_kind_find(const char *name, enum grant_kind *kind);
/* Whether one in the list opens all that this one does. Writing includes reading. */
bool grant_is_covered(const grant_list *list, struct grant grant);
bool grant_all_covered(const grant_list *list, const grant_list *wanted);
/* Adds it unless it is covered. Copies the list first, so lists may share their items. */
void grant_add(struct arena *arena, grant_list *list, struct grant grant);
