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

/* The checker gets just the layers that polc read, and none of the user's saved answers. */
static char **checker_command(struct job *job, const struct policy *policy, const char *self)
{
	static const char *const flags[] = {[TIER_MACHINE] = "managed",
	                                    [TIER_MANAGED_FLAG] = "managed",
	                                    [TIER_USER] = "policy",
	                                    [TIER_PROJECT] = "project"};
	struct arena *arena = job->arena;
	const bool trusted = job->trusted || policy->trust.level != TRUST_NONE;
	string_list words = {0};

	VECTOR_PUSH(arena, words, path_join(arena, path_parent(arena, self), "cmdcheck"));
	VECTOR_PUSH(arena, words, "--batch");
	VECTOR_PUSH(arena, words, trusted ? "--trial=trusted" : "--trial=untrusted");
	if (job->workspace)
		VECTOR_PUSH(arena, words, arena_printf(arena, "--workspace=%s", job->workspace));
	VECTOR_EACH(layer, policy->merged->layers)
		if ((*layer)->tier < TIER_SAVED)
			VECTOR_PUSH(arena, words,
			            arena_printf(arena, "--%s=%s", flags[(*layer)->tier],
			                         (*layer)->file));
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
static int ask_checker(struct job *job, const struct policy *policy, struct buffer *lines)
{
	struct buffer streams[STREAM_COUNT] = {
		*lines, {.arena = job->arena}, {.arena = job->arena}};
	const char *self = path_of_own_program(job->arena);
	int status = 0;

	if (!self)
		return job_fail(job, EXIT_SYSTEM,
		                "can't tell where polc, and so cmdcheck, is installed");
	char **argv = checker_command(job, policy, self);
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

	return policy->proofs.programs.count ? ask_checker(job, policy, &nothing) : 0;
}

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

/* The test, with the answer's decision, row and reasons. */
static json_t *result_of(struct arena *arena, const struct policy_test *test, const char *line,
                         size_t length)
{
	json_t *answer = json_hold(arena, json_loadb(line, length, JSON_ALLOW_NUL, NULL));
	const char *expected = policy_decision_names[test->decision];
	const char *decision = text_of(answer, "decision");

	return json_pack("{so so ss ss sb ss sO?}", "command", job_json_text(arena, test->command),
	                 "source", job_json_text(arena, origin_text(arena, test->origin)),
	                 "expected", expected, "decision", decision, "passed",
	                 text_equal(decision, expected), "row", text_of(answer, "row"), "reasons",
	                 json_object_get(answer, "reasons"));
}

static void print_failure(struct job *job, const json_t *result)
{
	struct arena *arena = job->arena;
	const char *decision = text_of(result, "decision");
	const json_t *reasons = json_object_get(result, "reasons");

	buffer_printf(&job->out, "%s: FAIL: expected %s, got %s: %s\n",
	              text_visible(arena, text_of(result, "source")), text_of(result, "expected"),
	              *decision ? decision : "no answer",
	              text_visible(arena, text_of(result, "command")));
	for (size_t i = 0; i < json_array_size(reasons); i++) {
		const json_t *reason = json_array_get(reasons, i);
		const char *source = text_of(reason, "source");
		buffer_printf(&job->out, "  %s%s%s\n", text_visible(arena, source),
		              *source ? ": " : "", text_visible(arena, text_of(reason, "message")));
	}
}

/* Adds a result for each test. Returns an exit status, which says nothing of the results. */
static int run_tests(struct job *job, json_t *results)
{
	struct buffer lines = {.arena = job->arena};
	const struct policy *loaded = job_load(job, &job->layers);

	if (!loaded)
		return EXIT_BAD_POLICY;
	const struct policy *enforced = policy_if_enforced(job->arena, loaded);
	const struct policy *policy = enforced ? enforced : loaded;
	if (!policy->tests.count)
		buffer_add_text(&job->messages, "polc: warning: no layer has any tests\n");
	VECTOR_EACH(test, policy->tests) {
		buffer_add_text(&lines, "{\"command\":");
		buffer_add_json(&lines, test->command);
		buffer_add_text(&lines, "}\n");
	}
	const int status = ask_checker(job, policy, &lines);
	if (status)
		return status;
	const char *line = buffer_text(&lines);
	VECTOR_EACH(test, policy->tests) {
		const size_t length = strcspn(line, "\n");
		if (json_array_append_new(results, result_of(job->arena, test, line, length)) != 0)
			arena_fail(job->arena);
		line += length + (line[length] == '\n');
	}
	return 0;
}

int polc_test(struct job *job)
{
	json_t *results = json_hold(job->arena, json_array());
	size_t passed = 0, failed = 0;

	job->layers.flags_only = job_names_layers(job);
	const int status = run_tests(job, results);
	for (size_t i = 0; i < json_array_size(results); i++) {
		const json_t *result = json_array_get(results, i);
		const bool passes = json_is_true(json_object_get(result, "passed"));
		++*(passes ? &passed : &failed);
		if (!passes && !job->json)
			print_failure(job, result);
	}
	if (job->json)
		job_print_json(job, json_pack("{si sb sI sI sO so}", "version", 1, "ok",
		                              !status && !failed, "passed", (json_int_t)passed,
		                              "failed", (json_int_t)failed, "tests", results,
		                              "findings", job_take_findings(job)));
	else if (!status)
		buffer_printf(&job->out, "%zu passed, %zu failed\n", passed, failed);
	return status ? status : failed ? EXIT_FINDING : 0;
}
