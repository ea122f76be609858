/*
 * Starting a command inside walls that are built. Its process gives up its capabilities, enters
 * the Landlock ruleset and loads the filters before it executes anything. Read confine() first.
 */
#include "runtime/linux/guard.h"
#include "runtime/network/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <linux/capability.h>
#include <linux/close_range.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

/* Shared with the command's process until that executes. */
struct start {
	const struct walls *walls;
	struct filter filters[FILTER_KIND_COUNT];
	uint64_t exec_key[2], other_processes;
	int handover[2]; /* for the listener; -1 if none is wanted */
	unsigned heard;
	volatile bool has_listener, hears_names;
	const char *volatile failed;
	volatile int error;
};

static void prepare_start(struct start *start)
{
	const struct walls *walls = start->walls;
	struct launch *launch = walls->launch;
	struct sysinfo machine;

	memcpy(start->filters, launch->bundle.filters[ARCH_NATIVE], sizeof start->filters);
	if (walls->filters[FILTER_NO_EXEC]) {
		if (getrandom(start->exec_key, sizeof start->exec_key, 0) != sizeof start->exec_key)
			notice_give_up_if(walls, NOTICE_FAILED,
			                  walls_failure(walls, "get random bytes", NULL));
		start->filters[FILTER_NO_EXEC] = bundle_filter_with_key(
			launch->arena, start->filters[FILTER_NO_EXEC], start->exec_key);
	}
	/* The keeper reads a call's paths through /proc, and protects new names with mounts. */
	start->heard = (walls->has_own_proc && !launch->plan.read_only ? HEAR_NAMES : 0u) |
	               (walls->chat && walls->own_network ? HEAR_NETWORK : 0u);
	/* git outside would obey a new file in .git even in the moment before it is moved aside. */
	if ((start->heard & HEAR_NAMES) &&
	    (launch->options.keeps_running || launch->plan.rules.git_commits))
		start->heard |= HEAR_OPENS;
	/* Only a listener that hears names is sure to spare stat() the error EINTR. */
	if (walls->chat && (start->heard & HEAR_NAMES) && launch->options.socket_owners)
		start->heard |= HEAR_OWNERS;
	if ((start->heard || walls->chat) && !socket_pair(start->handover))
		notice_give_up_if(walls, NOTICE_FAILED,
		                  walls_failure(walls, "make a socket pair", NULL));
	/* The limit counts the keeper too, or without a namespace all of the user's processes. */
	start->other_processes = !walls->namespaces && sysinfo(&machine) == 0 ? machine.procs : 1;
	start->other_processes += walls->chat != NULL; /* and the holder */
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
static const char *confine(struct start *start)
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
	if (walls->landlock && syscall(SYS_landlock_restrict_self, walls->ruleset, 0) != 0)
		return "enter the Landlock ruleset";
	/* There is none under another listener, or before Linux 5.19. The supervisor then sweeps.
	 */
	int listener = start->heard & HEAR_NAMES ? calls_intercept(start->heard) : -1;
	start->hears_names = listener >= 0;
	if (walls->chat && listener < 0 &&
	    (listener = calls_intercept(start->heard & HEAR_NETWORK)) < 0)
		return "load a seccomp listener, which a chat's sandbox needs";
	start->has_listener = listener >= 0;
	if (listener >= 0 && !wire_send(start->handover[1], WIRE_END, 0, NULL, listener))
		return "reach the keeper";
	if (!notice_send(walls, NOTICE_STARTED, start->hears_names, ""))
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

pid_t start_command(struct walls *walls, int *listener)
{
	struct start start = {.walls = walls, .handover = {-1, -1}};
	struct wire_record handed = {.descriptor = -1};

	prepare_start(&start);
	/* NOLINTBEGIN(clang-analyzer-unix.Vfork): the child touches only `start` and its stack */
	const pid_t command = vfork();
	if (command == 0)
		become_command(&start);
	/* NOLINTEND(clang-analyzer-unix.Vfork) */
	if (command < 0) {
		start.failed = "start a process";
		start.error = errno;
	}
	errno = start.error;
	if (start.failed)
		notice_give_up_if(walls, NOTICE_FAILED, walls_failure(walls, start.failed, NULL));
	if (start.has_listener && !wire_receive(start.handover[0], &handed))
		notice_give_up_if(walls, NOTICE_FAILED,
		                  walls_failure(walls, "take the listener", NULL));
	walls->guards_names = start.hears_names;
	walls->hears_opens = start.heard & HEAR_OPENS;
	*listener = handed.descriptor;
	return command;
}
