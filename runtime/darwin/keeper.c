#include "runtime/darwin/keeper.h"

#include "base/file.h"
#include "base/remove_tree.h"
#include "runtime/darwin/seatbelt.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process can fork while the others are being killed, so the search is repeated. */
enum { KILL_ROUNDS = 2000, KILL_PAUSE_MS = 1 };
/* Many tools leave a helper that ends a moment later. */
enum { STRAGGLER_MS = 50 };
/* Nothing tells the keeper when the last orphan has gone, so it looks, ever more seldom. */
enum { FIRST_LOOK_MS = 10, LONGEST_LOOK_MS = 1000 };

struct confinement {
	struct keeper_orders *orders;
	bool *applied; /* profiles don't nest */
};

static _Noreturn void give_up(const struct keeper_orders *orders, const char *what, const char *why)
{
	const char *text = arena_printf(orders->launch->arena, "can't %s: %s", what, why);

	file_write_all(orders->failures, text, strlen(text));
	_exit(EXIT_OWN_FAILURE);
}

static int mark_close_on_exec(int descriptor)
{
	return descriptor > STDERR_FILENO ? fcntl(descriptor, F_SETFD, FD_CLOEXEC) : 0;
}

static bool for_descriptors(struct arena *arena, int except, int (*action)(int))
{
	DIR *listing = opendir("/dev/fd");
	VECTOR(int) open_ones = {0};

	if (!listing)
		return false;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (entry->d_name[0] != '.')
			VECTOR_PUSH(arena, open_ones, (int)strtol(entry->d_name, NULL, 10));
	closedir(listing);
	VECTOR_EACH(descriptor, open_ones)
		if (*descriptor != except)
			action(*descriptor);
	return true;
}

static void confine(struct keeper_orders *orders, const char *program)
{
	struct arena *arena = orders->launch->arena;

	profile_set(arena, &orders->profile, "PROGRAM", program);
	VECTOR_PUSH(arena, orders->profile.parameters, NULL);
	const char *problem =
		seatbelt_apply(orders->profile.text, orders->profile.parameters.items);
	if (problem)
		give_up(orders, "apply the sandbox profile", problem);
}

/* `exec: false` allows one program, so the profile waits until the search has found it. */
static void start_program(const char *path, char *const *arguments, char *const *environment,
                          const void *data)
{
	const struct confinement *confinement = data;
	char program[PATH_MAX];

	if (!realpath(path, program) || access(program, X_OK) != 0)
		return;
	if (!*confinement->applied)
		confine(confinement->orders, program);
	*confinement->applied = true;
	execve(path, arguments, environment);
}

static _Noreturn void become_command(struct keeper_orders *orders)
{
	struct launch *launch = orders->launch;
	bool applied = false;

	close(orders->channel);
	/* One counts all the user's processes, and the other little of a process's memory. */
	launch->bundle.rules.limits.processes = launch->bundle.rules.limits.memory_bytes = 0;
	if (!for_descriptors(launch->arena, -1, mark_close_on_exec))
		give_up(orders, "list the open descriptors", strerror(errno));
	VECTOR_EACH(descriptor, launch->options.kept_descriptors)
		fcntl(*descriptor, F_SETFD, 0);
	const char *failed = command_enter(launch, 0);
	if (failed)
		give_up(orders, failed, strerror(errno));
	if (launch->options.action != ACTION_RUN) {
		confine(orders, "/usr/bin/true");
		_exit(0);
	}
	command_execute(launch, start_program, &(struct confinement){orders, &applied});
}

static void wake(int number)
{
	(void)number;
}

static size_t signal_all(const struct keeper_orders *orders, int number)
{
	struct arena scratch = {0};
	const size_t found = seatbelt_signal_marked(&scratch, orders->profile.mark, number);

	arena_free(&scratch);
	return found;
}

static void report(const struct keeper_orders *orders, int status, enum others others)
{
	const struct keeper_report news = {status, others};

	file_write_all(orders->channel, &news, sizeof news);
}

/* False at the end of the stream. A byte is from platform_terminate(). */
static bool obey_supervisor(const struct keeper_orders *orders)
{
	char byte;

	if (read(orders->channel, &byte, 1) != 1)
		return false;
	signal_all(orders, SIGTERM);
	signal_all(orders, SIGCONT);
	return true;
}

/*
 * Returns whether the command ended by itself. It is left a zombie, so that its group's number
 * stays its own.
 */
static bool watch_command(const struct keeper_orders *orders, pid_t command)
{
	sigset_t but_children;

	sigfillset(&but_children);
	sigdelset(&but_children, SIGCHLD);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = wake}, NULL);
	for (;;) {
		siginfo_t change = {0};
		fd_set readable;

		waitid(P_PID, (id_t)command, &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT);
		if (change.si_pid && change.si_code != CLD_STOPPED)
			return true;
		if (change.si_pid &&
		    waitid(P_PID, (id_t)command, &change, WSTOPPED | WNOHANG) == 0 && change.si_pid)
			report(orders, W_STOPCODE(change.si_status), OTHERS_NONE);
		FD_ZERO(&readable);
		FD_SET(orders->channel, &readable);
		const int ready =
			pselect(orders->channel + 1, &readable, NULL, NULL, NULL, &but_children);
		if (ready < 0 ? errno != EINTR : !obey_supervisor(orders))
			return false;
	}
}

static bool others_go_on(const struct keeper_orders *orders)
{
	for (int waited = 0; signal_all(orders, 0); waited += FIRST_LOOK_MS) {
		if (waited >= STRAGGLER_MS)
			return true;
		poll(NULL, 0, FIRST_LOOK_MS);
	}
	return false;
}

static void stay_with_the_rest(const struct keeper_orders *orders)
{
	for (int pause = FIRST_LOOK_MS; signal_all(orders, 0);) {
		if (poll(&(struct pollfd){orders->channel, POLLIN, 0}, 1, pause) == 0)
			pause = pause < LONGEST_LOOK_MS / 2 ? 2 * pause : LONGEST_LOOK_MS;
		else if (obey_supervisor(orders))
			pause = FIRST_LOOK_MS;
		else
			return;
	}
}

static void kill_all(const struct keeper_orders *orders)
{
	for (int round = 0; round < KILL_ROUNDS && signal_all(orders, SIGKILL); round++)
		poll(NULL, 0, KILL_PAUSE_MS);
}

static void see_to_the_end(const struct keeper_orders *orders, pid_t command)
{
	const bool ended = watch_command(orders, command);
	const bool stays = ended && orders->launch->options.chat && others_go_on(orders);
	const bool ends_others = ended && !stays && signal_all(orders, 0);
	int status = 0;

	if (!stays) {
		kill(command, SIGKILL);
		kill(-command, SIGKILL);
	}
	waitpid(command, &status, 0);
	if (stays) {
		report(orders, status, OTHERS_GO_ON);
		stay_with_the_rest(orders);
	}
	kill_all(orders);
	remove_tree(orders->launch->arena, orders->temp);
	report(orders, status, ends_others ? OTHERS_ENDED : OTHERS_NONE);
}

void keeper_run(struct keeper_orders *orders)
{
	struct arena *arena = orders->launch->arena;

	/* A signal to polrun's group must not take the keeper along. */
	setpgid(0, 0);
	const pid_t command = fork();
	if (command == 0)
		become_command(orders);
	if (command < 0) {
		const int error = errno;
		remove_tree(arena, orders->temp);
		give_up(orders, "start a process", strerror(error));
	}
	file_write_all(orders->channel, &command, sizeof command);
	/* The lowest number is one that select() can always take. */
	orders->channel = dup2(orders->channel, STDIN_FILENO);
	close(orders->failures);
	for_descriptors(arena, orders->channel, close);

	see_to_the_end(orders, command);
	_exit(0);
}
