/*
 * The keeper builds the walls, starts the command, and ends all that is left of it. It stays
 * outside the Landlock domain and the filters, and reads nothing that the command writes.
 */
#include "base/file.h"
#include "runtime/linux/walls.h"
#include "runtime/supervise/report.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/capability.h>
#include <linux/close_range.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>

enum { SNMP_LIMIT = 1 << 16, MAKER_STACK_SIZE = 1 << 14 };

/* Shared with the command's process until that executes. */
struct start {
	const struct walls *walls;
	int ruleset;
	struct filter filters[FILTER_KIND_COUNT];
	uint64_t exec_key[2], other_processes;
	const char *volatile failed;
	volatile int error;
};

const char *walls_failure(const struct walls *walls, const char *what, const char *path)
{
	return arena_printf(walls->launch->arena, "can't %s%s%s: %s", what, path ? " " : "",
	                    path ? path : "", strerror(errno));
}

static bool notify(const struct walls *walls, enum notice_kind kind, int status, const char *text)
{
	struct notice notice = {.kind = kind, .status = status};

	memcpy(notice.text, text, strnlen(text, sizeof notice.text - 1));
	return send(walls->channel, &notice, sizeof notice, MSG_NOSIGNAL) == sizeof notice;
}

static void give_up_if(const struct walls *walls, enum notice_kind kind, const char *problem)
{
	if (!problem)
		return;
	notify(walls, kind, 0, problem);
	_exit(EXIT_OWN_FAILURE);
}

static bool write_setting(const char *path, const char *text)
{
	const int file = open(path, O_WRONLY | O_CLOEXEC);

	return file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0;
}

/*
 * A network namespace takes as long to make as all the mounts, so a second process makes it
 * meanwhile. That one shares the keeper's memory and descriptors, and leaves a socket of the new
 * namespace among them.
 */
__attribute__((no_sanitize("address"))) static int make_network(void *handle)
{
	static struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};

	if (syscall(SYS_unshare, CLONE_NEWNET) == 0)
		*(int *)handle = (int)syscall(SYS_socket, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (*(int *)handle < 0)
		return errno;
	/* A head start for network_enter(), which does this again and reports a failure. */
	syscall(SYS_ioctl, *(int *)handle, SIOCSIFFLAGS, &loopback);
	return 0;
}

static void join_network(struct walls *walls, pid_t maker, const int *handle)
{
	int status = 0;

	if (waitpid(maker, &status, __WALL) == maker && *handle < 0) {
		errno = WEXITSTATUS(status);
		give_up_if(walls, errno == ENOMEM ? NOTICE_FAILED : NOTICE_NO_NAMESPACES,
		           walls_failure(walls, "make one for the network", NULL));
	}
	if (setns(ioctl(*handle, SIOCGSKNS), CLONE_NEWNET) != 0)
		give_up_if(walls, NOTICE_FAILED, walls_failure(walls, "enter the network", NULL));
	give_up_if(walls, NOTICE_FAILED, network_enter(walls->launch->network));
}

static void enter_namespaces(struct walls *walls, uid_t user, gid_t group)
{
	struct launch *launch = walls->launch;
	struct mounts *mounts;
	static max_align_t stack[MAKER_STACK_SIZE / sizeof(max_align_t)];
	int handle = -1;
	const pid_t maker = walls->own_network ? clone(make_network, stack + COUNT_OF(stack),
	                                               CLONE_VM | CLONE_FILES, &handle)
	                                       : 0;

	if (maker < 0)
		give_up_if(walls, NOTICE_FAILED, walls_failure(walls, "start a process", NULL));
	/* The command is the same user inside; every other user looks like nobody. */
	if (!write_setting("/proc/self/uid_map",
	                   arena_printf(launch->arena, "%u %u 1", user, user)) ||
	    !write_setting("/proc/self/setgroups", "deny") ||
	    !write_setting("/proc/self/gid_map",
	                   arena_printf(launch->arena, "%u %u 1", group, group)))
		give_up_if(walls, NOTICE_NO_NAMESPACES, walls_failure(walls, "map the user", NULL));
	give_up_if(walls, NOTICE_NO_NAMESPACES, mounts_begin(walls, &mounts));
	if (!walls->has_own_proc) {
		notify(walls, NOTICE_NO_PROC, 0, "");
		if (!launch->bundle.rules.allow_degraded)
			_exit(EXIT_OWN_FAILURE);
	}
	give_up_if(walls, NOTICE_FAILED, mounts_follow_plan(mounts));
	if (walls->own_network)
		join_network(walls, maker, &handle);
	/* The working folder is still on the mount that it was on, beneath all the new ones. */
	if (chdir(launch->options.action == ACTION_RUN ? launch->folder : "/") != 0)
		give_up_if(walls, NOTICE_FAILED,
		           walls_failure(walls, "start in a folder that the sandbox hides,",
		                         launch->folder));
}

static void prepare_start(struct start *start)
{
	const struct walls *walls = start->walls;
	struct launch *launch = walls->launch;
	struct sysinfo machine;

	if (walls->landlock)
		give_up_if(walls, NOTICE_FAILED, landlock_build(walls, &start->ruleset));
	memcpy(start->filters, launch->bundle.filters[ARCH_NATIVE], sizeof start->filters);
	if (walls->filters[FILTER_NO_EXEC]) {
		if (getrandom(start->exec_key, sizeof start->exec_key, 0) != sizeof start->exec_key)
			give_up_if(walls, NOTICE_FAILED,
			           walls_failure(walls, "get random bytes", NULL));
		start->filters[FILTER_NO_EXEC] = bundle_filter_with_key(
			launch->arena, start->filters[FILTER_NO_EXEC], start->exec_key);
	}
	/* The limit counts the keeper too, or without a namespace all of the user's processes. */
	start->other_processes = !walls->namespaces && sysinfo(&machine) == 0 ? machine.procs : 1;
}

static bool load_filter(struct filter filter)
{
	const struct sock_fprog program = {(unsigned short)filter.count,
	                                   (void *)filter.instructions};

	/* Older kernels would else slow the command down, to shield it from its own code. */
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
	               &program) == 0;
}

/* Returns NULL, or what failed. */
static const char *confine(const struct start *start)
{
	const struct walls *walls = start->walls;
	const struct __user_cap_header_struct version = {_LINUX_CAPABILITY_VERSION_3, 0};
	const struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
	const char *failed = command_enter(walls->launch, start->other_processes);

	if (failed)
		return failed;
	if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0u, CLOSE_RANGE_CLOEXEC) != 0)
		return "close the inherited descriptors";
	VECTOR_EACH(descriptor, walls->launch->options.kept_descriptors)
		fcntl(*descriptor, F_SETFD, 0);
	/* With no_new_privs, not even root gets a capability back by executing. */
	if (syscall(SYS_capset, &version, none) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
		return "give up privileges";
	if (walls->landlock && syscall(SYS_landlock_restrict_self, start->ruleset, 0) != 0)
		return "enter the Landlock ruleset";
	if (!notify(walls, NOTICE_STARTED, 0, ""))
		return "reach the supervisor";
	/* The main filter goes last: a policy's rules may forbid loading another. */
	for (int kind = FILTER_KIND_COUNT - 1; kind >= 0; kind--)
		if (walls->filters[kind] && !load_filter(start->filters[kind]))
			return "load the syscall filter";
	return NULL;
}

static void execute(const char *path, char *const *arguments, char *const *environment,
                    const void *data)
{
	const uint64_t *key = data;

	syscall(SYS_execve, path, arguments, environment, 0, key[0], key[1]);
}

static _Noreturn void become_command(struct start *start)
{
	const struct launch *launch = start->walls->launch;

	start->failed = confine(start);
	start->error = errno;
	if (start->failed || launch->options.action != ACTION_RUN)
		_exit(0);
	command_execute(launch, execute, start->exec_key);
}

static pid_t start_command(struct start *start)
{
	/* NOLINTBEGIN(clang-analyzer-unix.Vfork): the child touches `start` and its own stack alone
	 */
	const pid_t command = vfork();

	if (command == 0)
		become_command(start);
	/* NOLINTEND(clang-analyzer-unix.Vfork) */
	if (command < 0) {
		start->failed = "start a process";
		start->error = errno;
	}
	errno = start->error;
	if (start->failed)
		give_up_if(start->walls, NOTICE_FAILED,
		           walls_failure(start->walls, start->failed, NULL));
	return command;
}

/* Reaps orphans, and passes the command's stops on. False if the supervisor ended it or is gone. */
static bool wait_for_command(const struct walls *walls, pid_t command, int *status)
{
	sigset_t children;
	struct signalfd_siginfo taken;
	int change;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	struct pollfd waited[] = {{walls->channel, POLLIN, 0},
	                          {signalfd(-1, &children, SFD_NONBLOCK), POLLIN, 0}};
	while (waited[1].fd >= 0 && UNINTERRUPTED(poll(waited, COUNT_OF(waited), -1)) > 0 &&
	       !waited[0].revents) {
		(void)!read(waited[1].fd, &taken, sizeof taken);
		for (pid_t child;
		     (child = waitpid(-1, &change, WNOHANG | WUNTRACED | __WALL)) > 0;) {
			if (child == command && !WIFSTOPPED(change)) {
				*status = change;
				return true;
			}
			if (child == command)
				notify(walls, NOTICE_STATUS, change, "");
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

/* The table is pairs of lines: the counters' names, and their values. */
static bool has_counted(const char *table, const char *name)
{
	const char *at = strstr(table, name), *value = at ? strchr(at, '\n') : NULL;

	for (; value && at >= table && *at != '\n'; at--)
		if (*at == ' ')
			value = strchr(value + 1, ' ');
	return value && value[1] != '0';
}

/* The kernel counts connections that found no route, and queries to a resolver on loopback. */
static bool tried_to_connect(struct arena *arena)
{
	struct buffer text = {.arena = arena};

	buffer_add_char(&text, '\n');
	file_read("/proc/self/net/snmp", SNMP_LIMIT, &text);
	return has_counted(buffer_text(&text), " OutNoRoutes") ||
	       has_counted(buffer_text(&text), " NoPorts");
}

void keeper_run(struct walls *walls, uid_t user, gid_t group)
{
	struct launch *launch = walls->launch;
	struct start start = {.walls = walls};
	int status = SIGKILL;

	/* A SIGKILL to polrun's group must leave the keeper to clear up. */
	setpgid(0, 0);
	if (walls->namespaces)
		enter_namespaces(walls, user, group);
	else
		prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
	/* Its memory holds the variables that the command isn't given. */
	prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
	prepare_start(&start);
	const pid_t command = start_command(&start);

	walls->channel = dup2(walls->channel, STDIN_FILENO);
	close(STDOUT_FILENO);
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0u, 0);
	end_all(walls, command, wait_for_command(walls, command, &status));
	if (!walls->namespaces)
		temp_remove(launch->arena, walls->temp);
	if (status && walls->own_network && tried_to_connect(launch->arena))
		notify(walls, NOTICE_TRIED_TO_CONNECT, 0, "");
	if (!notify(walls, NOTICE_STATUS, status, "")) {
		/* polrun was killed, so its last look falls to the keeper. */
		struct run run = {0};
		watch_sweep(&launch->plan, &run.moved);
		report_moved_names(launch, &run);
	}
	_exit(0);
}
