/* How `cmdcheck run` ended, and the JSON line that tells a host. */
#pragma once

#include "cmdcheck/cli/card.h"

struct run_result {
	const struct answer *answer;   /* the last that was asked about or started; or NULL */
	const char *audit_id;          /* of that one's records; or NULL */
	struct session_result session; /* its status is that of cmdcheck run */
	const char *reply;             /* to the last card about the command; or NULL */
	const char *problem;           /* if there is no answer: why */
	const char *folder;            /* where a session's next command starts; or NULL */
	bool retried;
};

const char *run_result_line(struct arena *arena, const struct run_result *result);
