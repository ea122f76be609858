/* The supervisor's side of a sandbox on macOS. */
#include "runtime/platform.h"

#include "base/file.h"
#include "base/remove_tree.h"
#include "runtime/darwin/keeper.h"
#include "runtime/darwin/rules.h"
#include "runtime/plan/caches.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const limits[] = {
	"this back end has been compiled for macOS, but no Mac has run it",
	"there is one loopback: the command can listen on it, but reaches its own servers only "
	"through hostPorts, or all ports with allowDegraded",
	"secrets are refused rather than empty, and their names, sizes and times can be seen",
	"other processes' numbers and names can be seen, and a command can't signal another's",
	"a protected name in a subfolder of the workspace can arrive in a folder that is moved there",
	"with the proxy, the service that verifies certificates can be made to fetch any address",
	"a command can reach a file outside through an existing hard link, or if it is given as a standard stream",
	"a profile can't be applied inside another, so tools with a sandbox of their own must "
	"switch it off",
};

void platform_mark_places(struct launch *launch)
{
	/* Devices are in the profile, and no host's socket is allowed to begin with. */
	launch->unlayered_caches = ALL_CACHES; /* there are no mounts */
}

static void describe(const struct launch *launch, struct sandbox *sandbox)
{
	const struct resource_limits *wanted = &launch->bundle.rules.limits;

	for (size_t i = 0; i < COUNT_OF(limits); i++)
		VECTOR_PUSH(launch->arena, sandbox->limits, limits[i]);
	sandbox->absent = WALL_BIT(WALL_LOOPBACK) | WALL_BIT(WALL_HIDDEN_PROCESSES) |
	                  WALL_BIT(WALL_PRIVATE_TEMP) | WALL_BIT(WALL_PROCESS_LIMIT) |
	                  WALL_BIT(WALL_SYSCALLS);
	if (wanted->processes || wanted->memory_bytes) {
		sandbox->missing |= WALL_BIT(WALL_PROCESS_LIMIT);
		sandbox->cause =
			"macOS can't enforce sandbox.limits.memory or sandbox.limits.processes";
	}
	if (launch->bundle.has_syscall_rules) {
		sandbox->missing |= WALL_BIT(WALL_SYSCALLS);
		sandbox->cause = "macOS can't enforce sandbox.syscalls";
	}
	if (sandbox->missing)
		sandbox->fix = "leave that setting out of the policy for Macs";
}

static const char *failure(struct arena *arena, const char *what)
{
	return arena_printf(arena, "can't %s: %s", what, strerror(errno));
}

static bool receive(int channel, void *value, size_t size)
{
	ssize_t got;

	do
		got = recv(channel, value, size, MSG_WAITALL);
	while (got < 0 && errno == EINTR);
	return got == (ssize_t)size;
}

/* The pipe for failures closes without a word when the program starts. */
static const char *await_start(struct arena *arena, int failures, struct sandbox *sandbox)
{
	struct buffer problem = {.arena = arena};

	file_read_descriptor(failures, PIPE_BUF * 16, &problem);
	const bool started = receive(sandbox->events, &sandbox->command, sizeof sandbox->command);
	VECTOR_PUSH(arena, sandbox->capabilities,
	            (struct capability){"seatbelt", started && !problem.length ? "true" : "false"});
	if (problem.length)
		return buffer_text(&problem);
	return started ? NULL : "the command's parent process has died";
}

static const char *start_keeper(struct keeper_orders *orders, struct sandbox *sandbox)
{
	struct arena *arena = orders->launch->arena;
	int channel[2], failures[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0 || pipe(failures) != 0)
		return failure(arena, "make a pipe");
	orders->channel = channel[1];
	orders->failures = failures[1];
	const pid_t keeper = fork();
	if (keeper == 0) {
		close(channel[0]);
		keeper_run(orders);
	}
	const char *problem = keeper < 0 ? failure(arena, "start a process") : NULL;
	close(channel[1]);
	close(failures[1]);
	if (!problem) {
		fcntl(channel[0], F_SETFD, FD_CLOEXEC);
		sandbox->keeper = keeper;
		sandbox->events = channel[0];
		problem = await_start(arena, failures[0], sandbox);
	}
	close(failures[0]);
	return problem;
}

const char *platform_start(struct launch *launch, struct sandbox *sandbox)
{
	describe(launch, sandbox);
	if (sandbox->missing && !launch->bundle.rules.allow_degraded)
		return sandbox->cause;

	struct temp temp;
	if (!temp_make(launch, &temp))
		return failure(launch->arena, "make a temporary folder");
	struct keeper_orders orders = {.launch = launch, .temp = temp.own};
	const char *problem = launch_connect(launch, temp.tmpdir, false);
	if (!problem && !profile_complete(launch, &temp, &orders.profile))
		problem = "the bundle holds no profile for macOS; run polc build";
	if (!problem) {
		sockets_keep_jvms_to_ipv4(launch);
		problem = start_keeper(&orders, sandbox);
	}
	if (!sandbox->keeper)
		remove_tree(launch->arena, temp.own);
	sandbox->in_chat = launch->options.chat;
	return problem;
}

struct event platform_next_event(struct launch *launch, struct sandbox *sandbox)
{
	struct keeper_report report;

	(void)launch;
	if (!receive(sandbox->events, &report, sizeof report))
		return (struct event){.kind = EVENT_FAILED,
		                      .problem = "the command's parent process has died"};
	return (struct event){.kind = WIFSTOPPED(report.status) ? EVENT_STOPPED : EVENT_ENDED,
	                      .status = report.status,
	                      .others = report.others};
}

void platform_kill(const struct sandbox *sandbox)
{
	shutdown(sandbox->events, SHUT_WR);
}

void platform_finish(struct sandbox *sandbox)
{
	if (!sandbox->keeper)
		return;
	platform_kill(sandbox);
	while (waitpid(sandbox->keeper, NULL, 0) < 0 && errno == EINTR)
		;
	close(sandbox->events);
	sandbox->keeper = 0;
}

void platform_terminate(const struct sandbox *sandbox)
{
	send(sandbox->events, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

const char *platform_hold(struct arena *arena, const char *folder)
{
	(void)arena, (void)folder;
	return "--hold is for polrun's own use";
}
