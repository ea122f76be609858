/*
 * The keeper is the command's parent, outside the profile. It reports to polrun over a socket, and
 * when the command ends, polrun shuts the socket, or polrun dies, it ends all that is inside.
 */
#pragma once

#include "runtime/darwin/profile.h"

struct keeper_orders {
	struct launch *launch;
	struct profile profile;
	const char *temp; /* removed at the end */
	int channel;      /* gets the command's pid_t, then an int for each status from waitpid() */
	int failures;     /* gets the reason, if the command's process fails before it executes */
};

/* In a new process, with every signal blocked. */
_Noreturn void keeper_run(struct keeper_orders *orders);
