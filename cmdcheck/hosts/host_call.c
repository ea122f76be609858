#include "cmdcheck/hosts/host_call.h"

#include "cmdcheck/session/retry.h"

/* A chat that was started in HOME has no workspace, which is no error. */
static bool has_no_workspace(struct arena *arena, const char *project)
{
	struct path_roots roots;

	return !path_roots_find(arena, NULL, project, &roots) && !roots.workspace;
}

const char *host_call_open(struct arena *arena, const struct host_call *call,
                           const struct checker **checker)
{
	struct checker_options options = {
		.workspace = call->project, .cwd = call->project, .launches = true};
	struct buffer messages = {.arena = arena};

	for (size_t i = 0; i < call->settings.count; i += 2) {
		const char *problem = checker_option_set(arena, &options, call->settings.items[i],
		                                         call->settings.items[i + 1]);
		if (problem)
			return text_visible(arena, problem);
	}
	*checker = checker_open(arena, &options, &messages);
	if (!*checker && has_no_workspace(arena, call->project)) {
		options.workspace = NULL;
		messages.length = 0;
		*checker = checker_open(arena, &options, &messages);
	}
	if (*checker)
		return NULL;
	while (messages.length && messages.bytes[messages.length - 1] == '\n')
		messages.length--;
	return arena_strndup(arena, buffer_text(&messages), messages.length);
}

static bool starts(const struct answer *answer)
{
	return answer->decision == DECISION_ALLOW || answer->decision == DECISION_SANDBOX;
}

/* An alias such as ls=eza is followed where that costs no question. Elsewhere ls is ls. */
static const struct answer *answer_in_shell(struct arena *arena, const struct checker *checker,
                                            const struct question *question,
                                            struct outer_shell *shell)
{
	const struct answer *answer = checker_answer(arena, checker, question);

	if (starts(answer) || !answer->proof->uses_outer_shell)
		return answer;
	shell->prefers_programs = true;
	const struct answer *plain = checker_answer(arena, checker, question);
	shell->prefers_programs = starts(plain);
	return starts(plain) ? plain : answer;
}

static bool starts_and_may_write(const struct answer *answer)
{
	return starts(answer) && answer->proof->verdict != VERDICT_READ_ONLY &&
	       answer->profile.filesystem != PROFILE_READ_ONLY;
}

const char *host_call_answer(struct arena *arena, const struct checker *checker,
                             const struct host_call *call, const struct answer **answer)
{
	const struct host *host = call->host;
	struct host_limits limits = {.name = host->title,
	                             .plan = call->plan,
	                             .asks_about_edits = call->asks_about_edits,
	                             .shell.names = call->shell_names};
	const struct question question = {.command = call->command,
	                                  .length = strlen(call->command),
	                                  .cwd = call->cwd,
	                                  .host = &limits,
	                                  .was_searched = call->was_searched};
	const char *problem =
		host->add_rules ? host->add_rules(arena, call, checker, &limits) : NULL;

	if (problem)
		return arena_printf(arena, "the rules of %s can't be kept: %s", host->title,
		                    text_visible(arena, problem));
	*answer = answer_in_shell(arena, checker, &question, &limits.shell);
	if (call->read_only && starts_and_may_write(*answer)) {
		VECTOR_PUSH(arena, limits.ask,
		            (struct permission_rule){.tool = TOOL_BASH,
		                                     .written = "sandbox: read-only",
		                                     .command = "*",
		                                     .origin.file = host->title});
		*answer = checker_answer(arena, checker, &question);
	}
	const struct retry retry = retry_decode(arena, call->retry ? call->retry : "");
	const struct answer *wider =
		retry.why ? grants_widen(arena, checker, *answer, &retry.more, retry.why) : NULL;
	*answer = wider ? wider : *answer;
	return NULL;
}
