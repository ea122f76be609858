#include "analyzer/decision/child.h"

#include "base/own_path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <crt_externs.h>
#define environ (*_NSGetEnviron())
#endif

struct child {
	pid_t pid;
	int output;
};

const char *const *child_own_environment(void)
{
	static const char *const empty[] = {NULL};

	return environ ? (const char *const *)environ : empty;
}

char *const *child_vector(const char *const *words)
{
	const union {
		const char *const *given;
		char *const *wanted;
	} same = {words};

	return same.wanted;
}

int child_pipe(int ends[2])
{
#ifdef __APPLE__
	if (pipe(ends) != 0)
		return errno;
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	return 0;
#else
	return pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
#endif
}

static int reap(struct child *child)
{
	int status = 0;
	pid_t done;

	while ((done = waitpid(child->pid, &status, 0)) < 0 && errno == EINTR)
		;
	close(child->output);
	child->pid = 0;
	return done > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : CHILD_FAILED;
}

static void abandon(void *data)
{
	struct child *child = data;

	if (child->pid > 0) {
		kill(child->pid, SIGKILL);
		reap(child);
	}
}

static bool start(const struct child_request *request, struct child *child)
{
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (posix_spawn_file_actions_init(&actions) != 0)
		return false;
	if (child_pipe(ends) != 0) {
		posix_spawn_file_actions_destroy(&actions);
		return false;
	}
	const bool failed =
		posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY,
	                                         0) ||
		(request->with_errors
	                 ? posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO)
	                 : posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
	                                                    O_WRONLY, 0)) ||
		posix_spawn(&child->pid, request->arguments.items[0], &actions, NULL,
	                    child_vector(request->arguments.items),
	                    child_vector(request->environment ? request->environment
	                                                      : child_own_environment()));
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	child->output = ends[0];
	if (failed) {
		child->pid = 0;
		close(ends[0]);
	}
	return !failed;
}

static time_t seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

int child_capture(struct child_request request, struct buffer *output)
{
	struct child *child = ARENA_NEW(output->arena, struct child);
	const time_t deadline = seconds_now() + (time_t)request.seconds;
	char chunk[16384];

	VECTOR_PUSH(output->arena, request.arguments, NULL);
	arena_defer(output->arena, abandon, child);
	if (!request.arguments.items[0] || !start(&request, child))
		return CHILD_FAILED;
	while (output->length <= request.limit && seconds_now() <= deadline) {
		if (poll(&(struct pollfd){child->output, POLLIN, 0}, 1, 500) <= 0)
			continue;
		const ssize_t got = read(child->output, chunk, sizeof chunk);
		if (got == 0)
			return reap(child);
		if (got > 0)
			buffer_add(output, chunk, (size_t)got);
	}
	abandon(child);
	return CHILD_TOO_MUCH;
}

const char *child_tool_path(struct arena *arena, const struct checker *checker, const char *name)
{
	if (checker->options.tools)
		return path_join(arena, checker->options.tools, name);
	const char *self = path_of_own_program(arena);
	/* In a host that embeds the library, the running program is the host. */
	if (self && text_equal(path_last_name(self), "cmdcheck"))
		return path_join(arena, path_parent(arena, self), name);
	return child_find_program(arena, checker, name);
}

bool child_path_is_writable(const struct checker *checker, const char *path)
{
	return roots_is_in_project(&checker->roots, path) ||
	       access_to_write(&checker->policy->sandbox.filesystem, &checker->roots, path)
	                       .outcome == ACCESS_GRANTED;
}

const char *child_find_program(struct arena *arena, const struct checker *checker, const char *name)
{
	const char *folders = getenv("PATH");
	char real[PATH_MAX];

	for (folders = arena_printf(arena, "%s:/usr/bin:/bin:", folders ? folders : "");
	     *folders;) {
		const size_t length = strcspn(folders, ":");
		const char *path = path_join(arena, arena_strndup(arena, folders, length), name);
		if (*folders == '/' && access(path, X_OK) == 0 && realpath(path, real) &&
		    !child_path_is_writable(checker, real) &&
		    realpath(path_parent(arena, path), real) &&
		    !child_path_is_writable(checker, path_join(arena, real, name)))
			return path;
		folders += length + 1;
	}
	return NULL;
}
