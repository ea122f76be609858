/* Rules in the `permissions` shape of Claude Code and Cursor. */
#pragma once

#include "cmdcheck/hosts/host.h"

struct permissions_file {
	const char *path;
	const char *root;    /* what a path with one leading slash starts from */
	const char *project; /* what a relative path starts from; NULL: the chat's project */
};

struct permissions_dialect {
	const char *shell, *read, *edit; /* the names of the tools */
	/* Shell(rm) is rm with any arguments, and Shell(git:push*) is git with those. */
	bool names_program;
};

/* Adds the deny and ask rules of a file that has been read, and if asked its allow rules too. */
void permissions_take(struct arena *arena, const struct permissions_dialect *dialect,
                      const struct permissions_file *file, const struct host_call *call,
                      const char *text, const json_t *settings, bool with_allow,
                      struct host_limits *limits);
/* Reads a file for its deny and ask rules. Returns NULL, or why a file that is there can't be read.
 */
const char *permissions_add(struct arena *arena, const struct permissions_dialect *dialect,
                            const struct permissions_file *file, const struct host_call *call,
                            struct host_limits *limits);
