#include "runtime/supervise/job.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_on[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGTSTP, SIGCONT, SIGWINCH};

/* A handler can reach nothing but a global. */
static int signal_pipe[2];
static volatile sig_atomic_t last_key;

static bool in_foreground(const struct launch *launch)
{
	return launch->terminal >= 0 && tcgetpgrp(launch->terminal) == getpgrp();
}

void job_prepare(struct launch *launch)
{
	struct stat output;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &launch->signal_mask);
	/* Where the caller ignores it, children would leave no exit status. */
	signal(SIGCHLD, SIG_DFL);
	launch->terminal = open("/dev/tty", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	/*
	 * A pager further down the pipeline, or a host that draws its own screen, still needs the
	 * terminal. Under those, the command gets it only when it stops for lack of it.
	 */
	launch->takes_terminal = launch->options.action == ACTION_RUN && in_foreground(launch) &&
	                         isatty(STDIN_FILENO) && fstat(STDOUT_FILENO, &output) == 0 &&
	                         !S_ISFIFO(output.st_mode) && !S_ISSOCK(output.st_mode);
}

static bool is_typed(const siginfo_t *details)
{
#ifdef SI_KERNEL
	return details->si_code == SI_KERNEL;
#else
	return details->si_pid == 0 && details->si_code != SI_USER;
#endif
}

static void note_signal(int number, siginfo_t *details, void *context)
{
	const int saved = errno;
	struct caught_signal caught;

	(void)context;
	memset(&caught, 0, sizeof caught);
	caught.number = number;
	caught.typed = is_typed(details);
	(void)!write(signal_pipe[1], &caught, sizeof caught);
	errno = saved;
}

int job_catch_signals(const struct launch *launch)
{
	const struct sigaction action = {.sa_sigaction = note_signal,
	                                 .sa_flags = SA_SIGINFO | SA_RESTART};
	sigset_t blocked = launch->signal_mask;

	if (pipe(signal_pipe) != 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(signal_pipe); i++) {
		fcntl(signal_pipe[i], F_SETFD, FD_CLOEXEC);
		fcntl(signal_pipe[i], F_SETFL, O_NONBLOCK);
	}
	/* One that the caller ignores is passed on too: the command has inherited the ignoring. */
	for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
		sigaction(passed_on[i], &action, NULL);
		sigdelset(&blocked, passed_on[i]);
	}
	/* polrun moves the terminal from the background, and outlives a reader of its messages. */
	sigaddset(&blocked, SIGTTOU);
	sigaddset(&blocked, SIGTTIN);
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	return signal_pipe[0];
}

bool job_give_terminal(const struct launch *launch, pid_t command)
{
	return in_foreground(launch) && tcsetpgrp(launch->terminal, command) == 0;
}

void job_take_terminal(const struct launch *launch, const struct sandbox *sandbox)
{
	if (launch->terminal < 0)
		return;
	/* A shell inside may have handed it to a job of its own, which has ended by now, or to the
	 * keeper. */
	const pid_t holder = tcgetpgrp(launch->terminal);
	if (holder == sandbox->command || (holder > 0 && holder == sandbox->keeper) ||
	    (holder > 0 && kill(-holder, 0) != 0 && errno == ESRCH))
		tcsetpgrp(launch->terminal, getpgrp());
}

static void note_key(int number, siginfo_t *details, void *context)
{
	(void)context;
	if (is_typed(details))
		last_key = number;
}

static _Noreturn void listen_for_keys(int leash)
{
	static const int keys[] = {SIGINT, SIGTSTP};
	const struct sigaction action = {.sa_sigaction = note_key,
	                                 .sa_flags = SA_SIGINFO | SA_RESTART};
	sigset_t others;
	char nothing;

	sigfillset(&others);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		sigaction(keys[i], &action, NULL);
		sigdelset(&others, keys[i]);
	}
	sigprocmask(SIG_SETMASK, &others, NULL);
	(void)!read(leash, &nothing, 1);
	_exit(last_key);
}

struct listener_process job_listen(const struct launch *launch, pid_t command)
{
	sigset_t all, old;
	int leash[2];

	if (launch->terminal < 0 || launch->options.action != ACTION_RUN || pipe(leash) != 0)
		return (struct listener_process){0};
	fcntl(leash[1], F_SETFD, FD_CLOEXEC);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &old);
	const pid_t child = fork();
	if (child == 0) {
		close(leash[1]);
		listen_for_keys(leash[0]);
	}
	sigprocmask(SIG_SETMASK, &old, NULL);
	close(leash[0]);
	if (child < 0) {
		close(leash[1]);
		return (struct listener_process){0};
	}
	setpgid(child, command);
	return (struct listener_process){child, leash[1]};
}

int job_last_key(struct listener_process *listener)
{
	int status = 0;

	if (!listener->id)
		return 0;
	close(listener->leash);
	waitpid(listener->id, &status, WUNTRACED);
	if (WIFSTOPPED(status)) {
		kill(listener->id, SIGKILL);
		waitpid(listener->id, &status, 0);
	}
	listener->id = 0;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

void job_suffer(int number, bool whole_group)
{
	const struct sigaction standard = {.sa_handler = SIG_DFL};
	struct sigaction old;
	sigset_t just_this, old_mask;

	sigemptyset(&just_this);
	sigaddset(&just_this, number);
	const bool changed = sigaction(number, &standard, &old) == 0;
	sigprocmask(SIG_UNBLOCK, &just_this, &old_mask);
	kill(whole_group ? 0 : getpid(), number);
	sigprocmask(SIG_SETMASK, &old_mask, NULL);
	if (changed)
		sigaction(number, &old, NULL);
}
