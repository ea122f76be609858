/*
 * Without a ticket the wrapper starts nothing. So when the state folder is full or read-only, a
 * proven command goes through `cmdcheck run`, which decides again and keeps the sandbox. The agent
 * can then find out what is wrong.
 */
#pragma once

#include "cmdcheck/hosts/host.h"

/* The line that starts it, and says `why` first. NULL for a command that isn't proven. */
const char *stateless_line(struct arena *arena, const char *program, const struct host_call *call,
                           const struct answer *answer, const char *why);
