/* cmdcheck run: decide, ask if need be, run under the profile, and offer one retry with more. */
#include "cmdcheck/cli/run.h"

#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/terminal.h"
#include "cmdcheck/library/cmdcheck.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/shell_state.h"
#include "policy/rules/domain.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
	"Usage: cmdcheck run [OPTIONS] -c 'COMMAND' | -f FILE\n"
	"\n"
	"Decides, asks at the terminal when it must, and runs the command under the answer's profile.\n"
	"Exit status: the command's; 1 if it asked and got no yes; 2 if denied; 124 after the\n"
	"time-out; 125 if it couldn't be started.\n"
	"\n"
	"  --timeout SECONDS end the command after this long\n"
	"  --session NAME    start in the folder, and with the variables, that the session's last\n"
	"                    command left\n"
	"  --server          the command keeps running: the ports that it names are published\n"
	"  --publish PORT    open this port of the command's on 127.0.0.1\n"
	"\n"
	"Examples:\n"
	"  cmdcheck run --chat 42 --timeout 600 -c 'npm test'\n"
	"  cmdcheck run --server -c 'python3 -m http.server 8000'\n";

struct entry {
	const char *id;
	bool warned;
};

/* A log that can't be written doesn't stop the command, but it is said. */
static void check_log(const struct run *run, struct entry *entry, int error)
{
	if (error && !entry->warned)
		fprintf(stderr, "cmdcheck: %s: %s\n",
		        text_visible(run->arena, audit_path(run->arena, run->checker)),
		        strerror(error));
	entry->warned |= error != 0;
}

static struct entry log_decision(const struct run *run, const struct answer *answer,
                                 uint64_t microseconds)
{
	struct entry entry = {audit_new_id(run->arena), false};

	if (entry.id)
		check_log(run, &entry,
		          audit_decision(run->arena, run->checker, entry.id, "run", answer,
		                         microseconds));
	return entry;
}

static void log_outcome(const struct run *run, struct entry *entry, struct audit_result result)
{
	if (entry->id)
		check_log(run, entry, audit_outcome(run->arena, run->checker, entry->id, &result));
}

static struct session_result start(const struct run *run, const struct answer *answer,
                                   struct launch_options options, struct entry *entry,
                                   const char *chosen)
{
	const struct session_result result = session_run(
		run->arena, &(struct session_command){
				    .checker = run->checker,
				    .answer = answer,
				    .audit_id = entry->id,
				    .chosen = chosen,
				    .options = options,
				    .ask_website = run->terminal >= 0 ? card_for_website : NULL,
				    .ask_data = run});

	check_log(run, entry, result.log_error);
	if (result.interrupted)
		process_pass_interrupt();
	return result;
}

static int offer_retry(const struct run *run, const struct answer *answer,
                       struct launch_options options, struct session_result failed)
{
	const struct answer *wider = grants_widen(run->arena, run->checker, answer,
	                                          &failed.retry.more, failed.retry.why);
	struct entry entry = log_decision(run, wider, 0);
	struct answer shown = *wider;
	shown.row = answer->row;
	const char *chosen = card_for_retry(run, &shown, &failed.retry);
	if (chosen) {
		retry_accept(run->arena, run->checker, &failed.retry);
		return start(run, wider, options, &entry, chosen).audit.status;
	}
	log_outcome(run, &entry, (struct audit_result){.outcome = OUTCOME_DECLINED});
	return failed.audit.status;
}

static int refuse(const struct run *run, const struct answer *answer)
{
	struct buffer text = {.arena = run->arena};

	answer_add_text(&text, answer, diagnostic_wants_colour(STDERR_FILENO));
	fprintf(stderr, "%scmdcheck: not run: %s\n", buffer_text(&text),
	        answer->decision == DECISION_DENY
	                ? "it is denied"
	                : "it needs a yes, and there is no terminal to ask on");
	return answer->decision == DECISION_DENY ? CMDCHECK_DENY : CMDCHECK_ASK;
}

static unsigned seconds_of(const char *text)
{
	char *end;
	const long seconds = text ? strtol(text, &end, 10) : 0;

	if (text && (*end || seconds <= 0 || seconds >= INT_MAX))
		cli_fail(EXIT_USAGE, "--timeout takes a whole number of seconds above 0, not '%s'",
		         text);
	return (unsigned)seconds;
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

struct request {
	struct buffer command;
	const char *folder; /* NULL: the checker's */
	struct launch_options launch;
	bool server;
	string_list ports;
};

static struct launch_options with_ports(const struct run *run, struct request request,
                                        const struct answer *answer)
{
	request.launch.is_server = request.server;
	if (request.server && request.ports.count == 0 &&
	    run->checker->policy->sandbox.network.allow_local_binding)
		add_named_ports(run->arena, answer->proof, &request.ports);
	for (size_t i = 0; i < request.ports.count && answer->proof->verdict == VERDICT_UNPROVEN;
	     i++)
		VECTOR_PUSH(run->arena, request.launch.polrun_flags,
		            arena_printf(run->arena, "--publish=%s", request.ports.items[i]));
	return request.launch;
}

/* `began` is when the check did. Returns the exit status, or -1 if the sandbox turned out to be
 * gone. */
static int decide_and_run(const struct run *run, struct request *request, uint64_t began)
{
	const struct answer *answer = checker_answer(
		run->arena, run->checker,
		&(struct question){buffer_text(&request->command), request->command.length,
	                           request->folder, .for_card = true});
	struct entry entry = log_decision(run, answer, audit_clock() - began);
	const char *chosen = NULL;

	if (answer->decision == DECISION_DENY)
		return refuse(run, answer);
	if (answer->decision == DECISION_ASK &&
	    (run->terminal < 0 || !(chosen = card_for_command(run, answer)))) {
		log_outcome(run, &entry,
		            (struct audit_result){.outcome = run->terminal < 0 ? OUTCOME_NOT_STARTED
		                                                               : OUTCOME_DECLINED});
		return run->terminal < 0 ? refuse(run, answer) : CMDCHECK_ASK;
	}
	const struct launch_options launch = with_ports(run, *request, answer);
	const struct session_result result = start(run, answer, launch, &entry, chosen);
	if (result.sandbox_is_gone)
		return -1;
	if (!result.retry.why || run->terminal < 0)
		return result.audit.status;
	return offer_retry(run, answer, launch, result);
}

/* The variables become part of the command, so that the prover, the rules and the card all see
 * them. */
static void resume_session(const struct run *run, const char *name, struct request *request)
{
	struct buffer command = {.arena = run->arena};
	struct shell_state state;
	const int error = shell_state_load(run->arena, run->checker, name, &state);

	if (error ||
	    !shell_state_ask(&request->launch, run->arena, run->checker->options.shell, true))
		cli_fail(EXIT_NOT_STARTED, "can't use the session %s: %s", name,
		         strerror(error ? error : errno));
	if (state.folder && access(state.folder, X_OK) != 0) {
		const char *gone = state.folder;
		state.folder = run->checker->cwd;
		shell_state_save(run->arena, run->checker, name, &state);
		cli_fail(EXIT_NOT_STARTED,
		         "the session's folder %s is gone; its next command starts in %s", gone,
		         state.folder);
	}
	request->folder = state.folder;
	buffer_add_text(&command, shell_state_exports(run->arena, &state));
	buffer_add(&command, request->command.bytes, request->command.length);
	request->command = command;
}

static void save_session(const struct run *run, const char *name)
{
	const struct shell_state state = shell_state_reported(run->arena);
	const int error =
		state.folder ? shell_state_save(run->arena, run->checker, name, &state) : 0;

	if (state.is_lost)
		fputs("cmdcheck: the shell didn't report its folder and variables, as after `exec` or a trap on EXIT, so the session keeps the old ones\n",
		      stderr);
	if (error)
		fprintf(stderr, "cmdcheck: the session wasn't saved: %s\n", strerror(error));
}

int cli_run_main(struct arena *arena, int argc, char **argv)
{
	const char *timeout = NULL, *session = NULL;
	struct request request = {0};
	const struct cli_flag flags[] = {{"timeout", .value = &timeout},
	                                 {"session", .value = &session},
	                                 {"server", .given = &request.server},
	                                 {"publish", .values = &request.ports}};
	struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){help, CLI_COMMAND | CLI_CHECKER, flags, COUNT_OF(flags), 0});

	request.launch.timeout_seconds = seconds_of(timeout);
	request.command = cli_command_text(arena, &options);
	options.checker.launches = true;
	const uint64_t began = audit_clock();
	const struct run run = {arena, cli_open_checker(arena, &options), terminal_find()};
	if (session)
		resume_session(&run, session, &request);
	int status = decide_and_run(&run, &request, began);
	if (status < 0)
		status = decide_and_run(&run, &request, audit_clock());
	if (session)
		save_session(&run, session);
	return status < 0 ? EXIT_NOT_STARTED : status;
}
