/* Turns descriptions (docs/descriptions.md) into tables, at build time and for a policy alike. */
#pragma once

#include "analyzer/catalogue/tables.h"
#include "policy/layers/document.h"

struct named {
	const char *text;
	uint32_t index;
};

typedef VECTOR(struct named) named_list;

/* Start one with `arena`, `messages` and, for a policy, `builtin`. */
struct loader {
	struct arena *arena;
	struct buffer *messages;
	const struct tables *builtin;
	bool failed;
	struct buffer strings;
	VECTOR(struct role) roles;
	VECTOR(struct option_entry) options;
	VECTOR(struct name_entry) names;
	VECTOR(struct command_entry) commands;
	named_list programs;
	string_list handlers;
};

void loader_add(struct loader *loader, const char *name, const struct node *description);
/* False if any description was wrong. Leaves `tables->handlers` alone. */
bool loader_finish(struct loader *loader, struct tables *tables);

/* The rest is shared by the loader's own files. */

struct keyword {
	const char *text;
	uint32_t value;
};

#define LOADER_ERROR(loader, node, ...)                                                            \
	((loader)->failed = true, node_error((loader)->messages, node, __VA_ARGS__))
#define LOADER_FIND_KEYWORD(table, text) loader_find_keyword(table, COUNT_OF(table), text)

const struct keyword *loader_find_keyword(const struct keyword *table, size_t count,
                                          const char *text);
const struct named *loader_find_name(const named_list *names, const char *text);
pooled loader_pool(struct loader *loader, const char *text);
/* These take NULL, a key that was left out, as empty. */
string_list loader_words(struct loader *loader, const struct node *node);
/* Whether it is a mapping. Unless `keys` is NULL, a key that isn't in that list is an error. */
bool loader_mapping(struct loader *loader, const struct node *node, const char *keys);
struct refusal loader_refusal(struct loader *loader, const struct node *node);
/* A list of declared options, as their names. */
pooled loader_option_names(struct loader *loader, const named_list *spellings,
                           const struct node *node);

/* The spellings of a command's own options and of those in the groups that it uses. */
named_list loader_options(struct loader *loader, const struct node *command,
                          const struct node *groups, uint32_t style);
struct rows loader_roles(struct loader *loader, const named_list *spellings,
                         const struct node *node, bool of_operands);
