/* Each installed manager says which registries it uses. One that fails, or is too slow, adds none.
 */
#include "runtime/proxy/registries.h"

#include "runtime/network/wire.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { PATIENCE_MS = 15000, ANSWER_LIMIT = 256 * 1024 };

/* Returns the descriptor that its answer comes on, or -1. */
static int start(struct arena *arena, const char *program, const struct package_manager *manager,
                 pid_t *process)
{
	char *words[COUNT_OF(manager->arguments) + 2] = {arena_strdup(arena, program)};
	posix_spawn_file_actions_t actions;
	int pair[2];

	for (size_t i = 0; i < COUNT_OF(manager->arguments) && manager->arguments[i]; i++)
		words[i + 1] = arena_strdup(arena, manager->arguments[i]);
	if (!socket_pair(pair))
		return -1;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, pair[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawn(process, program, &actions, NULL, words, environ) != 0)
		descriptor_close(&pair[0]);
	posix_spawn_file_actions_destroy(&actions);
	close(pair[1]);
	return pair[0];
}

/* False unless the answer came to its end in time. */
static bool collect(int descriptor, int64_t deadline, struct buffer *answer)
{
	char bytes[4096];

	while (answer->length < ANSWER_LIMIT) {
		int64_t left = deadline - monotonic_ms();

		if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, left > 0 ? (int)left : 0) <= 0)
			return false;

		ssize_t count = read(descriptor, bytes, sizeof bytes);

		if (count <= 0)
			return count == 0;
		buffer_add(answer, bytes, (size_t)count);
	}
	return false;
}

static void read_line(struct arena *arena, const char *line, domain_rules *registries)
{
	while ((line = strstr(line, "http"))) {
		const char *url = arena_strndup(arena, line, strcspn(line, " \t\r\"',|"));
		struct endpoint endpoint;

		if (endpoint_from_url(url, &endpoint) && endpoint.port)
			VECTOR_PUSH(
				arena, *registries,
				(struct domain_rule){.pattern = endpoint_text(arena, &endpoint)});
		line += strlen(url);
	}
}

void registries_read(struct arena *arena, const struct package_manager *manager, const char *answer,
                     domain_rules *registries)
{
	if (manager->unlisted && !strstr(answer, "replace-with"))
		read_line(arena, manager->unlisted, registries);
	while (*(answer += strspn(answer, "\n"))) {
		const char *line = arena_strndup(arena, answer, strcspn(answer, "\n"));

		for (size_t i = 0; i < COUNT_OF(manager->markers); i++)
			if (manager->markers[i] && strstr(line, manager->markers[i]))
				read_line(arena, line, registries);
		answer += strlen(line);
	}
}

void registries_discover(struct arena *arena, const char *const programs[MANAGER_COUNT],
                         domain_rules *registries)
{
	int64_t deadline = monotonic_ms() + PATIENCE_MS;
	int answers[MANAGER_COUNT];
	pid_t processes[MANAGER_COUNT];

	for (size_t i = 0; i < MANAGER_COUNT; i++)
		answers[i] = programs[i]
		                     ? start(arena, programs[i], &managers_table[i], &processes[i])
		                     : -1;
	for (size_t i = 0; i < MANAGER_COUNT; i++) {
		struct buffer answer = {.arena = arena};

		if (answers[i] < 0)
			continue;
		if (collect(answers[i], deadline, &answer))
			registries_read(arena, &managers_table[i], buffer_text(&answer),
			                registries);
		close(answers[i]);
		kill(processes[i], SIGKILL);
		waitpid(processes[i], NULL, 0);
	}
}
