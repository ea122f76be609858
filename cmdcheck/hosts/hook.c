#include "cmdcheck/hosts/hook.h"

#include "analyzer/decision/steps.h"
#include "base/file.h"
#include "cmdcheck/hosts/file_tools.h"
#include "cmdcheck/hosts/host_call.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/stateless.h"
#include "cmdcheck/hosts/wrapper_form.h"
#include "cmdcheck/session/advice.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/caller_shell.h"
#include "cmdcheck/session/chat.h"
#include "cmdcheck/session/retry.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { CHAT_LIFE = 90 * 24 * 60 * 60, LONGEST_LINE = LONGEST_LAUNCH + (2 << 10) };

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

const char *hook_anchor_settings(struct arena *arena, string_list *settings)
{
	static const char *const paths[] = {"workspace", "cwd", "managed", "policy", "project"};
	char here[PATH_MAX];

	for (size_t i = 0; i < settings->count; i += 2) {
		const char **value = &settings->items[i + 1];
		if (!TEXT_IN(settings->items[i], paths) || **value == '/')
			continue;
		if (!getcwd(here, sizeof here))
			return "the current folder is gone";
		*value = path_join(arena, here, *value);
	}
	return NULL;
}

/* The project of the chat's first request, kept as a link: making one is atomic. */
static int keep_first_project(struct arena *arena, const struct path_roots *roots,
                              struct host_request *request)
{
	const char *folder = path_join(arena, roots->state, "cmdcheck/chat-projects");
	const char *key = arena_printf(arena, "%s %s", request->call.host->name, request->chat);
	const char *link = path_join(arena, folder, digest_hex(arena, sha256(key, strlen(key))));
	char first[PATH_MAX];
	ssize_t length = readlink(link, first, sizeof first);

	if (length < 0 && (errno = file_make_folders(folder, 0700)) == 0) {
		ticket_sweep(folder, CHAT_LIFE);
		if (symlink(request->call.project, link) == 0 || errno == EEXIST)
			length = readlink(link, first, sizeof first);
	}
	if (length < 0)
		return errno;
	request->call.project = arena_strndup(arena, first, (size_t)length);
	return 0;
}

static bool is_trial(const struct host_request *request)
{
	return request->chat && request->call.command &&
	       text_equal(request->chat, HOOK_TRIAL_CHAT) &&
	       text_equal(request->call.command, HOOK_TRIAL_COMMAND);
}

static const char *settle_project(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct host_request *request = &visit->request;
	const char *cwd = path_clean(arena, "/", request->call.cwd);
	struct path_roots roots;

	if (request->project_is_stated)
		return NULL;
	const char *problem = path_roots_find(arena, NULL, cwd, &roots);
	if (problem)
		return problem;
	if (!request->call.project)
		request->call.project = roots.workspace ? roots.workspace : cwd;
	if (request->chat && !is_trial(request))
		visit->project_error = keep_first_project(arena, &roots, request);
	return NULL;
}

static const char *open_call(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct host_call *call = &visit->request.call;
	const char *problem = settle_project(visit);

	VECTOR_PUSH(arena, call->settings, "shell");
	VECTOR_PUSH(arena, call->settings, visit->request.shell == SHELL_ZSH ? "zsh" : "bash");
	if (visit->request.chat && *visit->request.chat) {
		VECTOR_PUSH(arena, call->settings, "chat");
		VECTOR_PUSH(arena, call->settings, visit->request.chat);
	}
	VECTOR_EACH(setting, visit->hook->settings)
		VECTOR_PUSH(arena, call->settings, *setting);
	if (!problem)
		problem = hook_anchor_settings(arena, &call->settings);
	if (!problem)
		problem = host_call_open(arena, call, &visit->checker);
	return problem ? problem : wrapper_find(arena, &visit->checker->roots, &visit->wrapper);
}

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

static void add_to_reason(struct visit *visit, const char *more)
{
	visit->reply.reason = arena_printf(visit->arena, "%s; %s", visit->reply.reason,
	                                   text_visible(visit->arena, more));
}

static void explain_steps(struct visit *visit, const char *opening)
{
	visit->reply.reason = arena_printf(visit->arena, "%s; %s%s", visit->reply.reason, opening,
	                                   steps_text(visit->arena, visit->answer->steps, "; "));
}

static void explain_yes(struct visit *visit)
{
	if (visit->answer->steps)
		explain_steps(visit, "after a yes it runs in steps");
	else
		add_to_reason(visit,
		              arena_printf(visit->arena, "after a yes: %s",
		                           profile_text(visit->arena, &visit->answer->profile)));
	const char *lifetime = chat_lifetime_text(visit->checker, visit->answer,
	                                          visit->request.call.in_background);
	if (lifetime)
		add_to_reason(visit, lifetime);
	if (visit->answer->row != ROW_RETRY)
		return;
	const char *saving = retry_saving_command(visit->arena, visit->checker, &visit->retry);
	if (retry_lasts(visit->checker, &visit->retry))
		add_to_reason(visit, "the yes also holds for the later commands of this chat");
	if (saving)
		add_to_reason(visit,
		              arena_printf(visit->arena, "to make it permanent: %s", saving));
}

static bool is_wider_than_policy(const struct profile *profile, const struct policy *policy)
{
	return profile->filesystem == PROFILE_NONE || profile->grants.count ||
	       profile->network > policy->sandbox.network.mode;
}

/* Some hosts run a command whose question they can't put. */
static void refuse_unaskable(struct visit *visit)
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
	add_to_reason(visit, arena_printf(visit->arena, "this needs a person's yes, but %s", why));
}

/* The command reached a gate unwrapped, so it would start with no walls at all. */
static void answer_unwrapped(struct visit *visit)
{
	if (visit->answer->decision == DECISION_ALLOW ||
	    visit->answer->profile.filesystem == PROFILE_NONE)
		return;
	visit->reply.decision = "deny";
	add_to_reason(visit, "it was not wrapped, and would run outside the sandbox");
}

static const char *state_problem(const struct visit *visit, int error)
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
	const char *why = state_problem(visit, error);

	/* A gate would judge the line as a command of its own. */
	visit->reply.command = is_trial(&visit->request) || visit->ticket.kind != TICKET_START ||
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
	if (!error && is_trial(&visit->request))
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

static const char *form_reply(struct visit *visit)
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
		refuse_unaskable(visit);
	if (text_equal(visit->reply.decision, "deny"))
		return NULL;
	if (visit->request.event->is_gate) {
		answer_unwrapped(visit);
		return NULL;
	}
	if (decision == DECISION_ASK)
		explain_yes(visit);
	else if (visit->answer->steps)
		explain_steps(visit, "it runs in steps");
	const char *advice = advice_for_question(visit->arena, visit->checker, visit->answer);
	if (advice)
		add_to_reason(visit, advice);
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
	if (error)
		visit->hook->warning =
			arena_printf(arena, "%s: %s", audit_path(arena, checker), strerror(error));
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
		problem = state_problem(visit, visit->project_error);
	if (!problem)
		problem = form_reply(visit);
	/* The wrapper does this too, but a command that asks or is denied may never get there. */
	if (!problem && visit->checker->options.chat && !is_trial(&visit->request) &&
	    !text_equal(visit->reply.decision, "allow") && chat_enter(visit->arena, visit->checker))
		add_to_reason(visit, CHAT_TIGHTENED);
	if (!problem && !is_trial(&visit->request))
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
		refuse_unaskable(visit);
	if (text_equal(visit->reply.decision, "ask"))
		explain_yes(visit);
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
		problem = open_call(visit);
	if (!problem && visit->project_error)
		problem = state_problem(visit, visit->project_error);
	const char *refusal =
		problem ? NULL : file_tool_refusal(visit->arena, visit->checker, tool, request);
	if (refusal)
		visit->reply = (struct host_reply){
			.decision = "deny",
			.reason = arena_printf(visit->arena, "cmdcheck: %s",
		                               text_visible(visit->arena, refusal))};
	return problem;
}

const char *hook_answer(struct arena *arena, struct hook *hook, const char *text, size_t length)
{
	struct visit visit = {.arena = arena, .hook = hook, .started = audit_clock()};
	const char *problem = host_read_request(arena, hook->host, text, length, &visit.request);

	if (problem)
		return text_visible(arena, problem);
	if (visit.request.ends_chat && visit.request.chat && *visit.request.chat)
		end_chat(&visit);
	const struct file_tool *tool = hook->file_tools ? file_tool_find(&visit.request) : NULL;
	if (tool)
		problem = guard_file_tool(&visit, tool);
	else if (visit.request.call.command && !(problem = open_call(&visit)))
		problem = answer_call(&visit);
	if (problem || !visit.reply.decision || visit.abstains)
		return problem;

	const json_t *reply =
		json_hold(arena, visit.request.call.host->reply(&visit.request, &visit.reply));
	buffer_printf(&hook->reply, "%s\n", settings_dump(arena, reply, JSON_COMPACT));
	return NULL;
}
