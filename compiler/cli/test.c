/* polc test. The compiler doesn't include the analyzer, so it asks the cmdcheck beside it. */
#include "base/file.h"
#include "base/json_text.h"
#include "base/own_path.h"
#include "compiler/cli/polc.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

enum { ANSWERS_MAX_BYTES = 256 << 20, STREAM_COUNT = 3 };

static void add_flags(struct arena *arena, string_list *words, const char *flag,
                      const string_list *values)
{
	VECTOR_EACH(value, *values)
		VECTOR_PUSH(arena, *words, arena_printf(arena, "--%s=%s", flag, *value));
}

static char **checker_command(struct job *job, const char *self)
{
	struct arena *arena = job->arena;
	string_list words = {0};

	VECTOR_PUSH(arena, words, path_join(arena, path_parent(arena, self), "cmdcheck"));
	VECTOR_PUSH(arena, words, "--batch");
	if (job->workspace)
		VECTOR_PUSH(arena, words, arena_printf(arena, "--workspace=%s", job->workspace));
	add_flags(arena, &words, "managed", &job->layers.managed_files);
	add_flags(arena, &words, "policy", &job->layers.user_files);
	add_flags(arena, &words, "project", &job->layers.project_files);
	char **argv = ARENA_ARRAY(arena, char *, words.count + 1);
	for (size_t i = 0; i < words.count; i++)
		argv[i] = arena_strdup(arena, words.items[i]);
	return argv;
}

static void close_stream(void *stream)
{
	fclose(stream);
}

/* Files stand in for pipes, so neither side can wait on the other. Returns an errno value. */
static int run_with_streams(struct arena *arena, char **argv, struct buffer streams[STREAM_COUNT],
                            int *status)
{
	int files[STREAM_COUNT], error = 0;
	posix_spawn_file_actions_t actions;
	pid_t child;

	for (int i = 0; i < STREAM_COUNT; i++) {
		FILE *file = tmpfile();
		if (!file)
			return errno;
		arena_defer(arena, close_stream, file);
		files[i] = fileno(file);
	}
	error = file_write_all(files[0], streams[0].bytes, streams[0].length);
	if (error)
		return error;
	lseek(files[0], 0, SEEK_SET);
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < STREAM_COUNT; i++)
		posix_spawn_file_actions_adddup2(&actions, files[i], i);
	error = posix_spawn(&child, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!error && waitpid(child, status, 0) < 0)
		error = errno;
	for (int i = 1; i < STREAM_COUNT && !error; i++) {
		lseek(files[i], 0, SEEK_SET);
		error = file_read_descriptor(files[i], ANSWERS_MAX_BYTES, &streams[i]);
	}
	return error;
}

/* Replaces the lines of questions with the lines of answers. Returns an exit status. */
static int ask_checker(struct job *job, struct buffer *lines)
{
	struct buffer streams[STREAM_COUNT] = {
		*lines, {.arena = job->arena}, {.arena = job->arena}};
	const char *self = path_of_own_program(job->arena);
	int status = 0;

	if (!self)
		return job_fail(job, EXIT_SYSTEM,
		                "can't tell where polc, and so cmdcheck, is installed");
	char **argv = checker_command(job, self);
	const int error = run_with_streams(job->arena, argv, streams, &status);
	if (error)
		return job_fail(job, EXIT_SYSTEM, "can't run %s: %s", argv[0], strerror(error));
	*lines = streams[STDOUT_FILENO];
	if (status == 0)
		return 0;
	buffer_add_text(&job->messages, buffer_text(&streams[STDERR_FILENO]));
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_BAD_POLICY)
		return EXIT_BAD_POLICY;
	return job_fail(job, EXIT_SYSTEM, "%s failed", argv[0]);
}

int job_check_programs(struct job *job, const struct policy *policy)
{
	struct buffer nothing = {.arena = job->arena};

	return policy->proofs.programs.count ? ask_checker(job, &nothing) : 0;
}

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static bool judge(struct job *job, const struct policy_test *test, const char *line, size_t length)
{
	struct arena *arena = job->arena;
	json_t *answer = json_loadb(line, length, JSON_ALLOW_NUL, NULL);
	const char *expected = policy_decision_names[test->decision];

	json_hold(arena, answer);
	const char *decision = text_of(answer, "decision");
	if (text_equal(decision, expected))
		return true;
	buffer_printf(&job->out, "%s: FAIL: expected %s, got %s: %s\n",
	              text_visible(arena, origin_text(arena, test->origin)), expected,
	              *decision ? decision : "no answer", text_visible(arena, test->command));
	const json_t *reasons = json_object_get(answer, "reasons");
	for (size_t i = 0; i < json_array_size(reasons); i++) {
		const json_t *reason = json_array_get(reasons, i);
		const char *source = text_of(reason, "source");
		buffer_printf(&job->out, "  %s%s%s\n", text_visible(arena, source),
		              *source ? ": " : "", text_visible(arena, text_of(reason, "message")));
	}
	return false;
}

int polc_test(struct job *job)
{
	const struct policy *policy = job_load(job, &job->layers);
	struct buffer lines = {.arena = job->arena};
	size_t failed = 0;

	if (!policy)
		return EXIT_BAD_POLICY;
	if (!policy->tests.count)
		buffer_add_text(&job->messages, "polc: warning: no layer has any tests\n");
	VECTOR_EACH(test, policy->tests) {
		buffer_add_text(&lines, "{\"command\":");
		buffer_add_json(&lines, test->command);
		buffer_add_text(&lines, "}\n");
	}
	const int status = ask_checker(job, &lines);
	if (status)
		return status;
	const char *line = buffer_text(&lines);
	VECTOR_EACH(test, policy->tests) {
		const size_t length = strcspn(line, "\n");
		failed += !judge(job, test, line, length);
		line += length + (line[length] == '\n');
	}
	buffer_printf(&job->out, "%zu passed, %zu failed\n", policy->tests.count - failed, failed);
	return failed ? EXIT_FINDING : 0;
}
