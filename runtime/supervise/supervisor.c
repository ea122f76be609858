#include "runtime/supervise/supervisor.h"

#include "runtime/network/wire.h"
#include "runtime/supervise/background.h"
#include "runtime/supervise/job.h"
#include "runtime/supervise/report.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Between SIGTERM and SIGKILL at a time-out. */
enum { GRACE_MS = 500 };

#define NEVER INT64_MAX

struct supervisor {
	struct launch *launch;
	struct run *run;
	int signals, caller;
	struct record record;
	int64_t deadline, next_sweep, next_record;
	bool timed_out, wants_terminal, asked_to_stop, asked_to_end;
	int last_key; /* that reached polrun itself */
	struct listener_process listener;
};

/* Does what is due, and returns how long to wait for the next thing. */
static int keep_time(struct supervisor *self)
{
	const struct sandbox *sandbox = &self->run->sandbox;
	const int64_t now = monotonic_ms();

	if (now >= self->next_sweep) {
		watch_sweep(&self->launch->plan, &self->run->moved);
		self->next_sweep = now + WATCH_INTERVAL_MS;
	}
	if (now >= self->deadline && self->timed_out) {
		platform_kill(sandbox);
		self->deadline = NEVER;
	} else if (now >= self->deadline) {
		kill(-sandbox->command, SIGTERM);
		kill(-sandbox->command, SIGCONT);
		self->timed_out = true;
		self->deadline = now + GRACE_MS;
	}
	const int64_t wait =
		(self->deadline < self->next_sweep ? self->deadline : self->next_sweep) - now;
	return wait < INT_MAX ? (int)wait : INT_MAX;
}

/* Runs until polrun closes the other end of `leash`, or dies. */
static _Noreturn void stand_in(struct supervisor *self, int leash)
{
	struct pollfd waited[] = {{leash, POLLIN, 0}, {self->caller, POLLIN, 0}};
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setpgid(0, 0);
	self->run->moved.count = 0;
	while (poll(waited, COUNT_OF(waited), keep_time(self)) <= 0)
		;
	if (waited[1].revents)
		platform_kill(&self->run->sandbox);
	report_moved_names(self->launch, self->run);
	_exit(0);
}

/*
 * Stops polrun as the command stopped, so that the caller's shell sees it. Other processes inside
 * may still be running, so a stand-in keeps the time-out and the watch until polrun continues.
 */
static void stop_too(struct supervisor *self, int number, bool whole_group)
{
	int leash[2];

	if (pipe(leash) != 0)
		return;
	const pid_t child = fork();
	if (child == 0) {
		close(leash[1]);
		stand_in(self, leash[0]);
	}
	if (child > 0) {
		setpgid(child, child);
		job_take_terminal(self->launch, &self->run->sandbox);
		job_suffer(number, whole_group);
	}
	close(leash[0]);
	close(leash[1]);
	if (child > 0)
		waitpid(child, NULL, 0);
}

static void resume(struct supervisor *self)
{
	if (self->wants_terminal)
		job_give_terminal(self->launch, self->run->sandbox.command);
	kill(-self->run->sandbox.command, SIGCONT);
}

static void follow_stop(struct supervisor *self, const struct event *event)
{
	const int number = WSTOPSIG(event->status);
	const bool needs_terminal = number == SIGTTIN || number == SIGTTOU;

	self->wants_terminal |= needs_terminal;
	if (needs_terminal && job_give_terminal(self->launch, self->run->sandbox.command)) {
		resume(self);
	} else if (self->launch->terminal >= 0 || self->asked_to_stop) {
		self->asked_to_stop = false;
		stop_too(self, number, job_last_key(&self->listener) == number);
		self->listener = job_listen(self->launch, self->run->sandbox.command);
		/* With no shell to continue it, polrun wasn't stopped: nor is the command, then. */
		if (!needs_terminal)
			resume(self);
	}
}

static void pass_signals(struct supervisor *self)
{
	const pid_t command = self->run->sandbox.command;
	struct caught_signal caught;

	while (read(self->signals, &caught, sizeof caught) == sizeof caught) {
		const int number = caught.number;
		if (caught.typed)
			self->last_key = number;
		self->asked_to_end |= number == SIGTERM || number == SIGHUP || number == SIGINT ||
		                      number == SIGQUIT;
		self->asked_to_stop |= number == SIGTSTP;
		if (number == SIGCONT)
			resume(self);
		else if (number == SIGUSR1 || number == SIGUSR2 || number == SIGALRM)
			kill(command, number);
		else
			kill(-command, number);
	}
}

static void record_end(struct supervisor *self, const struct event *event)
{
	struct run *run = self->run;
	const int key = job_last_key(&self->listener);

	run->others = event->others;
	if (event->kind == EVENT_FAILED) {
		run->problem = event->problem;
	} else if (self->timed_out) {
		run->outcome = OUTCOME_TIMEOUT;
		run->exit_status = EXIT_TIMEOUT;
	} else if (WIFSIGNALED(event->status)) {
		run->outcome = OUTCOME_SIGNALLED;
		run->signal = WTERMSIG(event->status);
		run->exit_status = 128 + run->signal;
		run->key_missed_caller = key == SIGINT;
		run->interrupted =
			run->signal == SIGINT && (key == SIGINT || self->last_key == SIGINT);
	} else {
		run->outcome = OUTCOME_EXITED;
		run->exit_status = WEXITSTATUS(event->status);
	}
}

/* Lists a chat's command once it has run for a while. Returns how long to wait at most. */
static int keep_record(struct supervisor *self, int wait_ms)
{
	const int64_t left = self->next_record - monotonic_ms();

	if (left <= 0 || self->record.port_changes != network_port_changes(self->launch->network)) {
		record_write(&self->record);
		self->next_record = NEVER;
		return wait_ms;
	}
	return left < wait_ms ? (int)left : wait_ms;
}

/* Whoever ends a command means all of it. A key's signal goes to the command without passing us. */
static bool was_cut_short(const struct supervisor *self, const struct event *event)
{
	return self->timed_out || self->asked_to_end ||
	       (WIFSIGNALED(event->status) && WTERMSIG(event->status) == SIGINT);
}

static void wait_for_end(struct supervisor *self)
{
	struct sandbox *sandbox = &self->run->sandbox;

	self->listener = job_listen(self->launch, sandbox->command);
	for (;;) {
		struct pollfd waited[] = {{sandbox->events, POLLIN, 0},
		                          {self->signals, POLLIN, 0},
		                          {self->caller, POLLIN, 0}};
		if (network_poll(self->launch->network, waited, COUNT_OF(waited),
		                 keep_record(self, keep_time(self))) <= 0)
			continue;
		if (waited[1].revents)
			pass_signals(self);
		if (waited[2].revents) {
			platform_kill(sandbox);
			close(self->caller);
			self->caller = -1;
		}
		if (!waited[0].revents)
			continue;
		const struct event event = platform_next_event(self->launch, sandbox);
		if (event.kind == EVENT_REFUSAL) {
			VECTOR_PUSH(self->launch->arena, self->run->moved, event.name);
			continue;
		}
		if (event.others == OTHERS_GO_ON && was_cut_short(self, &event)) {
			platform_kill(sandbox);
			continue;
		}
		if (event.kind != EVENT_STOPPED) {
			record_end(self, &event);
			return;
		}
		follow_stop(self, &event);
	}
}

/* The other end of a pipe must see it close when the command closes it. */
static void let_go_of_streams(const struct launch *launch)
{
	VECTOR_EACH(descriptor, launch->options.kept_descriptors)
		close(*descriptor);
	const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (nothing >= 0) {
		dup2(nothing, STDIN_FILENO);
		dup2(nothing, STDOUT_FILENO);
		close(nothing);
	}
}

/* The policy's time limit holds for them too, but --timeout is only about the wait for a status. */
static void leave_others_running(struct supervisor *self, int64_t start)
{
	struct launch *launch = self->launch;
	struct run *run = self->run;
	const uint64_t limit = launch->bundle.rules.limits.timeout_seconds;

	run->network = network_catch_up(launch->network);
	run->why_ended =
		background_start(launch, run, &self->record, self->signals,
	                         limit && limit < INT_MAX ? start + (int64_t)limit * 1000 : NEVER);
	run->sandbox.keeper = 0;
	if (!run->why_ended)
		return;
	run->others = OTHERS_ENDED;
	if (run->exit_status == 0)
		run->exit_status = EXIT_FAILURE;
}

void supervisor_run(struct launch *launch, struct run *run)
{
	const uint64_t timeout = options_timeout(&launch->options, &launch->bundle);
	const int64_t start = monotonic_ms();
	const bool runs = launch->options.action == ACTION_RUN;
	struct supervisor self = {
		.launch = launch,
		.run = run,
		/* The process, not the thread that started polrun, as PR_SET_PDEATHSIG would have
	           it. */
		.caller = launch->options.detached ? -1 : platform_watch_process(launch->caller),
		.deadline = timeout && timeout < INT_MAX ? start + (int64_t)timeout * 1000 : NEVER,
		.next_sweep = NEVER,
		.next_record = NEVER,
		.record = {launch, time(NULL), .file = -1},
	};

	job_prepare(launch);
	self.wants_terminal = launch->takes_terminal;
	if (launch->options.server && launch->options.chat)
		run->problem = record_add_server(&self.record);
	if (!run->problem)
		run->problem = platform_start(launch, &run->sandbox);
	if (launch->options.chat)
		self.next_record = start + RECORD_AFTER_MS;
	if (!run->problem && (self.signals = job_catch_signals(launch)) < 0)
		run->problem =
			arena_printf(launch->arena, "can't make a pipe: %s", strerror(errno));
	if (launch->plan.absent_names.count && !run->sandbox.guards_names)
		self.next_sweep = start + WATCH_INTERVAL_MS;
	if (!run->problem && runs)
		let_go_of_streams(launch);
	if (!run->problem)
		wait_for_end(&self);
	if (run->problem)
		platform_finish(&run->sandbox);
	if (runs && run->sandbox.command && !run->sandbox.guards_names)
		watch_sweep(&launch->plan, &run->moved);
	/* The command believes that it made the name, so its success would be false. */
	VECTOR_EACH(name, run->moved)
		if (!name->refused && run->outcome == OUTCOME_EXITED && run->exit_status == 0)
			run->exit_status = EXIT_FAILURE;
	if (run->others == OTHERS_GO_ON)
		leave_others_running(&self, start);
	else if (launch->network)
		run->network = network_stop(launch->network);
	record_remove(&self.record);
	job_take_terminal(launch, &run->sandbox);
	run->duration_ms = monotonic_ms() - start;
}

void supervisor_leave(const struct launch *launch, struct run *run)
{
	if (!launch->options.no_wait || getppid() != launch->caller)
		platform_finish(&run->sandbox);
	/* A session's leader has no shell above it on this terminal. */
	if (run->interrupted && getsid(0) != getpid())
		job_suffer(SIGINT, run->key_missed_caller);
}
