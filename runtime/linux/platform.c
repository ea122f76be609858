/* The supervisor's side: which walls this kernel can give, and the keeper's start and end. */
#include "base/file.h"
#include "runtime/linux/chat.h"
#include "runtime/linux/remedy.h"
#include "runtime/plan/caches.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char keeper_died[] = "the sandbox's first process has died";

static const struct {
	int before_abi; /* 0: on every kernel */
	const char *text;
} limits[] = {
	{0,
         "a command can reach a file outside through an existing hard link, or if it is given as a standard stream"},
	{0,
         "a secret or protected file that you save while a command runs is open to it for a moment"},
	{0,
         "a protected file that appears while a foreground command is busy is renamed to NAME.moved-by-polrun, even if you made it"},
	{0,
         "a command that can write may read secrets inside dependency folders such as node_modules"},
	{0,
         "a .env file that equals its staged or committed version is not hidden, and a command that may commit can stage one"},
	{ABI_SOCKET_FILES,
         "a socket that the host makes after launch, outside /run, can be reached"},
	{ABI_REFER, "renaming a file into another folder fails as if between file systems"},
};

void platform_mark_places(struct launch *launch)
{
	static const char *const devices[] = {"/dev/null",   "/dev/zero",    "/dev/full",
	                                      "/dev/random", "/dev/urandom", "/dev/tty"};
	struct plan *plan = &launch->plan;

	plan_mark(plan, (struct step){.path = "/proc", .view = VIEW_PRIVATE, .grant = true});
	plan_mark(plan, (struct step){.path = PRIVATE_SHM, .view = VIEW_PRIVATE, .grant = true});
	sockets_mark(launch);
	if (plan->rules.disabled)
		return;
	/* The host's /dev holds the user's other terminals, cameras and sound cards. */
	plan_mark(plan, (struct step){.path = "/dev", .view = VIEW_EMPTY});
	plan_mark(plan, (struct step){.path = "/dev/pts", .view = VIEW_PRIVATE, .grant = true});
	for (size_t i = 0; i < COUNT_OF(devices); i++)
		plan_mark(plan,
		          (struct step){devices[i], PLACE_DEVICE, VIEW_READ_ONLY, .grant = true});
}

static void lack(struct sandbox *sandbox, unsigned walls, const char *cause, const char *fix)
{
	sandbox->missing |= walls;
	if (!sandbox->cause) {
		sandbox->cause = cause;
		sandbox->fix = fix;
	}
}

/* Landlock can't take a right away below a folder that has it. */
static unsigned lost_without_mounts(const struct plan *plan)
{
	const char *writable = plan->root == VIEW_WRITABLE ? "/" : NULL;
	unsigned lost = writable ? WALL_BIT(WALL_PROTECTED) : 0;

	VECTOR_EACH(step, plan->steps) {
		const bool inside = path_is_within(step->path, writable);
		if (step->view == VIEW_WRITABLE && !inside) {
			writable = step->path;
			lost |= WALL_BIT(WALL_PROTECTED);
		}
		if (step->view == VIEW_EMPTY && step->kind != PLACE_SOCKET && inside)
			lost |= WALL_BIT(WALL_SECRETS);
	}
	return lost;
}

static void choose_without_namespaces(struct walls *walls, struct sandbox *sandbox)
{
	struct launch *launch = walls->launch;
	const struct network_rules *network = &launch->bundle.rules.network;

	sandbox->missing |= WALL_BIT(WALL_METADATA) | WALL_BIT(WALL_PRIVATE_TEMP) |
	                    WALL_BIT(WALL_HIDDEN_PROCESSES) | lost_without_mounts(&launch->plan);
	if (walls->landlock < ABI_TRUNCATE)
		sandbox->missing |= WALL_BIT(WALL_WRITES);
	if (walls->landlock < ABI_SCOPES)
		sandbox->missing |= WALL_BIT(WALL_SIGNALS);
	if (launch->bundle.rules.limits.processes)
		sandbox->missing |= WALL_BIT(WALL_PROCESS_LIMIT);
	walls->filters[FILTER_NO_HOST_IPC] = true;
	if (!network_is_confined(network, network->mode) || launch->options.no_sockets)
		return;
	sandbox->missing |= WALL_BIT(WALL_LOOPBACK);
	/* A port rule names no address, so it is a weaker wall than no sockets at all. */
	const bool needs_ports = network->mode != NETWORK_OFF || network->host_ports.count;
	walls->limits_ports = needs_ports && walls->landlock >= ABI_TCP_PORTS;
	walls->filters[walls->limits_ports ? FILTER_TCP_ONLY : FILTER_NO_NETWORK] = true;
	if (walls->limits_ports)
		sandbox->missing |= WALL_BIT(WALL_NETWORK);
	else if (needs_ports)
		VECTOR_PUSH(launch->arena, sandbox->limits,
		            "this kernel can't limit the network to the proxy, so there is none");
}

static void choose(struct walls *walls, struct sandbox *sandbox)
{
	struct launch *launch = walls->launch;
	const struct sandbox_rules *rules = &launch->bundle.rules;
	const bool no_sockets = launch->options.no_sockets;

	walls->own_network = walls->namespaces && !no_sockets &&
	                     network_is_confined(&rules->network, rules->network.mode);
	walls->filters[FILTER_MAIN] = true;
	walls->filters[FILTER_NO_EXEC] = !rules->exec;
	walls->filters[FILTER_NO_NETWORK] = no_sockets;
	if (!walls->namespaces)
		choose_without_namespaces(walls, sandbox);
	if (!walls->landlock)
		lack(sandbox, WALL_BIT(WALL_SPECIAL_FILES), "this kernel has no Landlock",
		     "use Linux 5.13 or later, with landlock in its lsm= list");
	if (rules->limits.processes && getuid() == 0)
		lack(sandbox, WALL_BIT(WALL_PROCESS_LIMIT), "no limit on processes binds root",
		     "run polrun as an ordinary user");

	/* Where nothing else keeps the host's sockets away, the command can't make a socket. */
	const bool files_held =
		walls->landlock >= ABI_SOCKET_FILES || (walls->namespaces && !no_sockets);
	const bool abstract_held = walls->landlock >= ABI_SCOPES || walls->own_network;
	if (files_held && abstract_held)
		return;
	if (rules->network.unix_sockets.count)
		lack(sandbox, WALL_BIT(WALL_HOST_SOCKETS),
		     "on this kernel, allowUnixSockets with the host's network opens all abstract sockets",
		     "use Linux 6.12 or later");
	else
		walls->filters[FILTER_NO_UNIX] = true;
}

static bool receive(int channel, struct notice *notice, pid_t *sender)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(struct ucred))];
	} control = {0};
	struct iovec content = {notice, sizeof *notice};
	struct msghdr message = {.msg_iov = &content,
	                         .msg_iovlen = 1,
	                         .msg_control = &control,
	                         .msg_controllen = sizeof control};
	struct ucred credentials;

	if (UNINTERRUPTED(recvmsg(channel, &message, 0)) != sizeof *notice)
		return false;
	memcpy(&credentials, CMSG_DATA(&control.header), sizeof credentials);
	*sender = credentials.pid;
	return true;
}

/* A passing shortage is no reason to settle for weaker walls. A quota may be meant to last. */
static void do_without_namespaces(struct walls *walls, struct sandbox *sandbox, int error)
{
	if (error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE)
		return;
	walls->has_own_proc = walls->namespaces = false;
	sandbox->over_quota = error == ENOSPC || error == EUSERS;
}

/* Returns NULL, or what failed; if that is the namespaces, walls->namespaces is false after it. */
static const char *await_start(struct walls *walls, struct sandbox *sandbox)
{
	struct launch *launch = walls->launch;
	struct notice notice;
	pid_t sender;

	walls->has_own_proc = walls->namespaces;
	while (receive(sandbox->events, &notice, &sender)) {
		if (notice.kind == NOTICE_STARTED && sender > 0) {
			sandbox->command = sender;
			sandbox->guards_names = notice.status;
			return NULL;
		}
		if (notice.kind == NOTICE_NO_NAMESPACES)
			do_without_namespaces(walls, sandbox, notice.status);
		walls->failed_caches = notice.caches;
		if (notice.kind != NOTICE_NO_PROC)
			return arena_strdup(launch->arena, notice.text);
		walls->has_own_proc = false;
		lack(sandbox, WALL_BIT(WALL_HIDDEN_PROCESSES),
		     "a new /proc can't be mounted, since parts of this machine's are covered",
		     "start the container with `docker run --security-opt systempaths=unconfined`");
		if (!launch->bundle.rules.allow_degraded)
			return sandbox->cause;
	}
	return keeper_died;
}

static const char *start_keeper(struct walls *walls, struct sandbox *sandbox)
{
	unsigned long flags = SIGCHLD;
	const uid_t user = geteuid();
	const gid_t group = getegid();
	int channel[2];

	if (walls->namespaces && !walls->chat)
		flags |= CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) != 0 ||
	    setsockopt(channel[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) != 0)
		return walls_failure(walls, "make a socket pair", NULL);
	walls->channel = channel[1];
	const pid_t keeper = (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);
	if (keeper == 0) {
		close(channel[0]);
		keeper_run(walls, user, group);
	}
	const int error = errno;
	close(channel[1]);
	if (keeper > 0) {
		sandbox->keeper = keeper;
		sandbox->events = channel[0];
		return await_start(walls, sandbox);
	}
	close(channel[0]);
	if (!walls->chat)
		do_without_namespaces(walls, sandbox, error);
	errno = error;
	return walls_failure(walls, flags & CLONE_NEWUSER ? "make them" : "start a process", NULL);
}

static const char *attempt(struct walls *walls, struct sandbox *sandbox)
{
	struct launch *launch = walls->launch;
	const char *lasting = launch->roots.chat_temp;
	const bool on_disk = !walls->namespaces && !lasting;

	choose(walls, sandbox);
	if (sandbox->missing && !launch->bundle.rules.allow_degraded)
		return sandbox->cause;
	walls->temp = on_disk   ? mkdtemp(arena_printf(launch->arena, "%s/polrun.XXXXXX",
	                                               launch->roots.temp))
	              : lasting ? lasting
	                        : PRIVATE_TEMP;
	if (!walls->temp)
		return walls_failure(walls, "make a folder in", launch->roots.temp);
	launch->shares_network = walls->chat && walls->own_network;
	const char *problem = launch_connect(launch, walls->temp, walls->own_network);
	if (!problem)
		problem = start_keeper(walls, sandbox);
	if (problem && on_disk)
		rmdir(walls->temp);
	return problem;
}

static bool has_layers(const struct plan *plan)
{
	VECTOR_EACH(step, plan->steps)
		if (step->layer)
			return true;
	return false;
}

static void do_without_layers(struct launch *launch, uint64_t caches)
{
	launch->unlayered_caches |= caches;
	launch_finish_plan(launch);
}

/* Only the keeper finds out whether a cache can have a layer. Each round has fewer of them. */
static const char *attempt_with_layers(struct walls *walls, struct sandbox *sandbox)
{
	struct launch *launch = walls->launch;

	walls->cache_slot = -1;
	if (has_layers(&launch->plan) &&
	    (walls->cache_slot = cache_store_take_slot(
		     launch->arena, &launch->roots, walls->chat ? launch->options.chat : NULL)) < 0)
		do_without_layers(launch, ALL_CACHES);
	for (;;) {
		walls->failed_caches = 0;
		const char *problem = attempt(walls, sandbox);
		if (!(walls->failed_caches & ~launch->unlayered_caches))
			return problem;
		platform_finish(sandbox);
		*sandbox = (struct sandbox){0};
		do_without_layers(launch, walls->failed_caches);
	}
}

static void describe(const struct walls *walls, struct sandbox *sandbox)
{
	struct arena *arena = walls->launch->arena;
	const char *const truth[] = {"false", "true"};
	const bool started = sandbox->command > 0;
	const struct capability capabilities[] = {
		{"landlockAbi", arena_printf(arena, "%d", walls->landlock)},
		{"userNamespaces", truth[walls->namespaces]},
		{"freshProc", truth[walls->has_own_proc]},
		{"seccomp", started ? "true" : "null"},
	};

	for (size_t i = 0; i < COUNT_OF(capabilities); i++)
		VECTOR_PUSH(arena, sandbox->capabilities, capabilities[i]);
	if (started && !sandbox->guards_names && !walls->launch->plan.read_only)
		VECTOR_PUSH(arena, sandbox->limits,
		            "a new protected name is moved aside, whoever made it");
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (!limits[i].before_abi ||
		    (walls->landlock < limits[i].before_abi && walls->namespaces))
			VECTOR_PUSH(arena, sandbox->limits, limits[i].text);
	if (walls->filters[FILTER_NO_UNIX])
		VECTOR_PUSH(
			arena, sandbox->limits,
			"to keep the host's sockets away, the command gets no unix socket but pairs");
}

const char *platform_start(struct launch *launch, struct sandbox *sandbox)
{
	struct walls walls = {.launch = launch, .landlock = landlock_abi(), .namespaces = true};

	if (!launch->bundle.filters[ARCH_NATIVE][FILTER_MAIN].count)
		return "the bundle holds no syscall filter for this machine; run polc build here";
	/* Only Landlock keeps one command of a chat out of another's memory and files. */
	const char *no_chat = !launch->options.chat ? NULL
	                      : walls.landlock      ? chat_find(launch, &walls.chat)
	                                            : "this kernel has no Landlock";
	const char *problem = attempt_with_layers(&walls, sandbox);
	if (!walls.namespaces) {
		platform_finish(sandbox);
		do_without_layers(launch, ALL_CACHES);
		walls = (struct walls){.launch = launch, .landlock = walls.landlock};
		*sandbox = (struct sandbox){
			.cause = arena_printf(launch->arena, "user namespaces don't work here (%s)",
		                              problem),
			.fix = remedy_for_namespaces(launch->arena),
			.over_quota = sandbox->over_quota};
		problem = walls.landlock ? attempt(&walls, sandbox)
		                         : arena_printf(launch->arena,
		                                        "%s, and there is no Landlock either",
		                                        sandbox->cause);
	}
	sandbox->in_chat = walls.chat;
	sandbox->no_chat = no_chat;
	describe(&walls, sandbox);
	return problem;
}

struct event platform_next_event(struct launch *launch, struct sandbox *sandbox)
{
	struct notice notice;
	pid_t sender;

	if (!receive(sandbox->events, &notice, &sender))
		return (struct event){.kind = EVENT_FAILED, .problem = keeper_died};
	if (notice.kind == NOTICE_TRIED_TO_CONNECT) {
		network_note_attempt(launch->network);
		return platform_next_event(launch, sandbox);
	}
	if (notice.kind == NOTICE_REFUSAL) {
		const char *path = arena_strdup(launch->arena, notice.text);
		const char *new_path =
			*notice.new_name
				? path_join(launch->arena, path_parent(launch->arena, path),
		                            notice.new_name)
				: NULL;
		return (struct event){.kind = EVENT_REFUSAL,
		                      .name = {path, new_path, notice.status, notice.refused}};
	}
	if (notice.kind == NOTICE_OTHERS_ENDED || notice.kind == NOTICE_OTHERS_GO_ON)
		return (struct event){.kind = EVENT_ENDED,
		                      .status = notice.status,
		                      .others = notice.kind == NOTICE_OTHERS_ENDED ? OTHERS_ENDED
		                                                                   : OTHERS_GO_ON};
	if (notice.kind != NOTICE_STATUS)
		return (struct event){.kind = EVENT_FAILED,
		                      .problem = arena_strdup(launch->arena, notice.text)};
	return (struct event){.kind = WIFSTOPPED(notice.status) ? EVENT_STOPPED : EVENT_ENDED,
	                      .status = notice.status};
}

void platform_kill(const struct sandbox *sandbox)
{
	shutdown(sandbox->events, SHUT_WR);
}

void platform_terminate(const struct sandbox *sandbox)
{
	send(sandbox->events, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void platform_finish(struct sandbox *sandbox)
{
	if (!sandbox->keeper)
		return;
	platform_kill(sandbox);
	UNINTERRUPTED(waitpid(sandbox->keeper, NULL, 0));
	close(sandbox->events);
	sandbox->keeper = 0;
}

int platform_watch_process(pid_t process)
{
	return (int)syscall(SYS_pidfd_open, process, 0);
}

int platform_rename_new(int folder, const char *from, const char *to)
{
	struct stat status;

	if (syscall(SYS_renameat2, folder, from, folder, to, RENAME_NOREPLACE) == 0)
		return 0;
	if (errno != EINVAL)
		return errno;
	/* NFS and some FUSE file systems take no flags. */
	if (fstatat(folder, to, &status, AT_SYMLINK_NOFOLLOW) == 0)
		return EEXIST;
	return renameat(folder, from, folder, to) == 0 ? 0 : errno;
}
