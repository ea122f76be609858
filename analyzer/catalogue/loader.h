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
	VECTOR(struct install_entry) installs;
	VECTOR(struct program) programs;
	named_list program_names;
	string_list handlers;
};

void loader_add(struct loader *loader, const char *name, const struct node *description);
/* False if any description was wrong. Leaves `tables->handlers` alone. */
bool loader_finish(struct loader *loader, struct tables *tables);

/* The rest is shared by the loader's own files. */

#define COMMAND_KEYS                                                                               \
	"style flags values options refused use linux-only operands unproven unless environment "  \
	"unless-only project-files connects starts reads-input output remote subcommands handler"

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
void loader_sort_names(named_list *names);
struct rows loader_store_names(struct loader *loader, named_list *names);
/* These take NULL, a key that was left out, as empty. */
string_list loader_words(struct loader *loader, const struct node *node);
const char *loader_joined_words(struct loader *loader, const struct node *node);
/* Whether it is a mapping. Unless `keys` is NULL, a key that isn't in that list is an error. */
bool loader_mapping(struct loader *loader, const struct node *node, const char *keys);
struct refusal loader_refusal(struct loader *loader, const struct node *node);
/* A list of declared options, as their names. */
pooled loader_option_names(struct loader *loader, const named_list *spellings,
                           const struct node *node);

/* Returns the command's index. */
uint32_t loader_command(struct loader *loader, const char *name, const struct node *node,
                        const struct node *groups, const struct command_entry *outer);
void loader_traits(struct loader *loader, const struct node *node, struct program *program);
/* The spellings of a command's own options and of those in the groups that it uses. */
named_list loader_options(struct loader *loader, const struct node *command,
                          const struct node *groups, uint32_t style);
struct rows loader_roles(struct loader *loader, const named_list *spellings,
                         const struct node *node, bool of_operands);
