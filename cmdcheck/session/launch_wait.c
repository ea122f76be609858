/* Running a launch as a child: signals are passed on, and a time-out ends its whole group. */
#include "cmdcheck/session/launch.h"

#include <signal.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_TIMED_OUT = 124, EXIT_NOT_STARTED = 125, GRACE_SECONDS = 2 };

static const int watched[] = {SIGCHLD, SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* A handler can reach nothing else. No library call comes here. */
static volatile sig_atomic_t pending[COUNT_OF(watched)];
static volatile sig_atomic_t interrupter; /* who last sent SIGINT: 0 is the terminal, -1 nobody */
static bool ended_by_key;

struct signal_state {
	sigset_t mask;
	struct sigaction actions[COUNT_OF(watched)];
};

/* What the terminal sends (no sender's pid) has reached the child's group by itself. */
static void note_signal(int number, siginfo_t *info, void *context)
{
	(void)context;
	if (number == SIGINT)
		interrupter = info->si_pid;
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		if (watched[i] == number &&
		    (info->si_pid || (number != SIGINT && number != SIGQUIT)))
			pending[i] = 1;
}

static void take_signals(struct signal_state *before)
{
	struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO};

	interrupter = -1;
	sigemptyset(&action.sa_mask);
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		sigaddset(&action.sa_mask, watched[i]);
	sigprocmask(SIG_BLOCK, &action.sa_mask, &before->mask);
	for (size_t i = 0; i < COUNT_OF(watched); i++) {
		pending[i] = 0;
		sigaction(watched[i], &action, &before->actions[i]);
	}
}

static void restore_signals(const struct signal_state *before)
{
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		sigaction(watched[i], &before->actions[i], NULL);
	sigprocmask(SIG_SETMASK, &before->mask, NULL);
}

void launch_give_terminal(int terminal, pid_t group)
{
	sigset_t stop, before;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	sigprocmask(SIG_BLOCK, &stop, &before);
	tcsetpgrp(terminal, group);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

static _Noreturn void become(const struct launch *launch, const struct signal_state *before,
                             bool foreground)
{
	if (launch->timeout_seconds)
		setpgid(0, 0);
	if (foreground)
		launch_give_terminal(STDIN_FILENO, getpid());
	restore_signals(before);
	dprintf(STDERR_FILENO, "cmdcheck: can't start the command: %s\n",
	        strerror(launch_replace_process(launch)));
	_exit(EXIT_NOT_STARTED);
}

static pid_t start(const struct launch *launch, const struct signal_state *before, bool foreground)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): the child makes system calls, and executes or exits */
#ifdef __linux__
	const pid_t child = vfork();
#else
	const pid_t child = fork();
#endif

	if (child == 0)
		become(launch, before, foreground);
	return child;
	/* NOLINTEND(clang-analyzer-*fork) */
}

static void pass_on(pid_t target, bool *timed_out)
{
	for (size_t i = 0; i < COUNT_OF(watched); i++) {
		if (pending[i] && watched[i] == SIGALRM) {
			kill(target, *timed_out ? SIGKILL : SIGTERM);
			*timed_out = true;
			alarm(GRACE_SECONDS);
		} else if (pending[i] && watched[i] != SIGCHLD) {
			kill(target, watched[i]);
		}
		pending[i] = 0;
	}
}

static void watch_once(struct launch_watch *watches, size_t count, const sigset_t *mask)
{
	fd_set readable;
	int highest = -1;

	FD_ZERO(&readable);
	for (size_t i = 0; i < count; i++) {
		if (watches[i].descriptor < 0 || watches[i].descriptor >= FD_SETSIZE)
			continue;
		FD_SET((unsigned)watches[i].descriptor, &readable);
		highest = watches[i].descriptor > highest ? watches[i].descriptor : highest;
	}
	if (pselect(highest + 1, &readable, NULL, NULL, NULL, mask) <= 0)
		return;
	for (struct launch_watch *watch = watches; watch < watches + count; watch++)
		if (watch->descriptor >= 0 && watch->descriptor <= highest &&
		    FD_ISSET((unsigned)watch->descriptor, &readable) &&
		    !watch->readable(watch->data))
			watch->descriptor = -1;
}

static int wait_for(pid_t child, const struct launch *launch, struct launch_watch *watches,
                    size_t count, sigset_t mask, int *fatal_signal)
{
	const pid_t target = launch->timeout_seconds ? -child : child;
	bool timed_out = false;
	int status = 0;
	pid_t done;

	sigdelset(&mask, SIGCHLD);
	sigdelset(&mask, SIGALRM);
	alarm(launch->timeout_seconds);
	while ((done = waitpid(child, &status, WNOHANG)) == 0) {
		watch_once(watches, count, &mask);
		pass_on(target, &timed_out);
	}
	alarm(0);
	if (timed_out)
		kill(target, SIGKILL);
	if (timed_out || done < 0)
		return timed_out ? EXIT_TIMED_OUT : EXIT_NOT_STARTED;
	*fatal_signal = WIFEXITED(status) ? 0 : WTERMSIG(status);
	return *fatal_signal ? 128 + *fatal_signal : WEXITSTATUS(status);
}

int launch_and_watch(const struct launch *launch, struct launch_watch *watches, size_t count)
{
	const bool foreground = launch->timeout_seconds && tcgetpgrp(STDIN_FILENO) == getpgrp();
	struct signal_state before;
	int fatal_signal = 0;

	take_signals(&before);
	const pid_t child = start(launch, &before, foreground);
	if (child > 0 && launch->timeout_seconds)
		setpgid(child, child);
	const int status =
		child < 0 ? EXIT_NOT_STARTED
			  : wait_for(child, launch, watches, count, before.mask, &fatal_signal);
	if (foreground)
		launch_give_terminal(STDIN_FILENO, getpgrp());
	/* A signal that came with the command's end was meant for it, and goes to the handler. */
	sigprocmask(SIG_SETMASK, &before.mask, NULL);
	restore_signals(&before);
	/* Where the command had the terminal, polrun hands the key on. */
	ended_by_key = fatal_signal == SIGINT && (interrupter == 0 || interrupter == child);
	return status;
}

void launch_pass_interrupt(void)
{
	/* A session's leader has no shell above it on this terminal. */
	if (ended_by_key && getsid(0) != getpid())
		raise(SIGINT);
}

int launch_and_wait(const struct launch *launch)
{
	return launch_and_watch(launch, NULL, 0);
}
