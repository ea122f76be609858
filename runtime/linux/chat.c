/* Finding a chat's holder, and a keeper's way into its namespaces. See chat.h. */
#include "runtime/linux/chat.h"

#include "base/file.h"
#include "policy/rules/chat_places.h"
#include "runtime/network/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STATUS_LIMIT = 4096 };

/* The second look at the lock proves that the descriptor is of that process, not of a later one. */
static bool open_holder(int file, struct chat *chat)
{
	const pid_t holder = chat_lock_owner(file, CHAT_LOCK_RUNNING);

	errno = ESRCH;
	chat->holder = holder > 0 ? platform_watch_process(holder) : -1;
	chat->inbox = chat->holder >= 0 && chat_lock_owner(file, CHAT_LOCK_RUNNING) == holder
	                      ? (int)syscall(SYS_pidfd_getfd, chat->holder, HOLDER_INBOX, 0)
	                      : -1;
	if (chat->inbox < 0)
		descriptor_close(&chat->holder);
	return chat->inbox >= 0;
}

static const char *failure(const struct launch *launch, const char *what)
{
	return arena_printf(launch->arena, "can't %s: %s", what, strerror(errno));
}

/* Two first commands take turns, and the second finds the holder of the first. */
static const char *find_in_turn(const struct launch *launch, int file, struct chat *chat)
{
	if (!chat_lock(file, CHAT_LOCK_TURN, true))
		return failure(launch, "lock the chat's file");
	const char *problem =
		chat_lock_owner(file, CHAT_LOCK_RUNNING) ? NULL : holder_start(launch);
	return problem || open_holder(file, chat) ? problem : failure(launch, "reach the holder");
}

const char *chat_find(const struct launch *launch, struct chat **result)
{
	struct chat *chat = ARENA_NEW(launch->arena, struct chat);
	const int file = open(path_join(launch->arena, launch->options.chat, CHAT_HOLDER_FILE),
	                      O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	if (file < 0)
		return failure(launch, "open the chat's file");
	const char *problem = open_holder(file, chat) ? NULL : find_in_turn(launch, file, chat);
	close(file);
	*result = problem ? NULL : chat;
	return problem;
}

/* What is sent down a lifeline waits there, unread, until the keeper has ended. */
static bool throw_lifeline(struct chat *chat)
{
	int ends[2];

	if (!socket_pair(ends))
		return false;
	chat->lifeline = ends[0];
	const bool thrown = wire_send(ends[0], WIRE_NAMESPACE, 0, NULL, chat->mounts) &&
	                    wire_send(chat->inbox, WIRE_NAMESPACE, 0, NULL, ends[1]);
	descriptor_close(&ends[1]);
	return thrown;
}

static bool is_chats_socket(int diag, const struct step *mark)
{
	int file = mark->kind == PLACE_SOCKET && mark->view == VIEW_EMPTY
	                   ? mounts_open_place(mark->path)
	                   : -1;
	const bool found = file >= 0 && listeners_socket_at(diag, file);

	descriptor_close(&file);
	return found;
}

/* Before Landlock's ABI 9, the plan masks each socket that it finds, and can't tell whose it is. */
static void unmask_chats_sockets(struct plan *plan)
{
	int diag = namespace_open();
	size_t kept = 0;

	VECTOR_EACH(mark, plan->marks)
		if (!is_chats_socket(diag, mark))
			plan->marks.items[kept++] = *mark;
	descriptor_close(&diag);
	if (kept == plan->marks.count)
		return;
	plan->marks.count = kept;
	plan->steps.count = plan->pins.count = plan->absent_names.count = 0;
	plan_finish(plan);
}

/* The mounts start as a copy of the caller's, not the holder's, which may be a day old. */
const char *chat_join(const struct walls *walls)
{
	const struct launch *launch = walls->launch;
	const struct network_rules *network = &launch->bundle.rules.network;
	struct chat *chat = walls->chat;

	chat->host_proc = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	/* Only the keeper's children enter the PID namespace. */
	if (setns(chat->holder,
	          CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWIPC |
	                  (network_is_confined(network, network->mode) ? CLONE_NEWNET : 0)) != 0 ||
	    unshare(CLONE_NEWNS) != 0 ||
	    (chat->mounts = openat(chat->host_proc, "self/ns/mnt", O_RDONLY | O_CLOEXEC)) < 0 ||
	    !throw_lifeline(chat))
		return failure(launch, "join the chat's sandbox");
	if (walls->own_network && walls->landlock < ABI_SOCKET_FILES)
		unmask_chats_sockets(&walls->launch->plan);
	return NULL;
}

const char *chat_copy_mounts(const struct walls *walls, const char *const *paths, size_t count,
                             int *copies)
{
	if (setns(walls->chat->holder, CLONE_NEWNS) != 0)
		return failure(walls->launch, "reach the chat's mounts");
	for (size_t i = 0; i < count; i++)
		if ((copies[i] = mounts_copy_place(paths[i])) < 0)
			return walls_failure(walls, "copy the chat's", paths[i]);
	return setns(walls->chat->mounts, CLONE_NEWNS) == 0
	               ? NULL
	               : failure(walls->launch, "return to the command's mounts");
}

void chat_announce(struct chat *chat, int listener)
{
	chat->listener = listener;
	wire_send(chat->lifeline, WIRE_NAMESPACE, 0, NULL, listener);
}

void chat_leave(const struct chat *chat)
{
	if (members_end(chat->mounts, chat->listener))
		wire_send(chat->lifeline, WIRE_END, 0, NULL, -1);
}

/* The last number on a line of /proc/PID/status; 0 if there is no such line. */
static pid_t last_number(const char *status, const char *label)
{
	const char *at = strstr(status, label);
	long number = 0;

	if (!at)
		return 0;
	at += strlen(label);
	for (char *end; *at == '\t'; at = end)
		number = strtol(at + 1, &end, 10);
	return (pid_t)number;
}

void chat_identify(struct chat *chat, pid_t thread)
{
	char path[32], status[STATUS_LIMIT] = "";

	if (thread == chat->last_thread)
		return;
	snprintf(path, sizeof path, "%d/status", thread);
	const int file = openat(chat->host_proc, path, O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		(void)!read(file, status, sizeof status - 1);
		close(file);
	}
	chat->last_thread = thread;
	chat->last_inner_thread = last_number(status, "\nNSpid:");
	chat->last_process = last_number(status, "\nTgid:");
}
