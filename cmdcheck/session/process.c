#include "cmdcheck/session/process.h"

#include "analyzer/decision/child.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { GRACE_SECONDS = 2 };

static const int watched[] = {SIGCHLD, SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* A handler can reach nothing else. No library call comes here. */
static volatile sig_atomic_t pending[COUNT_OF(watched)];
static volatile sig_atomic_t interrupter; /* who last sent SIGINT: 0 is the terminal, -1 nobody */
static volatile sig_atomic_t told_to_end;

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
	if (number == SIGTERM || number == SIGHUP)
		told_to_end = 1;
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		if (watched[i] == number &&
		    (info->si_pid || (number != SIGINT && number != SIGQUIT)))
			pending[i] = 1;
}

static void take_signals(struct signal_state *before)
{
	struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO};

	interrupter = -1;
	told_to_end = 0;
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

void process_give_terminal(int terminal, pid_t group)
{
	sigset_t stop, before;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	sigprocmask(SIG_BLOCK, &stop, &before);
	tcsetpgrp(terminal, group);
	sigprocmask(SIG_SETMASK, &before, NULL);
}

static _Noreturn void become(const struct process *process, const struct signal_state *before,
                             bool foreground)
{
	if (process->timeout_seconds)
		setpgid(0, 0);
	if (foreground)
		process_give_terminal(STDIN_FILENO, getpid());
	restore_signals(before);
	errno = ENOENT;
	if (process->arguments.items[0] && chdir(process->cwd) == 0 &&
	    (!process->output || dup2(process->output, STDOUT_FILENO) >= 0) &&
	    (!process->errors || dup2(process->errors, STDERR_FILENO) >= 0))
		execve(process->arguments.items[0], child_vector(process->arguments.items),
		       child_vector(process->environment.items));
	dprintf(STDERR_FILENO, "cmdcheck: can't start the command: %s\n", strerror(errno));
	_exit(EXIT_NOT_STARTED);
}

static pid_t start(const struct process *process, const struct signal_state *before,
                   bool foreground)
{
	/* NOLINTBEGIN(clang-analyzer-*fork): the child makes system calls, and executes or exits */
#ifdef __linux__
	const pid_t child = vfork();
#else
	const pid_t child = fork();
#endif

	if (child == 0)
		become(process, before, foreground);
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

static bool is_watched(const struct process_watch *watch)
{
	return watch->descriptor >= 0 && watch->descriptor < FD_SETSIZE;
}

static void watch_once(const process_watches *watches, const sigset_t *mask)
{
	fd_set sets[2]; /* for reading, and for writing */
	int highest = -1;

	FD_ZERO(&sets[0]);
	FD_ZERO(&sets[1]);
	VECTOR_EACH(each, *watches) {
		if (!is_watched(*each))
			continue;
		FD_SET((unsigned)(*each)->descriptor, &sets[(*each)->for_writing]);
		highest = (*each)->descriptor > highest ? (*each)->descriptor : highest;
	}
	if (pselect(highest + 1, &sets[0], &sets[1], NULL, NULL, mask) <= 0)
		return;
	VECTOR_EACH(each, *watches)
		if (is_watched(*each) &&
		    FD_ISSET((unsigned)(*each)->descriptor, &sets[(*each)->for_writing]))
			(*each)->ready(*each);
}

/* pselect() delivers no signal while a descriptor is ready, as a busy command's always is. */
static void let_signals_in(const sigset_t *mask)
{
	sigset_t blocked;

	sigprocmask(SIG_SETMASK, mask, &blocked);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static struct process_end wait_for(pid_t child, const struct process *process,
                                   const process_watches *watches, sigset_t mask)
{
	const pid_t target = process->timeout_seconds ? -child : child;
	struct process_end end = {.status = EXIT_NOT_STARTED};
	int status = 0;
	pid_t done;

	sigdelset(&mask, SIGCHLD);
	sigdelset(&mask, SIGALRM);
	alarm(process->timeout_seconds);
	while ((done = waitpid(child, &status, WNOHANG)) == 0) {
		watch_once(watches, &mask);
		let_signals_in(&mask);
		pass_on(target, &end.timed_out);
	}
	alarm(0);
	if (end.timed_out) {
		kill(target, SIGKILL);
		end.status = EXIT_TIMED_OUT;
	} else if (done > 0) {
		end.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
		end.killed = WIFSIGNALED(status);
		end.interrupted = WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
	}
	return end;
}

struct process_end process_run(const struct process *process, const process_watches *watches)
{
	const bool foreground = process->timeout_seconds && tcgetpgrp(STDIN_FILENO) == getpgrp();
	struct process_end end = {.status = EXIT_NOT_STARTED};
	struct signal_state before;

	take_signals(&before);
	const pid_t child = start(process, &before, foreground);
	if (child > 0 && process->timeout_seconds)
		setpgid(child, child);
	if (child > 0)
		end = wait_for(child, process, watches, before.mask);
	if (foreground)
		process_give_terminal(STDIN_FILENO, getpgrp());
	/* A signal that came with the command's end was meant for it, and goes to the handler. */
	sigprocmask(SIG_SETMASK, &before.mask, NULL);
	restore_signals(&before);
	/* Where the command had the terminal, polrun hands the key on. */
	end.interrupted &= interrupter == 0 || interrupter == child;
	end.killed |= told_to_end;
	return end;
}

void process_pass_interrupt(void)
{
	/* A session's leader has no shell above it on this terminal. */
	if (getsid(0) != getpid())
		raise(SIGINT);
}

void process_die_of(int number)
{
	if (number == SIGSTOP || number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
		return;
	setrlimit(RLIMIT_CORE, &(struct rlimit){0});
#ifdef __linux__
	prctl(PR_SET_DUMPABLE, 0); /* a crash reporter ignores the limit */
#endif
	signal(number, SIG_DFL);
	raise(number);
}

bool process_offer_text(int descriptor, const char *text, size_t length)
{
	FILE *file = tmpfile();

	if (!file)
		return false;
	const int copy = file_write_all(fileno(file), text, length) == 0 &&
	                                 lseek(fileno(file), 0, SEEK_SET) == 0
	                         ? fcntl(fileno(file), F_DUPFD, descriptor + 1)
	                         : -1;
	/* The file may have had that very number, so it is closed first. */
	fclose(file);
	const bool done = copy >= 0 && dup2(copy, descriptor) >= 0;
	if (copy >= 0)
		close(copy);
	return done;
}
