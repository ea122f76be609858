/*
 * The holder: process 1 of a chat. It reaps orphans, and ends the processes of a command whose
 * keeper was killed. When it ends, the kernel ends every process of the chat.
 *
 * It has no socket with a name, reads nothing that a command writes, and can't be traced by one.
 */
#include "base/file.h"
#include "policy/rules/chat_places.h"
#include "runtime/linux/chat.h"
#include "runtime/network/namespace.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/capability.h>

enum {
	READY = 3, /* the descriptor on which the holder says READY_WORD, or what failed */
	IDLE_MS = 24 * 60 * 60 * 1000,
	LOOK_MS = 60 * 1000, /* for its file, where inotify has run out */
};

#define READY_WORD "ready"

/* The first entries of the holder's poll(). The rest are lifelines. */
enum { WAIT_INBOX, WAIT_SIGNALS, WAIT_FILE, WAIT_COUNT };

struct holder {
	struct arena *arena;
	int file;
	VECTOR(struct pollfd) waited;
};

static void say(const char *text)
{
	file_write_all(READY, text, strlen(text));
}

static _Noreturn void give_up(const char *what)
{
	const char *const parts[] = {"can't ", what, ": ", strerror(errno)};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		say(parts[i]);
	_exit(EXIT_OWN_FAILURE);
}

/* It takes this one to see which command a process belongs to. */
static bool keep_tracing_capability(void)
{
	const struct __user_cap_header_struct version = {_LINUX_CAPABILITY_VERSION_3, 0};
	const uint32_t one = CAP_TO_MASK(CAP_SYS_PTRACE);
	const struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {{one, one, one}};

	return syscall(SYS_capset, &version, kept) == 0 &&
	       prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_SYS_PTRACE, 0, 0) == 0;
}

/* Executing polrun anew drops the first command's words and variables from its memory. */
static _Noreturn void become_holder(const struct launch *launch, uid_t user, gid_t group)
{
	const char *const words[] = {"polrun", "--hold", launch->options.chat, NULL};

	if (!walls_map_user(launch->arena, user, group))
		give_up("map the user");
	if (namespace_open() < 0)
		give_up("bring loopback up");
	const char *problem = holder_mount_all(launch);
	if (problem) {
		say(problem);
		_exit(EXIT_OWN_FAILURE);
	}
	if (chdir("/") != 0 || !keep_tracing_capability())
		give_up("give up privileges");
	syscall(SYS_execve, "/proc/self/exe", words, (const char *const[]){NULL});
	give_up("run polrun");
}

/* This process ends at once, so that a host that kills a command's whole tree misses the holder. */
static _Noreturn void start_orphan(const struct launch *launch, int ready)
{
	const uid_t user = geteuid();
	const gid_t group = getegid();

	dup2(ready, READY);
	fcntl(READY, F_SETFD, 0);
	syscall(SYS_close_range, READY + 1, ~0u, 0);
	const int nothing = open("/dev/null", O_RDWR);
	for (int stream = 0; stream <= STDERR_FILENO; stream++)
		if (dup2(nothing, stream) < 0)
			give_up("open /dev/null");
	close(nothing);
	setsid();
	const long holder = syscall(SYS_clone,
	                            CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC |
	                                    CLONE_NEWNS | SIGCHLD,
	                            NULL, NULL, NULL, NULL);
	if (holder == 0)
		become_holder(launch, user, group);
	if (holder < 0)
		give_up("make namespaces");
	_exit(0);
}

const char *holder_start(const struct launch *launch)
{
	struct buffer said = {.arena = launch->arena};
	int ready[2];

	if (pipe2(ready, O_CLOEXEC) != 0)
		return arena_printf(launch->arena, "can't make a pipe: %s", strerror(errno));
	const pid_t child = fork();
	if (child == 0)
		start_orphan(launch, ready[1]);
	const int error = errno;
	close(ready[1]);
	file_read_descriptor(ready[0], PIPE_BUF, &said);
	close(ready[0]);
	if (child < 0)
		return arena_printf(launch->arena, "can't start a process: %s", strerror(error));
	UNINTERRUPTED(waitpid(child, NULL, 0));
	if (text_equal(buffer_text(&said), READY_WORD))
		return NULL;
	return said.length ? buffer_text(&said) : "the holder has died";
}

static void wait_for(struct holder *holder, int descriptor, short events)
{
	VECTOR_PUSH(holder->arena, holder->waited, (struct pollfd){descriptor, events, 0});
}

static void open_inbox(struct holder *holder)
{
	struct rlimit limit;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0 || ends[0] != HOLDER_INBOX)
		give_up("make a socket pair");
	wait_for(holder, ends[1], POLLIN);
	/* Each running command takes a descriptor. */
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

/* The kernel drops any other signal to a process 1, but for SIGKILL and SIGSTOP from outside. */
static void take_signals(struct holder *holder)
{
	sigset_t taken;

	sigemptyset(&taken);
	sigaddset(&taken, SIGTERM);
	sigprocmask(SIG_SETMASK, &taken, NULL);
	signal(SIGCHLD, SIG_IGN); /* which reaps */
	wait_for(holder, signalfd(-1, &taken, SFD_NONBLOCK), POLLIN);
}

static void take_file(struct holder *holder, const char *folder)
{
	const char *path = path_join(holder->arena, folder, CHAT_HOLDER_FILE);
	int changes = inotify_init1(IN_NONBLOCK);

	if (inotify_add_watch(changes, path, IN_ATTRIB) < 0)
		descriptor_close(&changes);
	wait_for(holder, changes, POLLIN);
	holder->file = open(path, O_RDWR);
	if (holder->file < 0 || !chat_lock(holder->file, CHAT_LOCK_RUNNING, false))
		give_up("lock the chat's file");
}

/* A keeper sends its mount namespace, its listener, and a farewell once nothing is left. */
static void close_lifeline(int lifeline)
{
	struct wire_record record;
	int held[2] = {-1, -1};
	bool farewell = false;

	for (size_t i = 0; wire_receive(lifeline, &record); i++) {
		farewell = record.kind == WIRE_END;
		if (i < COUNT_OF(held))
			held[i] = record.descriptor;
	}
	if (!farewell && held[0] >= 0 && !members_end(held[0], held[1]))
		kill(-1, SIGKILL);
	descriptor_close(&held[0]);
	descriptor_close(&held[1]);
	close(lifeline);
}

static void serve_keepers(struct holder *holder)
{
	struct wire_record record;
	size_t kept = WAIT_COUNT;

	for (size_t i = WAIT_COUNT; i < holder->waited.count; i++)
		if (holder->waited.items[i].revents)
			close_lifeline(holder->waited.items[i].fd);
		else
			holder->waited.items[kept++] = holder->waited.items[i];
	holder->waited.count = kept;
	if (holder->waited.items[WAIT_INBOX].revents &&
	    wire_receive(holder->waited.items[WAIT_INBOX].fd, &record) && record.descriptor >= 0)
		wait_for(holder, record.descriptor, 0);
}

/* A sender outside the PID namespace has no number in it. */
static bool is_told_to_end(const struct pollfd *signals)
{
	struct signalfd_siginfo taken;

	return signals->revents && read(signals->fd, &taken, sizeof taken) == sizeof taken &&
	       taken.ssi_code == SI_USER && taken.ssi_pid == 0;
}

static bool file_is_deleted(const struct holder *holder)
{
	char events[sizeof(struct inotify_event) + NAME_MAX + 1];
	struct stat status;

	(void)!read(holder->waited.items[WAIT_FILE].fd, events, sizeof events);
	return fstat(holder->file, &status) != 0 || status.st_nlink == 0;
}

/* Returns whether the chat is over. After a SIGTERM it may go on, with a new holder. */
static bool hold(struct holder *holder)
{
	const bool watches = holder->waited.items[WAIT_FILE].fd >= 0;

	for (int64_t last_use = monotonic_ms(); monotonic_ms() - last_use < IDLE_MS;) {
		struct pollfd *waited = holder->waited.items;
		const int ready = poll(waited, holder->waited.count, watches ? IDLE_MS : LOOK_MS);
		if (is_told_to_end(&waited[WAIT_SIGNALS]))
			return false;
		if ((ready == 0 || waited[WAIT_FILE].revents) && file_is_deleted(holder))
			break;
		if (holder->waited.count > WAIT_COUNT || waited[WAIT_INBOX].revents)
			last_use = monotonic_ms();
		serve_keepers(holder);
	}
	return true;
}

const char *platform_hold(struct arena *arena, const char *folder)
{
	struct holder holder = {.arena = arena};

	/* kill(-1) must never be tried anywhere else. */
	if (getpid() != 1 || fcntl(READY, F_GETFD) < 0)
		return "--hold is for polrun's own use";
	prctl(PR_SET_NAME, "polrun", 0, 0, 0);
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	open_inbox(&holder);
	take_signals(&holder);
	if (!calls_can_be_intercepted())
		give_up("watch a command's connections with a seccomp listener");
	take_file(&holder, folder);
	say(READY_WORD);
	close(READY);
	if (hold(&holder)) {
		kill(-1, SIGKILL);
		chat_remove_folders(arena, folder);
	}
	return NULL;
}
