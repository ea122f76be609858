/* Running a program as a child: signals are passed on, and a time-out ends its whole group. */
#pragma once

#include "base/arena.h"

#include <sys/types.h>

enum { EXIT_TIMED_OUT = 124, EXIT_NOT_STARTED = 125 };

struct process {
	const char *cwd;
	string_list arguments, environment; /* both end in NULL */
	int output, errors;                 /* if not 0, they replace its standard streams */
	unsigned timeout_seconds;           /* only where no polrun keeps the time */
};

/* While the process runs, ready() is called whenever the descriptor is. It may change the watch. */
struct process_watch {
	int descriptor; /* -1 ends the watch */
	bool for_writing;
	void (*ready)(struct process_watch *watch);
	void *data;
};

typedef VECTOR(struct process_watch *) process_watches;

struct process_end {
	int status; /* as polrun gives it: 128 + a signal, EXIT_TIMED_OUT or EXIT_NOT_STARTED */
	bool timed_out;
	bool interrupted; /* by Ctrl-C */
	bool killed;      /* it died of a signal, or this process was told to end */
};

/* For programs, not threads: it takes over signals until the process has ended. */
struct process_end process_run(const struct process *process, const process_watches *watches);
/* Dies of SIGINT as the command did, so that a calling script stops too. */
void process_pass_interrupt(void);
/* Dies of the signal that ended the command, and leaves no core dump of its own. */
void process_die_of(int number);
/* Makes a process group the foreground, also from the background. */
void process_give_terminal(int terminal, pid_t group);

/*
 * Puts the text on that descriptor, for the next process to read. Each start needs a new one, since
 * the process before could have written to it. False, with errno set, if it can't.
 */
bool process_offer_text(int descriptor, const char *text, size_t length);
