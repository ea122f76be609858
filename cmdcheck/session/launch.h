/* Starting a command under the profile of its answer. Whether it may start is the caller's call. */
#pragma once

#include "analyzer/decision/checker.h"

#include <sys/types.h>

/* Zeroed means the defaults. */
struct launch_options {
	unsigned timeout_seconds;
	const char *prelude;      /* shell text to put before the command, on its first line */
	bool skip_probe;          /* try walls for an `allow`; the caller copes if there are none */
	string_list polrun_flags; /* more of them, such as --report FILE */
};

/* A program to start in the answer's folder. Both lists end in NULL. */
struct launch {
	const char *cwd;
	string_list arguments, environment;
	bool sandboxed;
	int errors;               /* if not 0, the descriptor that becomes its standard error */
	unsigned timeout_seconds; /* left to launch_and_wait(), where there is no polrun to see to
	                             it */
};

/* Whether its walls leave it no network, no loopback and no proxy. */
bool launch_lacks_sockets(const struct answer *answer);
/*
 * Refreshes the bundle if need be. An `allow`, or a yes to an `ask` on a machine that has no
 * sandbox, runs without walls; `sandbox` never does. NULL, with a message, if it can't start.
 */
const struct launch *launch_prepare(struct arena *arena, const struct checker *checker,
                                    const struct answer *answer,
                                    const struct launch_options *options, struct buffer *messages);
/* Becomes the command. Returns only on failure, with errno's value. */
int launch_replace_process(const struct launch *launch);

/* Called while the command runs, whenever the descriptor is readable; false ends the watch. */
struct launch_watch {
	int descriptor;
	bool (*readable)(void *data);
	void *data;
};

/*
 * For programs, not threads: runs it, passing signals on. The status is as polrun gives it: 128 +
 * a signal, 124 after the time-out, 125 if it couldn't start.
 */
int launch_and_watch(const struct launch *launch, struct launch_watch *watches, size_t count);
int launch_and_wait(const struct launch *launch);
/* If Ctrl-C ended the last launch, ends this process so too: a calling script then stops. */
void launch_pass_interrupt(void);
/* Makes a process group the foreground, also from the background. */
void launch_give_terminal(int terminal, pid_t group);
