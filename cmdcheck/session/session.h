/* The one way to run a command. `cmdcheck run` and the hooks' wrapper both come here. */
#pragma once

#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/channels.h"
#include "cmdcheck/session/launch.h"
#include "cmdcheck/session/retry.h"

#define SESSION_TIMED_OUT "cmdcheck: the command timed out (--timeout, sandbox.limits.timeout)\n"

struct session_command {
	const struct checker *checker;
	const struct answer *answer;        /* the caller has made sure that it may start */
	const char *audit_id;               /* of its decision; NULL if that wasn't recorded */
	const char *chosen;                 /* what a person answered, such as "once"; or NULL */
	const struct session_command *line; /* the one that this is a step of; or NULL */
	uint32_t step;                      /* its step_id() there */
	struct launch_options options;
	website_question *ask_website; /* NULL with nobody to ask */
	const void *ask_data;
	bool will_be_resent; /* an agent, not a card, starts the retry: it sends the command again
	                      */
};

struct session_result {
	struct audit_result audit;
	bool interrupted;     /* by Ctrl-C; see process_pass_interrupt() */
	bool killed;          /* a signal ended its shell, or was meant to */
	bool left_process;    /* something that it started goes on in the chat */
	bool sandbox_is_gone; /* it didn't start, and a new decision will take that into account */
	size_t output_length; /* of what was kept to look for walls in */
	int log_error;
	struct retry retry;
};

/* Runs it under the answer's profile, names the walls that it met, and records the outcome. */
struct session_result session_run(struct arena *arena, const struct session_command *command);
