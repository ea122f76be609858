/* One request on its way through the hook. Functions that return text return what is wrong. */
#pragma once

#include "cmdcheck/hosts/hook.h"
#include "cmdcheck/hosts/wrapper.h"
#include "cmdcheck/session/retry.h"

struct visit {
	struct arena *arena;
	struct hook *hook;
	uint64_t started;
	struct host_request request;
	const struct checker *checker;
	struct wrapper wrapper;
	struct ticket ticket;
	const struct answer *answer;
	struct retry retry;
	struct host_reply reply;
	bool abstains;     /* the host decides as it would without the hook */
	int project_error; /* why the chat's project couldn't be noted */
};

/* hook_open.c */

bool visit_is_trial(const struct host_request *request);
/* Settles the project, and fills in the checker and the wrapper. */
const char *visit_open_call(struct visit *visit);

/* hook_reply.c */

/* Turns the answer into the reply, and leaves a ticket if that calls the wrapper. */
const char *visit_form_reply(struct visit *visit);
void visit_add_to_reason(struct visit *visit, const char *more);
void visit_explain_yes(struct visit *visit);
void visit_refuse_unaskable(struct visit *visit);
/* The error is that of a write to the state folder. */
const char *visit_state_problem(const struct visit *visit, int error);
