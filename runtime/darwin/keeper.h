/*
 * The keeper is the command's parent, outside the profile. It reports to polrun over a socket, and
 * ends all that is inside when polrun shuts the socket or dies. Outside a chat it also does so when
 * the command ends.
 */
#pragma once

#include "runtime/darwin/profile.h"
#include "runtime/platform.h"

struct keeper_report {
	int status; /* from waitpid() */
	enum others others;
};

struct keeper_orders {
	struct launch *launch;
	struct profile profile;
	const char *temp; /* removed at the end */
	int channel;      /* gets the command's pid_t, then reports; a byte from it means SIGTERM */
	int failures;     /* gets the reason, if the command's process fails before it executes */
};

/* In a new process, with every signal blocked. */
_Noreturn void keeper_run(struct keeper_orders *orders);
