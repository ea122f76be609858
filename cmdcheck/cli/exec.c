/*
 * cmdcheck exec: the wrapper that hosts are told to allow. It takes no flags, and drops its
 * environment before it reads anything but the ticket, unless that says the caller is the user's
 * own shell. It then decides afresh, as a host may have run other commands since the hook did.
 */
#include "analyzer/decision/child.h"
#include "base/file.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/hosts/host_call.h"
#include "cmdcheck/hosts/wrapper_form.h"
#include "cmdcheck/session/session.h"
#include "cmdcheck/session/shell_state.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

extern char **environ;

enum { INPUT_LIMIT = 16 << 20, LONG_OUTPUT = 32 << 10, LINGER_MS = 500 };

static const char help[] =
	"Usage: cmdcheck exec [STORE] KIND ID [[hex] COMMAND]\n"
	"Starts, once, a command that `cmdcheck hook` has left a ticket for. The hook writes this\n"
	"line; to run a command yourself, use `cmdcheck run`. Exits with 125 if it can't start.\n";

/* From a here-document. The command's own input is then empty, as the host's would be. */
static const char *read_command(struct arena *arena)
{
	struct buffer text = {.arena = arena};

	if (isatty(STDIN_FILENO) || file_read_descriptor(STDIN_FILENO, INPUT_LIMIT, &text) != 0 ||
	    !text.length || !freopen("/dev/null", "r", stdin))
		return NULL;
	return arena_strndup(arena, text.bytes, text.length - 1);
}

static struct ticket redeem(struct arena *arena, int argc, char **argv, const char **store)
{
	struct ticket ticket = {0};

	if (argc == 2)
		cli_parse(arena, argc, argv, &(struct cli_syntax){.help = help});
	const int first = argc > 1 && *argv[1] == '/' ? 2 : 1, rest = argc - first - 2;
	const char *home = host_path_variable("HOME");

	*store = first == 2 ? argv[1] : home && !rest ? wrapper_usual_store(arena, home) : NULL;
	if (*store && rest >= 0 && ticket_kind_find(argv[first], &ticket.kind) &&
	    ticket_id_is_valid(ticket.id = argv[first + 1]))
		ticket.call.command = rest == 0   ? read_command(arena)
		                      : rest == 1 ? argv[argc - 1]
		                      : rest == 2 && text_equal(argv[argc - 2], "hex")
		                              ? wrapper_from_hex(arena, argv[argc - 1])
		                              : NULL;
	if (!ticket.call.command)
		cli_fail(EXIT_USAGE, "exec takes only what the hook gives it");
	const int error = ticket_redeem(arena, *store, &ticket);
	if (error == ENOENT || (!error && !(ticket.call.host = host_find(ticket.host_name))))
		cli_fail(EXIT_NOT_STARTED, "no ticket for this command: send the command itself");
	if (error)
		cli_fail(
			EXIT_NOT_STARTED,
			"%s: %s; if this ran inside the host's own sandbox, ask to run it outside, "
			"or have the user run `cmdcheck doctor`",
			*store, strerror(error));
	return ticket;
}

static void take_environment(struct arena *arena, const struct ticket *ticket,
                             struct caller_shell *shell)
{
	const string_list given =
		ticket->known_shell
			? caller_shell_take_variables(arena, shell, child_own_environment(),
	                                              &ticket->environment)
			: ticket->environment;
	char **variables = ARENA_ARRAY(arena, char *, given.count + 1);

	for (size_t i = 0; i < given.count; i++)
		variables[i] = arena_strdup(arena, given.items[i]);
	environ = variables;
}

/* Wrapped, a command that the host would have carried out by itself needs the host's program. */
static void offer_helper(struct arena *arena, const struct host_call *call)
{
	const char *helper = call->host->helper, *path = getenv("PATH");
	const char *home = host_path_variable("HOME");
	glob_t found;

	if (!helper || !path || !home || !strstr(call->command, path_last_name(helper)) ||
	    glob(path_join(arena, host_folder(arena, call->host, home), helper), 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		path = arena_printf(arena, "%s:%s", path, path_parent(arena, found.gl_pathv[i]));
	globfree(&found);
	setenv("PATH", path, true);
}

static void take_listing(struct arena *arena, const struct ticket *ticket,
                         struct caller_shell *shell)
{
	struct buffer listing = {.arena = arena};

	if (file_read_descriptor(CALLER_SHELL_DESCRIPTOR, INPUT_LIMIT, &listing) != 0)
		cli_fail(EXIT_NOT_STARTED, "the shell's aliases and functions can't be read");
	close(CALLER_SHELL_DESCRIPTOR);
	caller_shell_take_listing(arena, shell, buffer_text(&listing),
	                          ticket->call.host->stand_ins);
}

/* Returns whether the shell is not as the hook took it to be. */
static bool meet_shell(struct arena *arena, struct ticket *ticket, struct session_command *command)
{
	struct caller_shell *shell = &command->options.caller;

	if (!ticket->known_shell)
		return false;
	if (!ticket->gets_listing) {
		const struct caller_shell earlier = caller_shell_recall(arena, command->checker);
		caller_shell_keep_names(arena, shell, &earlier);
	}
	ticket->call.shell_names = shell->names;
	if (text_equal(ticket->known_shell, caller_shell_digest(arena, shell)))
		return false;
	caller_shell_remember(arena, command->checker, shell);
	return true;
}

static bool is_current_folder(const char *path)
{
	struct stat named, current;

	return stat(path, &named) == 0 && stat(".", &current) == 0 &&
	       named.st_dev == current.st_dev && named.st_ino == current.st_ino;
}

/* Some hosts report another folder than their shell is in. The workspace stays the same. */
static const char *take_folder(struct arena *arena, struct ticket *ticket)
{
	char current[PATH_MAX];

	if (is_current_folder(ticket->call.cwd))
		return NULL;
	if (ticket->kind == TICKET_ASKED)
		return text_visible(arena,
		                    arena_printf(arena, "the question was about running it in %s",
		                                 ticket->call.cwd));
	if (!getcwd(current, sizeof current))
		return "the current folder is gone";
	ticket->call.cwd = arena_strdup(arena, current);
	return NULL;
}

/* The command chose the folder's name, so it is only ever a quoted word. -q keeps zsh from running
 * chpwd. */
static void leave_move_script(struct arena *arena, const char *path, const char *folder, int status)
{
	struct buffer script = {.arena = arena};
	const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (folder)
		buffer_printf(&script, "builtin cd ${ZSH_VERSION:+-q} -- %s 2>/dev/null || :\n",
		              text_shell_quoted(arena, folder));
	buffer_printf(&script, "return %d\n", status);
	if (descriptor < 0)
		return;
	if (file_write_all(descriptor, script.bytes, script.length) != 0)
		unlink(path);
	close(descriptor);
}

/* The log must name the decision that the command really ran under. */
static void record_anew(struct arena *arena, const struct ticket *ticket,
                        struct session_command *command)
{
	audit_outcome(arena, command->checker, ticket->id,
	              &(struct audit_result){.outcome = OUTCOME_NOT_STARTED});
	command->audit_id = audit_new_id(arena);
	if (command->audit_id)
		audit_decision(arena, command->checker, command->audit_id, ticket->host_name,
		               command->answer, 0);
}

static const char *judge_again(struct arena *arena, struct ticket *ticket,
                               struct session_command *command)
{
	const bool shell_is_new = meet_shell(arena, ticket, command);
	const char *problem = take_folder(arena, ticket);

	ticket->call.was_searched =
		!ticket->profile.masks.partial && !(shell_is_new && ticket->was_proven);
	if (!problem)
		problem =
			host_call_answer(arena, command->checker, &ticket->call, &command->answer);
	if (problem)
		return problem;
	const struct answer *answer = command->answer;
	const bool is_covered = ticket_covers(arena, ticket, answer);
	/* Had the hook known the shell, it would have started this too. */
	if (shell_is_new && answer->decision == DECISION_SANDBOX &&
	    (!is_covered || (ticket->was_proven && answer->proof->verdict == VERDICT_UNPROVEN)))
		record_anew(arena, ticket, command);
	else if (!is_covered)
		return arena_printf(arena, "the answer has changed, so send the command again: %s",
		                    answer_summary(arena, answer));
	return NULL;
}

static void tell_bypassed(struct arena *arena, const struct proof *proof)
{
	VECTOR_EACH(name, proof->bypassed)
		fprintf(stderr,
		        "cmdcheck: this ran the program %s, not the alias or function of that name\n",
		        text_visible(arena, *name));
}

static struct session_result run(struct arena *arena, struct ticket *ticket,
                                 struct session_command *command)
{
	const char *problem = judge_again(arena, ticket, command);
	struct session_result result = {
		.audit = {.outcome = OUTCOME_NOT_STARTED, .status = EXIT_NOT_STARTED}};

	if (problem) {
		fprintf(stderr, "cmdcheck: %s\n", problem);
		audit_outcome(arena, command->checker, ticket->id, &result.audit);
		return result;
	}
	for (const char *const *variable = ticket->call.host->environment; variable && *variable;
	     variable++)
		putenv(arena_strdup(arena, *variable));
	if (command->answer->row == ROW_RETRY) {
		const struct retry retry = retry_decode(arena, ticket->call.retry);
		retry_accept(arena, command->checker, &retry);
	}
	command->options.is_server = ticket->call.in_background;
	command->options.may_keep_running = !ticket->call.host->background_key;
	/* Where a question may never be put, none can open a wall. */
	command->will_be_resent = !(ticket->call.host->traits & HOST_MAY_SKIP_QUESTIONS);
	result = session_run(arena, command);
	tell_bypassed(arena, command->answer->proof);
	if (result.sandbox_is_gone)
		fputs("cmdcheck: no sandbox can start here now. Send the command again, and it will be decided without one\n",
		      stderr);
	return result;
}

int cli_exec_main(struct arena *arena, int argc, char **argv)
{
	char **const own_environment = environ;
	const char *store;
	struct ticket ticket = redeem(arena, argc, argv, &store);
	struct session_command command = {.audit_id = ticket.id};

	take_environment(arena, &ticket, &command.options.caller);
	offer_helper(arena, &ticket.call);
	if (ticket.gets_listing)
		take_listing(arena, &ticket, &command.options.caller);
	if (host_call_open(arena, &ticket.call, &command.checker))
		cli_fail(EXIT_NOT_STARTED, "the policy can no longer be read: run `polc check`");
	const bool reports =
		(ticket.moves || ticket.tells_move) &&
		shell_state_ask(&command.options, arena, command.checker->options.shell, false);
	const struct session_result result = run(arena, &ticket, &command);
	const char *folder = reports ? shell_state_reported(arena).folder : NULL;
	if (ticket.moves)
		leave_move_script(arena, wrapper_move_script(arena, store, ticket.id), folder,
		                  result.audit.status);
	else if (folder && !is_current_folder(folder))
		fprintf(stderr, "cmdcheck: the next command starts in %s again\n",
		        text_visible(arena, ticket.call.cwd));
	if (ticket.call.host->traits & HOST_DROPS_UNREAD && result.output_length > LONG_OUTPUT)
		poll(NULL, 0, LINGER_MS);
	environ = own_environment;
	if (result.interrupted)
		process_pass_interrupt();
	/* Hosts and shells report a crash, and say nothing of a status such as 139. */
	else if (result.killed && result.audit.status > 128 && !ticket.moves)
		process_die_of(result.audit.status - 128);
	return result.audit.status;
}
