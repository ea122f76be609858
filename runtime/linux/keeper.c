/*
 * The keeper builds the walls, starts the command, and ends all that is left of it. It stays
 * outside the Landlock domain and the filters, and meanwhile guards new names (guard.h). In a chat
 * it stays until the command's last process has gone (chat.h).
 */
#include "base/remove_tree.h"
#include "runtime/linux/chat.h"
#include "runtime/network/attempts.h"
#include "runtime/network/shared.h"
#include "runtime/supervise/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Helpers such as `tee >(wc)` end just after the command, and don't count as left running. */
enum { STRAGGLER_MS = 50 };

enum { WAIT_CHANNEL, WAIT_CHILDREN, WAIT_CALLS, WAIT_PORTS, WAIT_GUARD };

struct keeper {
	const struct walls *walls;
	struct guard guard;
	struct ports *ports; /* NULL without a chat's network */
	pid_t command;
	int status, listener, children;
	bool reaped;   /* the command's first process has ended */
	bool deserted; /* so has every other, as the listener says */
};

/* Reaps orphans, and passes the command's stops on. */
static void reap(struct keeper *keeper)
{
	struct signalfd_siginfo taken;
	int change;

	(void)!read(keeper->children, &taken, sizeof taken);
	for (pid_t child; (child = waitpid(-1, &change, WNOHANG | WUNTRACED | __WALL)) > 0;) {
		if (child == keeper->command && WIFSTOPPED(change)) {
			notice_send(keeper->walls, NOTICE_STATUS, change, "");
		} else if (child == keeper->command) {
			keeper->status = change;
			keeper->reaped = true;
		}
	}
}

static void answer_call(struct keeper *keeper)
{
	struct call call;

	if (!calls_receive(keeper->listener, &call) || owners_answer(keeper->listener, &call) ||
	    (keeper->ports && ports_answer(keeper->ports, &call)))
		return;
	if (keeper->walls->chat) {
		chat_identify(keeper->walls->chat, call.thread);
		call.inner_thread = keeper->walls->chat->last_inner_thread;
	}
	if (keeper->guard.listener >= 0)
		guard_answer(&keeper->guard, &call);
	else
		calls_answer(keeper->listener, &call, 0);
}

/* False at the end of the stream. A byte is from platform_terminate(). */
static bool obey_supervisor(const struct walls *walls)
{
	char byte;

	if (!walls->chat || recv(walls->channel, &byte, 1, 0) <= 0)
		return false;
	members_signal(walls->chat->mounts, SIGTERM);
	members_signal(walls->chat->mounts, SIGCONT);
	return true;
}

/* Waits for something to do, and does it. False if the supervisor ended the command or is gone. */
static bool serve(struct keeper *keeper, int timeout_ms)
{
	struct pollfd waited[WAIT_GUARD + GUARD_WAITS] = {
		[WAIT_CHANNEL] = {keeper->walls->channel, POLLIN, 0},
		[WAIT_CHILDREN] = {keeper->children, POLLIN, 0},
		[WAIT_CALLS] = {keeper->deserted ? -1 : keeper->listener, POLLIN, 0},
		[WAIT_PORTS] = {-1, 0, 0},
	};
	const int ports_ms =
		keeper->ports ? ports_wait_for(keeper->ports, &waited[WAIT_PORTS]) : -1;

	guard_wait_for(&keeper->guard, &waited[WAIT_GUARD]);
	if (keeper->children < 0 || keeper->guard.timer < 0 ||
	    UNINTERRUPTED(poll(waited, COUNT_OF(waited), timeout_ms < 0 ? ports_ms : timeout_ms)) <
	            0 ||
	    (waited[WAIT_CHANNEL].revents && !obey_supervisor(keeper->walls)))
		return false;
	if (keeper->ports)
		ports_serve(keeper->ports, &waited[WAIT_PORTS]);
	if (waited[WAIT_CALLS].revents & POLLIN)
		answer_call(keeper);
	keeper->deserted |= (waited[WAIT_CALLS].revents & POLLHUP) != 0;
	guard_serve(&keeper->guard, &waited[WAIT_GUARD]);
	if (waited[WAIT_CHILDREN].revents)
		reap(keeper);
	return true;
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

/* Returns whether a process was ended that had been left running on purpose. */
static bool end_all(const struct keeper *keeper)
{
	const struct walls *walls = keeper->walls;
	bool found = false;
	int status;

	if (walls->chat) {
		chat_leave(walls->chat);
		return false;
	}
	/* kill(-1) would reach all of the user's processes anywhere but in a process 1. */
	const bool is_first = walls->namespaces && getpid() == 1;
	if (is_first)
		kill(-1, SIGKILL);
	else if (!keeper->reaped)
		kill(-keeper->command, SIGKILL);
	while ((is_first || kill_children()) && waitpid(-1, &status, __WALL) > 0)
		found |= WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
	return found && keeper->reaped;
}

static int compare_numbers(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

/* The other end of a pipe must see it close when the command closes it. */
static void close_unneeded(const struct walls *walls, int listener)
{
	const struct chat *chat = walls->chat;
	int kept[] = {listener,
	              walls->namespaces ? walls->store : -1,
	              chat ? chat->lifeline : -1,
	              chat ? chat->host_proc : -1,
	              chat ? chat->mounts : -1,
	              chat ? shared_channel(walls->launch->network) : -1};
	int next = STDERR_FILENO + 1;

	qsort(kept, COUNT_OF(kept), sizeof *kept, compare_numbers);
	for (size_t i = 0; i < COUNT_OF(kept); i++) {
		if (kept[i] > next)
			syscall(SYS_close_range, next, kept[i] - 1, 0);
		if (kept[i] >= next)
			next = kept[i] + 1;
	}
	syscall(SYS_close_range, next, ~0u, 0);
	close(STDOUT_FILENO);
}

/* False if the supervisor is gone. */
static bool send_status(struct keeper *keeper, enum notice_kind kind)
{
	const struct walls *walls = keeper->walls;

	VECTOR_EACH(name, keeper->guard.refusals)
		notice_send_refusal(walls, name);
	if (keeper->status && walls->own_network &&
	    (keeper->ports ? ports_saw_attempt(keeper->ports)
	                   : network_saw_attempt(walls->launch->arena)))
		notice_send(walls, NOTICE_TRIED_TO_CONNECT, 0, "");
	return notice_send(walls, kind, keeper->status, "");
}

static void stay_with_the_rest(struct keeper *keeper)
{
	const int64_t deadline = monotonic_ms() + STRAGGLER_MS;

	for (int64_t left; !keeper->deserted && (left = deadline - monotonic_ms()) > 0;)
		if (!serve(keeper, (int)left))
			return;
	if (keeper->deserted)
		return;
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	guard_end(&keeper->guard);
	send_status(keeper, NOTICE_OTHERS_GO_ON);
	keeper->guard.refusals.count = 0;
	while (!keeper->deserted && serve(keeper, -1))
		;
}

static void start(struct keeper *keeper, struct walls *walls)
{
	sigset_t children;

	walls_build(walls);
	/* Its memory holds the variables that the command isn't given. */
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	keeper->command = start_command(walls, &keeper->listener);
	if (keeper->listener >= 0)
		calls_prefer_same_processor(keeper->listener);
	if (walls->chat)
		chat_announce(walls->chat, keeper->listener);
	if (walls->chat && walls->own_network)
		keeper->ports = ports_begin(walls);
	walls->channel = dup2(walls->channel, STDIN_FILENO);
	close_unneeded(walls, keeper->listener);
	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	keeper->children = signalfd(-1, &children, SFD_NONBLOCK);
	guard_begin(&keeper->guard, walls, walls->guards_names ? keeper->listener : -1);
}

void keeper_run(struct walls *walls, uid_t user, gid_t group)
{
	struct launch *launch = walls->launch;
	struct keeper keeper = {.walls = walls, .status = SIGKILL};

	/* A SIGKILL to polrun's group must leave the keeper to clear up. */
	setpgid(0, 0);
	if (walls->chat)
		notice_give_up_if(walls, NOTICE_FAILED, chat_join(walls));
	else if (walls->namespaces)
		walls_set_up_namespaces(walls, user, group);
	else
		prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
	start(&keeper, walls);
	while (!keeper.reaped && serve(&keeper, -1))
		;
	if (walls->chat && keeper.reaped)
		stay_with_the_rest(&keeper);
	const bool ended_others = end_all(&keeper);
	guard_end(&keeper.guard);
	if (!walls->namespaces && !launch->roots.chat_temp)
		remove_tree(launch->arena, walls->temp);
	if (!send_status(&keeper, ended_others ? NOTICE_OTHERS_ENDED : NOTICE_STATUS)) {
		/* polrun was killed, so its last look falls to the keeper. */
		struct run run = {.moved = keeper.guard.refusals};
		if (!walls->guards_names)
			watch_sweep(&launch->plan, &run.moved);
		report_moved_names(launch, &run);
	}
	guard_close(&keeper.guard);
	_exit(0);
}
