/*
 * polrun-self-test runs each trial twice in a scratch folder: without the sandbox, as a control,
 * and inside it. It touches only files, processes and loopback sockets of its own.
 */
#pragma once

#include "base/text.h"

enum expectation {
	STOPPED, /* the script must succeed without the sandbox, and fail with it */
	WORKS,   /* it must succeed both times */
};

/*
 * The script runs outside, in the scratch project, and gives `run` the command that is on trial.
 * It judges by effects where it can, since a write may succeed and still change nothing.
 */
struct trial {
	const char *subject; /* a key of `enforced` in polrun's reports, or another short name */
	enum expectation expectation;
	const char *claim, *script;
	const char *program; /* the trial needs it, and the report gives its version */
	const char *flags;   /* for polrun, as shell words */
};

extern const struct trial trials[];
extern const size_t trial_count;

struct scratch {
	struct arena *arena;
	const char *folder;
	string_list variables; /* all that a script gets */
	int listener;          /* at $TCP_PORT */
};

struct outcome {
	bool succeeded, timed_out;
	const char *output;
};

/* Makes the folder, the listeners and the bundles. Returns NULL, or what failed. */
const char *scratch_open(struct scratch *scratch, const char *self, const char *polrun);
struct outcome scratch_run(const struct scratch *scratch, const char *script);
/* On fresh files. `started` says whether the command on trial began at all. */
struct outcome scratch_try(const struct scratch *scratch, const struct trial *trial, bool sandboxed,
                           bool *started);
void scratch_close(const struct scratch *scratch);
/* The signal that has asked this program to end, or 0. */
int scratch_interruption(void);

/* These return a listening socket, or -1. The port is on 127.0.0.1; a 0 becomes a free one. */
int action_listen_on_port(int *port);
int action_listen_on_path(const char *path);
/* What a shell can't do: `polrun-self-test try NAME ARGUMENT`. Returns the exit status. */
int action_perform(const char *name, const char *argument);

/* The text without the user's name, the machine's name and any path that isn't the system's. */
const char *privacy_filter(struct arena *arena, const char *text, const char *scratch);
