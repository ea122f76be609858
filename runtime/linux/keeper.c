/*
 * The keeper builds the walls, starts the command, and ends all that is left of it. It stays
 * outside the Landlock domain and the filters, and meanwhile guards new names (guard.h).
 */
#include "runtime/linux/guard.h"
#include "runtime/network/attempts.h"
#include "runtime/supervise/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reaps orphans, and passes the command's stops on. False if the supervisor ended it or is gone. */
static bool wait_for_command(struct guard *guard, pid_t command, int *status)
{
	const struct walls *walls = guard->walls;
	sigset_t children;
	struct signalfd_siginfo taken;
	int change;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	struct pollfd waited[2 + GUARD_WAITS] = {
		{walls->channel, POLLIN, 0}, {signalfd(-1, &children, SFD_NONBLOCK), POLLIN, 0}};
	while (waited[1].fd >= 0 && guard->timer >= 0) {
		guard_wait_for(guard, waited + 2);
		if (UNINTERRUPTED(poll(waited, COUNT_OF(waited), -1)) <= 0 || waited[0].revents)
			break;
		guard_serve(guard, waited + 2);
		if (!waited[1].revents)
			continue;
		(void)!read(waited[1].fd, &taken, sizeof taken);
		for (pid_t child;
		     (child = waitpid(-1, &change, WNOHANG | WUNTRACED | __WALL)) > 0;) {
			if (child == command && !WIFSTOPPED(change)) {
				*status = change;
				return true;
			}
			if (child == command)
				notice_send(walls, NOTICE_STATUS, change, "");
		}
	}
	return false;
}

/* Without a namespace, each orphan becomes the keeper's child, and is found in the next round. */
static bool kill_children(void)
{
	char list[4096], *next = list;
	const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
	const ssize_t length = read(file, list, sizeof list - 1);

	close(file);
	if (length < 0)
		return false;
	list[length] = '\0';
	for (long child; (child = strtol(next, &next, 10)) > 0 && *next == ' ';)
		kill((pid_t)child, SIGKILL);
	return true;
}

static void end_all(const struct walls *walls, pid_t command, bool reaped)
{
	/* kill(-1) would reach all of the user's processes anywhere but in a namespace's process 1.
	 */
	if (walls->namespaces && getpid() == 1) {
		kill(-1, SIGKILL);
		while (waitpid(-1, NULL, __WALL) > 0)
			;
		return;
	}
	if (!reaped)
		kill(-command, SIGKILL);
	while (kill_children() && waitpid(-1, NULL, __WALL) > 0)
		;
}

/* The other end of a pipe must see it close when the command closes it. */
static void close_all_but(int one, int another)
{
	const int kept[] = {one < another ? one : another, one < another ? another : one};
	int next = STDERR_FILENO + 1;

	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		if (kept[i] > next)
			syscall(SYS_close_range, next, kept[i] - 1, 0);
		if (kept[i] >= next)
			next = kept[i] + 1;
	}
	syscall(SYS_close_range, next, ~0u, 0);
	close(STDOUT_FILENO);
}

void keeper_run(struct walls *walls, uid_t user, gid_t group)
{
	struct launch *launch = walls->launch;
	struct guard guard;
	int status = SIGKILL, listener;

	/* A SIGKILL to polrun's group must leave the keeper to clear up. */
	setpgid(0, 0);
	if (walls->namespaces)
		walls_set_up_namespaces(walls, user, group);
	else
		prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
	walls_build(walls);
	/* Its memory holds the variables that the command isn't given. */
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	const pid_t command = start_command(walls, &listener);

	walls->channel = dup2(walls->channel, STDIN_FILENO);
	close_all_but(listener, walls->namespaces ? walls->cover_store : -1);
	guard_begin(&guard, walls, listener);
	end_all(walls, command, wait_for_command(&guard, command, &status));
	guard_end(&guard);
	VECTOR_EACH(name, guard.refusals)
		notice_send_refusal(walls, name);
	if (!walls->namespaces)
		temp_remove(launch->arena, walls->temp);
	if (status && walls->own_network && network_saw_attempt(launch->arena))
		notice_send(walls, NOTICE_TRIED_TO_CONNECT, 0, "");
	if (!notice_send(walls, NOTICE_STATUS, status, "")) {
		/* polrun was killed, so its last look falls to the keeper. */
		struct run run = {.moved = guard.refusals};
		if (listener < 0)
			watch_sweep(&launch->plan, &run.moved);
		report_moved_names(launch, &run);
	}
	_exit(0);
}
