#include "cmdcheck/hosts/hook.h"

#include "cmdcheck/hosts/file_tools.h"
#include "cmdcheck/hosts/hook_visit.h"
#include "cmdcheck/hosts/host_call.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/caller_shell.h"
#include "cmdcheck/session/chat.h"

static bool wants_to_leave(const struct visit *visit)
{
	const struct answer *answer = visit->answer;

	/* A proven command does the same inside and outside. */
	return !visit->retry.why && answer->proof->verdict == VERDICT_UNPROVEN &&
	       visit->request.escape >
	               (answer->decision == DECISION_ASK ? ESCAPE_UNLESS_ASKED : ESCAPE_NONE);
}

/* A narrow retry goes before the agent's own wish to leave the sandbox, which it often adds. */
static const char *answer_with_retry(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct host_call *call = &visit->request.call;

	call->retry = visit->retry.why ? retry_encode(arena, &visit->retry) : NULL;
	const char *problem = host_call_answer(arena, visit->checker, call, &visit->answer);
	if (problem || !wants_to_leave(visit))
		return problem;
	visit->retry = (struct retry){.more.leaves = true,
	                              .why = "the agent asks to run it outside the sandbox"};
	return answer_with_retry(visit);
}

/* What asks only because the host's mode is unknown gets a ticket of its own kind. */
static const char *decide(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct host_call *call = &visit->request.call;

	visit->retry = retry_read_note(arena, visit->checker, call->command);
	const char *problem = answer_with_retry(visit);
	visit->ticket.kind = TICKET_START;
	if (!problem && visit->request.mode_is_presumed &&
	    visit->answer->decision == DECISION_ASK) {
		call->asks_about_edits = call->read_only = false;
		problem = answer_with_retry(visit);
		visit->ticket.kind = TICKET_EDIT;
	}
	if (problem)
		return problem;
	if (visit->answer->decision == DECISION_ASK)
		visit->ticket.kind =
			call->host->traits & HOST_ASKS_AT_GATE ? TICKET_HELD : TICKET_ASKED;
	visit->reply.reason =
		arena_printf(arena, "cmdcheck: %s", answer_summary(arena, visit->answer));
	return NULL;
}

static void warn_of_log(struct visit *visit, int error)
{
	if (error)
		visit->hook->warning =
			arena_printf(visit->arena, "%s: %s",
		                     audit_path(visit->arena, visit->checker), strerror(error));
}

static void record(struct visit *visit)
{
	struct arena *arena = visit->arena;
	const struct checker *checker = visit->checker;
	int error = audit_decision(arena, checker, visit->ticket.id, visit->request.call.host->name,
	                           visit->answer, audit_clock() - visit->started);

	if (!error && visit->answer->decision != DECISION_DENY &&
	    text_equal(visit->reply.decision, "deny"))
		error = audit_outcome(arena, checker, visit->ticket.id,
		                      &(struct audit_result){.outcome = OUTCOME_NOT_STARTED});
	warn_of_log(visit, error);
}

/* Takes on what the chat's last wrapper found in its shell. */
static void recall_shell(struct visit *visit)
{
	const struct caller_shell shell = caller_shell_recall(visit->arena, visit->checker);

	caller_shell_export(visit->arena, &shell);
	visit->request.call.shell_names = shell.names;
	visit->ticket.known_shell = caller_shell_digest(visit->arena, &shell);
}

static const char *judge(struct visit *visit)
{
	visit->ticket = (struct ticket){.id = audit_new_id(visit->arena)};
	if (!visit->ticket.id)
		return "the system gives no random numbers";
	if (visit->request.shell_is_users)
		recall_shell(visit);
	const char *problem = decide(visit);
	/* The agent may have moved to another folder, which mustn't become writable for it. */
	if (!problem && visit->project_error && visit->answer->proof->verdict != VERDICT_READ_ONLY)
		problem = visit_state_problem(visit, visit->project_error);
	if (!problem)
		problem = visit_form_reply(visit);
	/* The wrapper does this too, but a command that asks or is denied may never get there. */
	if (!problem && visit->checker->options.chat && !visit_is_trial(&visit->request) &&
	    !text_equal(visit->reply.decision, "allow") && chat_enter(visit->arena, visit->checker))
		visit_add_to_reason(visit, CHAT_TIGHTENED);
	if (!problem && !visit_is_trial(&visit->request))
		record(visit);
	return problem;
}

/* The wrapper checks its own ticket, so all that is left to a gate is to put the question. */
static const char *pass_gate(struct visit *visit)
{
	visit->reply = (struct host_reply){"allow", "cmdcheck: checked and wrapped", NULL};
	if (visit->ticket.kind == TICKET_START)
		return NULL;
	if (ticket_release(visit->arena, visit->wrapper.store, visit->ticket.id) != 0)
		return "this command has no ticket";
	visit->request.call.command = visit->ticket.call.command;
	const char *problem = decide(visit);
	if (problem)
		return problem;
	visit->reply.decision = visit->answer->decision == DECISION_DENY ? "deny" : "ask";
	if (visit->answer->decision == DECISION_ASK)
		visit_refuse_unaskable(visit);
	if (text_equal(visit->reply.decision, "ask"))
		visit_explain_yes(visit);
	return NULL;
}

static const char *answer_call(struct visit *visit)
{
	struct host_call *call = &visit->request.call;

	/* A model copies what it has seen, and a host may run two copies of this hook in turn. */
	while (wrapper_is_called(visit->arena, &visit->wrapper, call->command)) {
		if (!wrapper_read_line(visit->arena, &visit->wrapper, call->command,
		                       &visit->ticket))
			return "`cmdcheck exec` is for the hook to add: send the command itself";
		if (visit->request.event->is_gate)
			return pass_gate(visit);
		call->command = visit->ticket.call.command;
	}
	return judge(visit);
}

/* There is no command to block, so a failure is only a warning. */
static void end_chat(struct visit *visit)
{
	struct buffer messages = {.arena = visit->arena};
	const struct checker_options options = {.cwd = "/", .chat = visit->request.chat};
	const struct checker *checker = checker_locate(visit->arena, &options, &messages);

	visit->hook->warning = checker ? chat_end(visit->arena, checker) : buffer_text(&messages);
}

/*
 * It denies or says nothing. Some hosts put a hook's question even where their own rules deny, so
 * a question could approve more than the host would.
 */
static const char *guard_file_tool(struct visit *visit, const struct file_tool *tool)
{
	struct host_request *request = &visit->request;
	const char *cwd = request->call.cwd;

	if (!cwd || *cwd != '/')
		return "the request has no absolute working folder";
	request->event = request->call.host->events;
	const char *problem = request->call.host->read(visit->arena, request);
	request->call.cwd = cwd; /* a field that moves the shell is a plain path here */
	if (!problem)
		problem = visit_open_call(visit);
	if (!problem && visit->project_error && visit->hook->file_tools)
		problem = visit_state_problem(visit, visit->project_error);
	if (problem)
		return problem;
	const struct file_refusal refusal = file_tool_refusal(visit->arena, visit->checker, tool,
	                                                      request, visit->hook->file_tools);
	if (!refusal.message)
		return NULL;
	visit->reply = (struct host_reply){
		.decision = "deny",
		.reason = arena_printf(visit->arena, "cmdcheck: %s",
	                               text_visible(visit->arena, refusal.message))};
	warn_of_log(visit, audit_file_refusal(visit->arena, visit->checker,
	                                      request->call.host->name, cwd, &refusal));
	return NULL;
}

const char *hook_answer(struct arena *arena, struct hook *hook, const char *text, size_t length)
{
	struct visit visit = {.arena = arena, .hook = hook, .started = audit_clock()};
	const char *problem = host_read_request(arena, hook->host, text, length, &visit.request);

	if (problem)
		return text_visible(arena, problem);
	if (visit.request.ends_chat && visit.request.chat && *visit.request.chat)
		end_chat(&visit);
	const struct file_tool *tool = file_tool_find(&visit.request, hook->file_tools);
	if (tool)
		problem = guard_file_tool(&visit, tool);
	else if (visit.request.call.command && !(problem = visit_open_call(&visit)))
		problem = answer_call(&visit);
	if (problem || !visit.reply.decision || visit.abstains)
		return problem;

	const json_t *reply =
		json_hold(arena, visit.request.call.host->reply(&visit.request, &visit.reply));
	buffer_printf(&hook->reply, "%s\n", settings_dump(arena, reply, JSON_COMPACT));
	return NULL;
}
