/*
 * cmdcheck exec: the wrapper that hosts are told to allow. It takes no flags, and drops its
 * environment before it reads anything but the ticket. It then decides afresh, as a host may have
 * run other commands since the hook did.
 */
#include "base/file.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/hosts/host_call.h"
#include "cmdcheck/hosts/wrapper.h"
#include "cmdcheck/session/session.h"
#include "cmdcheck/session/shell_state.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

extern char **environ;

static const char help[] =
	"Usage: cmdcheck exec STORE KIND ID COMMAND\n"
	"Starts, once, a command that `cmdcheck hook` has left a ticket for. The hook writes this\n"
	"line; to run a command yourself, use `cmdcheck run`. Exits with 125 if it can't start.\n";

static struct ticket redeem(struct arena *arena, int argc, char **argv)
{
	struct ticket ticket = {0};

	if (argc == 2)
		cli_parse(arena, argc, argv, &(struct cli_syntax){.help = help});
	if (argc != 5 || *argv[1] != '/' || !ticket_kind_find(argv[2], &ticket.kind) ||
	    !ticket_id_is_valid(argv[3]))
		cli_fail(EXIT_USAGE, "exec takes only what the hook gives it");
	ticket.id = argv[3];
	ticket.call.command = argv[4];
	const int error = ticket_redeem(arena, argv[1], &ticket);
	if (error == ENOENT || (!error && !(ticket.call.host = host_find(ticket.host_name))))
		cli_fail(EXIT_NOT_STARTED, "no ticket for this command: send the command itself");
	if (error)
		cli_fail(EXIT_NOT_STARTED,
		         "%s: %s; if this ran inside the host's own sandbox, ask to run it outside",
		         argv[1], strerror(error));
	return ticket;
}

static void take_environment(struct arena *arena, const struct ticket *ticket)
{
	char **variables = ARENA_ARRAY(arena, char *, ticket->environment.count + 1);

	for (size_t i = 0; i < ticket->environment.count; i++)
		variables[i] = arena_strdup(arena, ticket->environment.items[i]);
	environ = variables;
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

/* The command chose the folder's name, so it is only ever a quoted word. */
static void leave_move_script(struct arena *arena, const char *path, const char *folder, int status)
{
	struct buffer script = {.arena = arena};
	const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (folder)
		buffer_printf(&script, "builtin cd -- %s 2>/dev/null || :\n",
		              text_shell_quoted(arena, folder));
	buffer_printf(&script, "return %d\n", status);
	if (descriptor < 0)
		return;
	if (file_write_all(descriptor, script.bytes, script.length) != 0)
		unlink(path);
	close(descriptor);
}

static const char *judge_again(struct arena *arena, const struct checker *checker,
                               struct ticket *ticket, const struct answer **answer)
{
	const char *problem = take_folder(arena, ticket);

	ticket->call.was_searched = !ticket->profile.masks.partial;
	if (!problem)
		problem = host_call_answer(arena, checker, &ticket->call, answer);
	if (!problem && !ticket_covers(arena, ticket, *answer))
		problem =
			arena_printf(arena, "the answer has changed, so send the command again: %s",
		                     answer_summary(arena, *answer));
	return problem;
}

static struct session_result run(struct arena *arena, struct ticket *ticket,
                                 struct session_command *command)
{
	const char *problem = judge_again(arena, command->checker, ticket, &command->answer);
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
	if (result.sandbox_is_gone)
		fputs("cmdcheck: no sandbox can start here now. Send the command again, and it will be decided without one\n",
		      stderr);
	return result;
}

int cli_exec_main(struct arena *arena, int argc, char **argv)
{
	char **const own_environment = environ;
	struct ticket ticket = redeem(arena, argc, argv);
	const char *script = wrapper_move_script(arena, argv[1], ticket.id);
	struct session_command command = {.audit_id = ticket.id};

	take_environment(arena, &ticket);
	if (host_call_open(arena, &ticket.call, &command.checker))
		cli_fail(EXIT_NOT_STARTED, "the policy can no longer be read: run `polc check`");
	const bool reports = ticket.moves && shell_state_ask(&command.options, arena,
	                                                     command.checker->options.shell, false);
	const struct session_result result = run(arena, &ticket, &command);
	if (ticket.moves)
		leave_move_script(arena, script,
		                  reports ? shell_state_reported(arena).folder : NULL,
		                  result.audit.status);
	environ = own_environment;
	if (result.interrupted)
		process_pass_interrupt();
	return result.audit.status;
}
