/* What the host is told about an answer: the decision, its reason and the line to run. */
#include "analyzer/decision/steps.h"
#include "cmdcheck/hosts/hook_visit.h"
#include "cmdcheck/hosts/stateless.h"
#include "cmdcheck/hosts/wrapper_form.h"
#include "cmdcheck/session/advice.h"
#include "cmdcheck/session/chat.h"

enum { LONGEST_LINE = LONGEST_LAUNCH + (2 << 10) };

void visit_add_to_reason(struct visit *visit, const char *more)
{
	visit->reply.reason = arena_printf(visit->arena, "%s; %s", visit->reply.reason,
	                                   text_visible(visit->arena, more));
}

static void explain_steps(struct visit *visit, const char *opening)
{
	visit->reply.reason = arena_printf(visit->arena, "%s; %s%s", visit->reply.reason, opening,
	                                   steps_text(visit->arena, visit->answer->steps, "; "));
}

void visit_explain_yes(struct visit *visit)
{
	if (visit->answer->steps)
		explain_steps(visit, "after a yes it runs in steps");
	else
		visit_add_to_reason(
			visit, arena_printf(visit->arena, "after a yes: %s",
		                            profile_text(visit->arena, &visit->answer->profile)));
	const char *lifetime = chat_lifetime_text(visit->checker, visit->answer,
	                                          visit->request.call.in_background);
	if (lifetime)
		visit_add_to_reason(visit, lifetime);
	if (visit->answer->row != ROW_RETRY)
		return;
	const char *saving = retry_saving_command(visit->arena, visit->checker, &visit->retry);
	if (retry_lasts(visit->checker, &visit->retry))
		visit_add_to_reason(visit,
		                    "the yes also holds for the later commands of this chat");
	if (saving)
		visit_add_to_reason(visit,
		                    arena_printf(visit->arena, "to make it permanent: %s", saving));
}

static bool is_wider_than_policy(const struct profile *profile, const struct policy *policy)
{
	return profile->filesystem == PROFILE_NONE || profile->grants.count ||
	       profile->network > policy->sandbox.network.mode;
}

/* Some hosts run a command whose question they can't put. */
void visit_refuse_unaskable(struct visit *visit)
{
	const struct host *host = visit->request.call.host;
	const char *why = visit->request.cannot_ask;

	/* Such a question is an `allow`, which the host that was named would take at its word. */
	if (!why && host->traits & HOST_ASKS_BY_RULE &&
	    (host != visit->hook->host ||
	     !wrapper_rules_are_current(visit->arena, host, &visit->wrapper,
	                                visit->checker->roots.home)))
		why = arena_printf(visit->arena, "%s can't ask until you run `cmdcheck install %s`",
		                   host->title, host->name);
	/* Nothing tells us that a person said yes, so a question there can open no wall. */
	if (!why && host->traits & HOST_MAY_SKIP_QUESTIONS &&
	    is_wider_than_policy(&visit->answer->profile, visit->checker->policy))
		why = arena_printf(visit->arena,
		                   "%s may run a command without putting our question. The person "
		                   "can start it in a terminal with `cmdcheck run`, and save their "
		                   "answer there",
		                   host->title);
	if (!why)
		return;
	visit->reply.decision = "deny";
	visit_add_to_reason(visit,
	                    arena_printf(visit->arena, "this needs a person's yes, but %s", why));
}

/* The command reached a gate unwrapped, so it would start with no walls at all. */
static void answer_unwrapped(struct visit *visit)
{
	if (visit->answer->decision == DECISION_ALLOW ||
	    visit->answer->profile.filesystem == PROFILE_NONE)
		return;
	visit->reply.decision = "deny";
	visit_add_to_reason(visit, "it was not wrapped, and would run outside the sandbox");
}

const char *visit_state_problem(const struct visit *visit, int error)
{
	return text_visible(
		visit->arena,
		arena_printf(visit->arena,
	                     "%s/cmdcheck can't be written (%s), so only proven commands run",
	                     visit->checker->roots.state, strerror(error)));
}

/* The error is that of a write to the state folder. */
static const char *do_without_state(struct visit *visit, int error)
{
	const struct host_call *call = &visit->request.call;
	const char *why = visit_state_problem(visit, error);

	/* A gate would judge the line as a command of its own. */
	visit->reply.command = visit_is_trial(&visit->request) ||
	                                       visit->ticket.kind != TICKET_START ||
	                                       call->host->traits & HOST_ASKS_AT_GATE
	                               ? NULL
	                               : stateless_line(visit->arena, visit->wrapper.program, call,
	                                                visit->answer, why);
	return visit->reply.command ? NULL : why;
}

static const char *wrap(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct ticket *ticket = &visit->ticket;
	const unsigned traits = visit->request.call.host->traits;

	ticket->call = visit->request.call;
	ticket->host_name = ticket->call.host->name;
	ticket->profile = visit->answer->profile;
	ticket->steps = steps_digest(arena, visit->answer->steps);
	ticket->was_proven = visit->answer->proof->verdict != VERDICT_UNPROVEN;
	visit->reply.command =
		wrapper_form(arena, &visit->wrapper, &visit->request, visit->answer, ticket);
	/* Quoting can make it longer than the command. */
	if (strlen(visit->reply.command) > LONGEST_LINE) {
		visit->reply = (struct host_reply){.decision = "deny",
		                                   .reason = "cmdcheck: " TOO_LONG_TO_LAUNCH};
		return NULL;
	}
	int error = visit->project_error ? visit->project_error
	                                 : ticket_issue(arena, visit->wrapper.store, ticket);
	if (!error && visit_is_trial(&visit->request))
		error = ticket_redeem(arena, visit->wrapper.store,
		                      &(struct ticket){.id = ticket->id,
		                                       .kind = ticket->kind,
		                                       .call.command = ticket->call.command});
	if (error)
		return do_without_state(visit, error);
	if (traits & (HOST_ASKS_BY_RULE | HOST_ASKS_AT_GATE))
		visit->reply.decision = "allow";
	return NULL;
}

const char *visit_form_reply(struct visit *visit)
{
	/* Only the wrapper can run a line in steps. */
	if (visit->request.event->is_gate && visit->answer->steps) {
		visit->answer = visit->answer->steps->whole;
		visit->reply.reason = arena_printf(visit->arena, "cmdcheck: %s",
		                                   answer_summary(visit->arena, visit->answer));
	}
	const enum decision decision = visit->answer->decision;

	visit->reply.decision =
		policy_decision_names[decision == DECISION_SANDBOX ? DECISION_ALLOW : decision];
	if (decision == DECISION_ASK)
		visit_refuse_unaskable(visit);
	if (text_equal(visit->reply.decision, "deny"))
		return NULL;
	if (visit->request.event->is_gate) {
		answer_unwrapped(visit);
		return NULL;
	}
	if (decision == DECISION_ASK)
		visit_explain_yes(visit);
	else if (visit->answer->steps)
		explain_steps(visit, "it runs in steps");
	const char *advice = advice_for_question(visit->arena, visit->checker, visit->answer);
	if (advice)
		visit_add_to_reason(visit, advice);
	/* It is asked once: after a no, the command starts as it did before. */
	if (visit->retry.why)
		retry_remove_note(visit->arena, visit->checker, visit->request.call.command);
	/* With no walls to put up, the host's own shell, with its aliases, serves best. */
	if (visit->answer->profile.filesystem == PROFILE_NONE && !visit->answer->steps &&
	    !visit->answer->profile.environment.count &&
	    !(visit->request.call.host->traits & (HOST_APPROVES_BY_RULE | HOST_ASKS_AT_GATE)))
		return NULL;
	/* An approval would hold for whatever the host's shell makes of it, with no sandbox. */
	visit->abstains = visit->request.may_go_unwrapped && decision == DECISION_ALLOW &&
	                  visit->answer->proof->verdict == VERDICT_READ_ONLY &&
	                  !visit->answer->proof->bypassed.count;
	return visit->abstains ? NULL : wrap(visit);
}
