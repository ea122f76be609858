/*
 * The command line that a hook puts in a command's place:
 *
 *     /path/to/cmdcheck exec STORE KIND ID 'COMMAND'
 *
 * The store is part of the prefix that a host allows, so no variable can point it at forgeries.
 */
#pragma once

#include "cmdcheck/hosts/host.h"

struct wrapper {
	const char *program, *store;
};

/* Returns NULL, or why this program can't be named. */
const char *wrapper_find(struct arena *arena, const struct path_roots *roots,
                         struct wrapper *wrapper);
/* Up to and with the kind. */
const char *wrapper_prefix(struct arena *arena, const struct wrapper *wrapper,
                           enum ticket_kind kind);
const char *wrapper_line(struct arena *arena, const struct wrapper *wrapper,
                         const struct ticket *ticket);
/* Whether the text starts by calling the wrapper. */
bool wrapper_is_called(struct arena *arena, const struct wrapper *wrapper, const char *text);
/* True if the text is exactly a wrapper_line(); then the id, kind and command are filled in. */
bool wrapper_read_line(struct arena *arena, const struct wrapper *wrapper, const char *text,
                       struct ticket *ticket);
/* The script that takes the host's shell to the command's final folder and status. */
const char *wrapper_move_script(struct arena *arena, const char *store, const char *id);

/* The file of host rules that approve the wrapper, and what it must hold. */
const char *wrapper_rules_path(struct arena *arena, const struct host *host, const char *home);
const char *wrapper_rules_text(struct arena *arena, const struct host *host,
                               const struct wrapper *wrapper);
bool wrapper_rules_are_current(struct arena *arena, const struct host *host,
                               const struct wrapper *wrapper, const char *home);
