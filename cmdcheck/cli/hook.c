/* cmdcheck hook: whatever goes wrong ends with status 2 and a message, which every host blocks on.
 */
#include "cmdcheck/hosts/hook.h"

#include "base/file.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/hosts/settings.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
	EXIT_BLOCK = 2,
	REQUEST_LIMIT = 8 << 20,
	DEFAULT_DEADLINE = 10, /* well inside the time-out that `install` registers */
	LONGEST_DEADLINE = 3600,
	SIGNAL_STACK_SIZE = 128 << 10,
};

static const char help[] =
	"Usage: cmdcheck hook HOST [--deadline SECONDS] [--file-tools] [OPTIONS]\n"
	"Answers one request of a host: " HOST_NAMES ".\n"
	"`cmdcheck install HOST` registers it. An error exits with 2, which blocks the command.\n"
	"\n"
	"  --deadline SECONDS  block the command if there is no answer by then; default: 10\n"
	"  --file-tools        also refuse the host's own file tools what the policy closes\n"
	"\n"
	"Example:\n"
	"  echo '{\"cwd\":\"'$PWD'\",\"tool_input\":{\"command\":\"ls\"}}' | cmdcheck hook claude\n";

struct hook_run {
	struct arena *arena;
	struct hook hook;
	const char *problem;
};

static void block(int signal_number)
{
	const char *message = signal_number == SIGALRM
	                              ? "cmdcheck: no answer in time, so the command is blocked\n"
	                              : "cmdcheck: the check failed, so the command is blocked\n";

	file_write_all(STDERR_FILENO, message, strlen(message));
	_exit(EXIT_BLOCK);
}

/* A host lets the command through when its hook dies of a signal, or when it stops waiting. */
static void block_on_failure(unsigned deadline)
{
	static const int signals[] = {SIGALRM, SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
	                              SIGABRT, SIGTERM, SIGXCPU, SIGXFSZ};
	static char stack[SIGNAL_STACK_SIZE];
	const struct sigaction action = {.sa_handler = block, .sa_flags = SA_ONSTACK};
	sigset_t none;

	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	for (size_t i = 0; i < COUNT_OF(signals); i++)
		sigaction(signals[i], &action, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	alarm(deadline);
}

static void reply_with_problem(struct hook_run *run)
{
	const struct host_reply denial = {
		.decision = "deny",
		.reason = arena_printf(run->arena, "cmdcheck: %s", run->problem)};
	const json_t *reply =
		json_hold(run->arena, run->hook.host->reply(&(struct host_request){0}, &denial));

	if (reply)
		puts(settings_dump(run->arena, reply, JSON_COMPACT));
}

static void answer_request(void *data)
{
	struct hook_run *run = data;
	struct buffer request = {.arena = run->arena};
	const int error = file_read_descriptor(STDIN_FILENO, REQUEST_LIMIT, &request);

	if (error == EFBIG)
		run->problem = arena_printf(run->arena, "the request is past the limit of %d MiB",
		                            REQUEST_LIMIT >> 20);
	else if (error)
		run->problem = strerror(error);
	else
		run->problem =
			hook_answer(run->arena, &run->hook, buffer_text(&request), request.length);
	if (run->problem && run->hook.host->traits & HOST_HIDES_ERRORS)
		reply_with_problem(run);
}

static unsigned deadline_of(const char *text)
{
	char *end;
	const unsigned long seconds = text ? strtoul(text, &end, 10) : DEFAULT_DEADLINE;

	if (!seconds || seconds > LONGEST_DEADLINE || (text && *end))
		cli_fail(EXIT_USAGE, "--deadline is 1 to %d seconds", LONGEST_DEADLINE);
	return (unsigned)seconds;
}

int cli_hook_main(struct arena *arena, int argc, char **argv)
{
	const char *deadline = NULL;
	bool file_tools = false;
	const struct cli_flag flags[] = {{"deadline", .value = &deadline},
	                                 {"file-tools", .given = &file_tools}};
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){help, CLI_CHECKER, flags, COUNT_OF(flags), 1});
	struct hook_run run = {
		.arena = arena,
		.hook = {cli_host(&options), options.settings, {.arena = arena}, NULL, file_tools}};
	const struct buffer *reply = &run.hook.reply;

	block_on_failure(deadline_of(deadline));
	if (!arena_try(arena, answer_request, &run))
		run.problem = "out of memory";
	if (!run.problem && (errno = file_write_all(STDOUT_FILENO, reply->bytes, reply->length)))
		run.problem = strerror(errno);
	if (run.problem)
		fprintf(stderr, "cmdcheck: %s\n", run.problem);
	else if (run.hook.warning)
		fprintf(stderr, "cmdcheck: %s\n", text_visible(arena, run.hook.warning));
	return run.problem ? EXIT_BLOCK : EXIT_SUCCESS;
}
