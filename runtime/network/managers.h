/* The package managers that can be asked which registries they use. */
#pragma once

#include "policy/rules/access.h"

enum { MANAGER_COUNT = 7 };

struct package_manager {
	const char *name;
	const char *arguments[4];
	const char *markers[2]; /* URLs count on the lines that hold one of these; "" is on all */
	const char *unlisted;   /* URLs that it uses, but has no command to print; or NULL */
};

extern const struct package_manager managers_table[MANAGER_COUNT];

/* PATH without the folders that a sandboxed command could have put a program in. */
const char *managers_search_path(struct arena *arena, const struct filesystem_rules *rules,
                                 const struct path_roots *roots);
/* Adds the caller's settings for the managers, but for those that name such a place. */
void managers_add_variables(struct arena *arena, const struct filesystem_rules *rules,
                            const struct path_roots *roots, string_list *variables);
/* A program on that path, unless it is a link into such a folder; else NULL. */
const char *managers_find(struct arena *arena, const struct filesystem_rules *rules,
                          const struct path_roots *roots, const char *search_path,
                          const char *name);
