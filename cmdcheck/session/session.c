#include "cmdcheck/session/session.h"

#include "analyzer/decision/installs/skipped.h"
#include "cmdcheck/session/chat.h"
#include "cmdcheck/session/git/git.h"
#include "cmdcheck/session/output.h"
#include "cmdcheck/session/steps.h"
#include "cmdcheck/session/undo/undo.h"
#include "policy/layers/json_hold.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

/* One start of the command. */
struct attempt {
	bool sandboxed, started;
	struct process_end end;
	const json_t *report; /* NULL after a plain success */
	struct buffer output;
	const char *log; /* where processes that go on now write; or NULL */
};

/* A proven command can't meet a wall, except for the masks that it is meant to pass over. */
static bool may_meet_walls(const struct answer *answer)
{
	return answer->proof->verdict == VERDICT_UNPROVEN && answer->row != ROW_MASKED;
}

static const char *text_in(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static bool report_says(const json_t *report, const char *outcome)
{
	return text_equal(text_in(report, "outcome"), outcome);
}

static bool goes_on(const json_t *report)
{
	return text_equal(text_in(report, "background"), "running");
}

static void do_nothing(int number)
{
	(void)number;
}

static struct attempt attempt_run(struct arena *arena, const struct session_command *command)
{
	const struct answer *answer = command->answer;
	struct attempt attempt = {.sandboxed = launch_is_sandboxed(arena, command->checker, answer),
	                          .end.status = EXIT_NOT_STARTED,
	                          .output.arena = arena};
	struct launch_options options = command->options;
	process_watches watches = {0};
	struct channels *channels = NULL;
	struct output *output = NULL;
	struct process process;
	/* Without an &, a proven command leaves nothing running. */
	const bool tells_more = may_meet_walls(answer) || strchr(answer->command, '&');
	const char *problem = NULL;

	/* No spare room, so that a push copies the caller's list. */
	options.polrun_flags.capacity = options.polrun_flags.count;
	if (attempt.sandboxed &&
	    !(channels = channels_open(arena, command->checker, answer, command->ask_website,
	                               command->ask_data, &options.polrun_flags, &watches)))
		problem = arena_printf(arena, "can't start the command: %s", strerror(errno));
	struct git_session *git = channels ? git_session_begin(arena, command->checker, answer,
	                                                       &options.polrun_flags, &watches)
	                                   : NULL;
	if (!problem)
		problem = launch_prepare(arena, command->checker, answer, &options, &process);
	if (problem) {
		fprintf(stderr, "cmdcheck: %s\n", problem);
	} else {
		if (attempt.sandboxed && tells_more)
			output = output_capture(arena, &process, &watches);
		attempt.end = process_run(&process, &watches);
	}
	const struct buffer report = channels ? channels_close(channels) : (struct buffer){0};
	if (report.length && (attempt.end.status || tells_more))
		attempt.report = json_hold(arena, json_loadb(report.bytes, report.length, 0, NULL));
	if (output)
		attempt.output = output_finish(
			output, goes_on(attempt.report) ? command->checker->roots.chat_temp : NULL,
			&attempt.log);
	attempt.started = !problem && !report_says(attempt.report, "failed");
	attempt.end.timed_out |= report_says(attempt.report, "timeout");
	if (git &&
	    !git_session_end(git, goes_on(attempt.report), &attempt.output, &attempt.end.status))
		attempt.report = NULL;
	return attempt;
}

/* A server's port is refused when it binds, which may be the only sign of it in a quiet command. */
static void explain_background(struct arena *arena, const struct attempt *attempt)
{
	const char *ended = text_in(attempt->report, "backgroundMessage");
	const json_t *refusals = json_object_get(attempt->report, "refusals");

	for (size_t i = 0; i < json_array_size(refusals); i++)
		if (text_equal(text_in(json_array_get(refusals, i), "reason"), "publish"))
			fprintf(stderr, "cmdcheck: %s\n",
			        text_visible(arena,
			                     text_in(json_array_get(refusals, i), "message")));
	if (*ended)
		fprintf(stderr, "cmdcheck: %s\n", text_visible(arena, ended));
	if (attempt->log)
		fprintf(stderr,
		        "cmdcheck: a background process keeps running, and its further output goes to %s\n",
		        attempt->log);
}

static struct attempt attempt_after_fetch(struct arena *arena,
                                          const struct session_command *command)
{
	struct session_command fetch = {
		command->checker, git_session_fetch_first(arena, command->answer),
		.options.timeout_seconds = command->options.timeout_seconds};

	if (fetch.answer) {
		const struct attempt fetched = attempt_run(arena, &fetch);
		if (fetched.end.interrupted || fetched.end.timed_out)
			return fetched;
		if (!git_session_may_pull(arena, command->checker, command->answer))
			return (struct attempt){.end.status = EXIT_NOT_STARTED};
	}
	return attempt_run(arena, command);
}

/* Names the walls that the command met, and returns them. */
static grant_list explain_end(struct arena *arena, const struct session_command *command,
                              const struct attempt *attempt, struct retry *retry)
{
	const struct checker *checker = command->checker;
	const struct answer *answer = command->answer;
	grant_list refused = {0};

	if (attempt->end.timed_out)
		fputs(SESSION_TIMED_OUT, stderr);
	if (!report_says(attempt->report, "exited") || !may_meet_walls(answer))
		return refused;
	const obstacle_list obstacles =
		obstacles_find(arena, &(struct evidence){checker, answer, attempt->report,
	                                                 attempt->output, attempt->end.status});
	if (!obstacles.count)
		return refused;
	*retry = retry_choose(arena, checker, answer, &obstacles);
	retry->more.step = command->step;
	const char *resent = (command->line ? command->line : command)->answer->command;
	const bool noted = retry->why && command->will_be_resent &&
	                   retry_leave_note(arena, checker, resent, retry) == 0;
	fprintf(stderr, "cmdcheck: %s%s\n", obstacles_text(arena, &obstacles),
	        noted ? ". If the command needs this, send exactly the same command again, and the user will be asked."
	              : "");
	VECTOR_EACH(obstacle, obstacles)
		if (obstacle->grant.value)
			grant_add(arena, &refused, obstacle->grant);
	return refused;
}

static struct session_result run_whole(struct arena *arena, const struct session_command *command)
{
	const uint64_t began = audit_clock();

	if (command->checker->options.chat && chat_enter(arena, command->checker))
		fputs("cmdcheck: the policy has become stricter, so this chat's running commands were ended\n",
		      stderr);
	struct attempt attempt = attempt_after_fetch(arena, command);
	struct session_result result = {0};

	/* The sandbox is nearly always there, so it is probed only after it has failed to start. */
	if (report_says(attempt.report, "failed") && !checker_probe_sandbox(command->checker)) {
		result.sandbox_is_gone = command->answer->decision != DECISION_ALLOW;
		if (!result.sandbox_is_gone) {
			fputs("cmdcheck: the command is proven, so it runs without the sandbox\n",
			      stderr);
			attempt = attempt_run(arena, command);
		}
	}
	explain_background(arena, &attempt);
	const char *blind_spot = attempt.sandboxed
	                                 ? chat_blind_spot(arena, command->checker, command->answer)
	                                 : NULL;
	if (blind_spot)
		fprintf(stderr, "cmdcheck: %s\n", blind_spot);
	if (attempt.started)
		git_session_tell_left_out(arena, command->answer);
	const grant_list refused = explain_end(arena, command, &attempt, &result.retry);
	const char *skipped =
		attempt.started && !attempt.end.status
			? install_skipped_scripts(arena, command->checker, command->answer)
			: NULL;
	if (skipped)
		fprintf(stderr, "cmdcheck: %s\n", skipped);
	result.interrupted = attempt.end.interrupted;
	result.output_length = attempt.output.length;
	result.left_process = goes_on(attempt.report);
	result.killed = attempt.end.killed || report_says(attempt.report, "signalled");
	result.audit =
		(struct audit_result){.outcome = !attempt.started        ? OUTCOME_NOT_STARTED
	                                         : attempt.end.timed_out ? OUTCOME_TIMED_OUT
	                                                                 : OUTCOME_RAN,
	                              .status = attempt.end.status,
	                              .sandboxed = attempt.sandboxed,
	                              .answer = command->chosen,
	                              .microseconds = audit_clock() - began,
	                              .refused = refused,
	                              .connections = audit_connections_in(arena, attempt.report)};
	return result;
}

/* A line gets one record for undo, however many steps it has. */
static struct session_result run_recorded(struct arena *arena, struct session_command command)
{
	struct undo_watch *watch = NULL;

	/* No spare room, so that a push copies the caller's list. */
	command.options.polrun_flags.capacity = command.options.polrun_flags.count;
	if (!command.line &&
	    !undo_before(arena, command.checker, command.answer, &command.options, &watch))
		return (struct session_result){
			.audit = {.outcome = OUTCOME_NOT_STARTED, .status = EXIT_NOT_STARTED}};
	const struct session_result result =
		(command.answer->steps ? steps_run : run_whole)(arena, &command);
	undo_after(watch);
	return result;
}

struct session_result session_run(struct arena *arena, const struct session_command *command)
{
	struct sigaction before;

	/*
	 * The outcome must be recorded even if the reader of our output is gone. A handler, unlike
	 * an ignored signal, doesn't pass to the command.
	 */
	if (sigaction(SIGPIPE, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
		sigaction(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing}, NULL);
	struct session_result result = run_recorded(arena, *command);
	if (command->audit_id)
		result.log_error =
			audit_outcome(arena, command->checker, command->audit_id, &result.audit);
	return result;
}
