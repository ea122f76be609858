/*
 * Job control. The command has a process group of its own, so polrun stands in for it: the
 * caller's signals go in, and the terminal goes to whichever side needs it.
 */
#pragma once

#include "runtime/platform.h"

struct caught_signal {
	int number;
	bool typed; /* sent by the terminal, not by a process */
};

/* Blocks every signal, and fills in the launch's signal mask and terminal. */
void job_prepare(struct launch *launch);
/* Returns a descriptor that yields a struct caught_signal for each signal to pass on, or -1. */
int job_catch_signals(const struct launch *launch);
/* If polrun is in the foreground, gives that to the command. */
bool job_give_terminal(const struct launch *launch, pid_t command);
/* If the command's side has the terminal, gives it back to polrun's group. */
void job_take_terminal(const struct launch *launch, const struct sandbox *sandbox);
/*
 * A key's signal goes to the command's group alone, and an exit status doesn't say who sent it. So
 * on a terminal a process of polrun's sits in that group. Nothing inside can fake what it hears.
 */
struct listener_process {
	pid_t id; /* 0 if there is none */
	int leash;
};

struct listener_process job_listen(const struct launch *launch, pid_t command);
/* Ends the listener. Returns the signal of the last key that it heard, or 0. */
int job_last_key(struct listener_process *listener);
/* Has a signal take its default action on polrun, and perhaps on the rest of its group. */
void job_suffer(int number, bool whole_group);
