/* The process outside the walls: it passes signals and the terminal on, keeps time, and watches. */
#pragma once

#include "runtime/platform.h"
#include "runtime/supervise/record.h"
#include "runtime/supervise/watch.h"

enum outcome { OUTCOME_FAILED, OUTCOME_EXITED, OUTCOME_SIGNALLED, OUTCOME_TIMEOUT };

struct run {
	struct sandbox sandbox;
	enum outcome outcome;
	int exit_status, signal;
	const char *problem;    /* of OUTCOME_FAILED */
	bool interrupted;       /* by a key of the terminal's */
	bool key_missed_caller; /* which went to the command's group alone */
	enum others others;
	const char *why_ended; /* of OTHERS_ENDED, if a chat could have kept them */
	int report_stream;     /* the caller's, or -1 */
	int64_t duration_ms;
	moved_names moved;
	const struct network_report *network;
};

/* When it returns, nothing of the command is left, unless `others` says so. The empty walls may
 * still be coming down. */
void supervisor_run(struct launch *launch, struct run *run);
/*
 * Waits until the walls are gone, unless told not to. If a key ended the command, it ends polrun in
 * the same way, so that a calling script or loop stops too.
 */
void supervisor_leave(const struct launch *launch, struct run *run);
