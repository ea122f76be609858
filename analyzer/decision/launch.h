/* Starting a command under the profile of its answer. Whether it may start is the caller's call. */
#pragma once

#include "analyzer/decision/checker.h"

/* Zeroed means the defaults. */
struct launch_options {
	unsigned timeout_seconds;
	bool server;              /* it keeps running: no time-out, and its ports are published */
	string_list polrun_flags; /* more of them, such as --report FILE */
};

/* A program to start in the answer's folder. Both lists end in NULL. */
struct launch {
	const char *cwd;
	string_list arguments, environment;
	bool sandboxed;
};

/*
 * Refreshes the bundle if need be. An `allow`, or a yes to an `ask` on a machine that has no
 * sandbox, runs without walls; `sandbox` never does. NULL, with a message, if it can't start.
 */
const struct launch *launch_prepare(struct arena *arena, const struct checker *checker,
                                    const struct answer *answer,
                                    const struct launch_options *options, struct buffer *messages);
/* Becomes the command. Returns only on failure, with errno's value. */
int launch_replace_process(const struct launch *launch);
/* For programs, not threads: runs it, passing signals on. The status is as a shell gives it. */
int launch_and_wait(const struct launch *launch);
