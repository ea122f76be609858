/* cmdcheck run: decide, ask if need be, run under the profile, and offer one retry with more. */
#include "cmdcheck/cli/ask_fd.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/run_result.h"
#include "cmdcheck/cli/run_session.h"
#include "cmdcheck/cli/terminal.h"
#include "cmdcheck/library/cmdcheck.h"
#include "policy/rules/domain.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_DECISIONS = 5 };

static const char help[] =
	"Usage: cmdcheck run [OPTIONS] -c 'COMMAND' | -f FILE\n"
	"\n"
	"Decides, asks when it must, and runs the command under the answer's profile.\n"
	"Exit status: the command's; 1 if it asked and got no yes; 2 if denied; 124 after the\n"
	"time-out; 125 if it couldn't be started.\n"
	"\n"
	"  --timeout SECONDS end the command after this long\n"
	"  --session NAME    start in the folder, and with the variables, that the session's last\n"
	"                    command left\n"
	"  --server          the command keeps running: the ports that it names are published\n"
	"  --publish PORT    open this port of the command's on 127.0.0.1\n"
	"  --explanation TEXT\n"
	"                    the agent's own reason for the command, to show on its cards\n"
	"  --ask-fd N|OUT,IN ask on this socket, or these pipes, in JSON lines, and not at the\n"
	"                    terminal; the last line is the result\n"
	"  --ask-timeout SECONDS\n"
	"                    with --ask-fd: a question that waits this long gets a no\n"
	"\n"
	"Examples:\n"
	"  cmdcheck run --chat 42 --timeout 600 -c 'npm test'\n"
	"  cmdcheck run --server -c 'python3 -m http.server 8000'\n"
	"  cmdcheck run --chat 42 --ask-fd 3 --explanation 'Run the tests' -c 'npm test'\n";

struct run {
	struct arena *arena;
	struct checker_options options;
	struct asker asker; /* has the checker */
	struct buffer command;
	const char *folder; /* NULL: the checker's */
	struct launch_options launch;
	string_list ports;
	bool log_warned;
	struct run_result result;
};

/* A log that can't be written doesn't stop the command, but it is said. */
static void check_log(struct run *run, int error)
{
	if (error && !run->log_warned)
		fprintf(stderr, "cmdcheck: %s: %s\n",
		        text_visible(run->arena, audit_path(run->arena, run->asker.checker)),
		        strerror(error));
	run->log_warned |= error != 0;
}

/* Returns the record's id, or NULL. */
static const char *log_decision(struct run *run, const struct answer *answer, uint64_t microseconds)
{
	const char *id = audit_new_id(run->arena);

	if (id)
		check_log(run, audit_decision(run->arena, run->asker.checker, id, "run", answer,
		                              microseconds));
	return id;
}

static void log_unstarted(struct run *run, const char *id, enum audit_outcome outcome)
{
	if (id)
		check_log(run, audit_outcome(run->arena, run->asker.checker, id,
		                             &(struct audit_result){.outcome = outcome}));
}

static void end_unstarted(struct run *run, enum audit_outcome outcome, int status)
{
	run->result.session =
		(struct session_result){.audit = {.outcome = outcome, .status = status}};
}

static bool ask_about_website(const void *data, const char *website, int lifeline)
{
	const struct run *run = data;

	return card_for_website(&run->asker, run->result.answer, website, lifeline).name != NULL;
}

/* 8000, --port=8000, localhost:8000 and PORT=8000, above the ports that only root may open. */
static void add_port_in(struct arena *arena, const char *word, string_list *ports)
{
	const char *digits = word + strlen(word);

	while (digits > word && digits[-1] != '=' && digits[-1] != ':')
		digits--;
	if (port_from_text(digits, strlen(digits)) >= 1024 &&
	    !text_is_one_of(digits, ports->items, ports->count))
		VECTOR_PUSH(arena, *ports, digits);
}

static void add_named_ports(struct arena *arena, const struct proof *proof, string_list *ports)
{
	VECTOR_EACH(each, proof->invocations) {
		VECTOR_EACH(variable, (*each)->assigned)
			add_port_in(arena, *variable, ports);
		VECTOR_EACH(argument, (*each)->arguments)
			if (argument->text)
				add_port_in(arena, argument->text, ports);
	}
}

static struct launch_options with_ports(const struct run *run, const struct answer *answer)
{
	struct launch_options launch = run->launch;
	string_list ports = run->ports;

	if (launch.is_server && ports.count == 0 &&
	    run->asker.checker->policy->sandbox.network.allow_local_binding)
		add_named_ports(run->arena, answer->proof, &ports);
	for (size_t i = 0; i < ports.count && answer->proof->verdict == VERDICT_UNPROVEN; i++)
		VECTOR_PUSH(run->arena, launch.polrun_flags,
		            arena_printf(run->arena, "--publish=%s", ports.items[i]));
	return launch;
}

/* Starts the result's answer. */
static void start(struct run *run, struct card_reply reply)
{
	struct run_result *result = &run->result;

	result->session = session_run(
		run->arena, &(struct session_command){.checker = run->asker.checker,
	                                              .answer = result->answer,
	                                              .audit_id = result->audit_id,
	                                              .chosen = reply.record,
	                                              .options = with_ports(run, result->answer),
	                                              .ask_website = asker_is_there(&run->asker)
	                                                                     ? ask_about_website
	                                                                     : NULL,
	                                              .ask_data = run});
	check_log(run, result->session.log_error);
}

/* A card may stay open for hours, and a yes holds only under the policy that asked. */
static bool policy_has_changed(const struct run *run)
{
	struct buffer messages = {.arena = run->arena};
	const struct checker *now = checker_open(run->arena, &run->options, &messages);

	return !now || !text_equal(now->policy_hash, run->asker.checker->policy_hash);
}

static void offer_retry(struct run *run)
{
	struct run_result *result = &run->result;
	const struct retry retry = result->session.retry;
	const struct answer *wider = grants_widen(run->arena, run->asker.checker, result->answer,
	                                          &retry.more, retry.why);

	if (!wider)
		return;
	const char *id = log_decision(run, wider, 0);
	struct answer shown = *wider;
	shown.row = result->answer->row;
	const struct card_reply reply = card_for_retry(&run->asker, &shown, &retry);
	result->reply = reply.name ? reply.name : "no";
	if (!reply.name) {
		log_unstarted(run, id, OUTCOME_DECLINED);
	} else if (policy_has_changed(run)) {
		fputs("cmdcheck: not retried: the policy changed while the question was open\n",
		      stderr);
		log_unstarted(run, id, OUTCOME_NOT_STARTED);
	} else {
		retry_prepare(&retry);
		result->answer = wider;
		result->audit_id = id;
		result->retried = true;
		start(run, reply);
	}
}

static void refuse(struct run *run)
{
	const struct answer *answer = run->result.answer;
	const bool denied = answer->decision == DECISION_DENY;
	struct buffer text = {.arena = run->arena};

	answer_add_text(&text, answer, diagnostic_wants_colour(STDERR_FILENO));
	fprintf(stderr, "%scmdcheck: not run: %s\n", buffer_text(&text),
	        denied ? "it is denied" : "it needs a yes, and there is no terminal to ask on");
	if (!denied)
		log_unstarted(run, run->result.audit_id, OUTCOME_NOT_STARTED);
	end_unstarted(run, OUTCOME_NOT_STARTED, denied ? CMDCHECK_DENY : CMDCHECK_ASK);
}

static bool open_checker(struct run *run)
{
	struct buffer messages = {.arena = run->arena};

	run->asker.checker = checker_open(run->arena, &run->options, &messages);
	fputs(buffer_text(&messages), stderr);
	if (!run->asker.checker)
		run->result = (struct run_result){
			.session.audit = {.outcome = OUTCOME_NOT_STARTED, .status = EXIT_BAD_INPUT},
			.problem = buffer_text(&messages)};
	return run->asker.checker != NULL;
}

/* `began` is when the check did. Returns false if the command has to be decided again. */
static bool decide_and_run(struct run *run, uint64_t began)
{
	struct run_result *result = &run->result;
	struct card_reply reply = {0};
	const struct answer *answer =
		checker_answer(run->arena, run->asker.checker,
	                       &(struct question){buffer_text(&run->command), run->command.length,
	                                          run->folder, .for_card = true});
	const bool asks = answer->decision == DECISION_ASK;

	*result = (struct run_result){.answer = answer,
	                              .audit_id = log_decision(run, answer, audit_clock() - began)};
	if (answer->decision == DECISION_DENY || (asks && !asker_is_there(&run->asker))) {
		refuse(run);
		return true;
	}
	if (asks) {
		reply = card_for_command(&run->asker, answer);
		result->reply = reply.name ? reply.name : "no";
	}
	if (asks && !reply.name) {
		log_unstarted(run, result->audit_id, OUTCOME_DECLINED);
		end_unstarted(run, OUTCOME_DECLINED, CMDCHECK_ASK);
		return true;
	}
	if (asks && policy_has_changed(run)) {
		fputs("cmdcheck: the policy changed while the question was open, so it decides again\n",
		      stderr);
		log_unstarted(run, result->audit_id, OUTCOME_NOT_STARTED);
		end_unstarted(run, OUTCOME_NOT_STARTED, EXIT_NOT_STARTED);
		return !open_checker(run);
	}
	start(run, reply);
	if (result->session.sandbox_is_gone)
		return false;
	if (result->session.retry.why && !result->session.interrupted &&
	    asker_is_there(&run->asker))
		offer_retry(run);
	return true;
}

static bool resume(struct run *run, const char *session)
{
	struct checker *checker = ARENA_NEW(run->arena, struct checker);

	*checker = *run->asker.checker;
	run->result.problem =
		run_session_resume(checker, session, &run->command, &run->folder, &run->launch);
	run->options.carried = checker->options.carried;
	run->asker.checker = checker;
	if (!run->result.problem)
		return true;
	fprintf(stderr, "cmdcheck: %s\n", text_visible(run->arena, run->result.problem));
	end_unstarted(run, OUTCOME_NOT_STARTED, EXIT_NOT_STARTED);
	return false;
}

static void carry_out(struct run *run, const char *session)
{
	uint64_t began = audit_clock();

	if (!open_checker(run) || (session && !resume(run, session)))
		return;
	for (int decisions = 1; !decide_and_run(run, began); decisions++) {
		if (decisions == MOST_DECISIONS) {
			end_unstarted(run, OUTCOME_NOT_STARTED, EXIT_NOT_STARTED);
			break;
		}
		began = audit_clock();
	}
	if (session && run->result.answer)
		run->result.folder = run_session_save(run->arena, run->result.answer, session);
}

static unsigned seconds_of(const char *flag, const char *text)
{
	char *end;
	const long seconds = text ? strtol(text, &end, 10) : 0;

	if (text && (*end || seconds <= 0 || seconds >= INT_MAX))
		cli_fail(EXIT_USAGE, "%s takes a whole number of seconds above 0, not '%s'", flag,
		         text);
	return (unsigned)seconds;
}

int cli_run_main(struct arena *arena, int argc, char **argv)
{
	const char *timeout = NULL, *session = NULL, *ask_fd = NULL, *ask_timeout = NULL;
	struct run run = {arena, .asker = {arena, .terminal = -1}};
	const struct cli_flag flags[] = {{"timeout", .value = &timeout},
	                                 {"session", .value = &session},
	                                 {"server", .given = &run.launch.is_server},
	                                 {"publish", .values = &run.ports},
	                                 {"explanation", .value = &run.asker.explanation},
	                                 {"ask-fd", .value = &ask_fd},
	                                 {"ask-timeout", .value = &ask_timeout}};
	const struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){help, CLI_COMMAND | CLI_CHECKER, flags, COUNT_OF(flags), 0});

	if (ask_timeout && !ask_fd)
		cli_fail(EXIT_USAGE, "--ask-timeout needs --ask-fd");
	run.launch.timeout_seconds = seconds_of("--timeout", timeout);
	run.command = cli_command_text(arena, &options);
	run.options = options.checker;
	run.options.launches = true;
	if (ask_fd)
		run.asker.host =
			ask_fd_open(arena, ask_fd, seconds_of("--ask-timeout", ask_timeout));
	else
		run.asker.terminal = terminal_find();
	carry_out(&run, session);
	if (run.asker.host)
		ask_fd_finish(run.asker.host, run_result_line(arena, &run.result));
	if (run.result.session.interrupted)
		process_pass_interrupt();
	return run.result.session.audit.status;
}
