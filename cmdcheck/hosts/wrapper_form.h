/*
 * The wrapper's line for a host that does more with it than run it. Where a person reads it, the
 * command stands as it was written:
 *
 *     /path/to/cmdcheck exec asked ID <<'COMMAND'
 *     git push
 *     COMMAND
 *
 * Where an allow rule must match it, the command is in hex, since the host distrusts many texts
 * even as a quoted word:
 *
 *     /path/to/cmdcheck exec STORE start ID hex 6c73
 */
#pragma once

#include "cmdcheck/hosts/wrapper.h"

/* The store that a line without one means. */
const char *wrapper_usual_store(struct arena *arena, const char *home);
/* Returns the line, and notes in the ticket what the wrapper has to do for it. */
const char *wrapper_form(struct arena *arena, const struct wrapper *wrapper,
                         const struct host_request *request, const struct answer *answer,
                         struct ticket *ticket);
/* NULL if the text is not hex, or holds a NUL. */
const char *wrapper_from_hex(struct arena *arena, const char *hex);
/* The rules, in Claude Code's syntax, that approve each part of a line in hex. */
string_list wrapper_allow_rules(struct arena *arena, const struct wrapper *wrapper);
/* Whether it is one of those, for this program or a copy elsewhere. */
bool wrapper_is_allow_rule(const char *rule);
