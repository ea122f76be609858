/* From an answer to the program that carries it out: polrun with the profile's flags, or a shell.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/session/caller_shell.h"
#include "cmdcheck/session/process.h"

/* Zeroed means the defaults. */
struct launch_options {
	unsigned timeout_seconds;
	bool is_server; /* the host runs it in the background, so it counts against limits.servers
	                 */
	bool may_keep_running;    /* the host doesn't say whether it does */
	const char *prelude;      /* shell text to put before the command, on its first line */
	string_list polrun_flags; /* more of them, such as --publish */
	struct caller_shell caller;
};

/*
 * An `allow`, or a yes on a machine that has no sandbox, may run without one; `sandbox` never does.
 * Whether the command may start at all is for the caller to decide.
 */
bool launch_is_sandboxed(struct arena *arena, const struct checker *checker,
                         const struct answer *answer);
/* Returns NULL, or why it can't start. */
const char *launch_prepare(struct arena *arena, const struct checker *checker,
                           const struct answer *answer, const struct launch_options *options,
                           struct process *process);
