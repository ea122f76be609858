/* Whichever allocation fails, in our code or a library's, the answer never gets more generous. */
#include "base/file.h"
#include "cmdcheck/library/cmdcheck.h"
#include "tests/support/unit.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__GLIBC__) && !defined(CMDCHECK_SANITIZED)

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

/* Counts down to the one allocation that fails. */
static volatile long until_failure;

static bool fails(void)
{
	if (until_failure == 0 || --until_failure != 0)
		return false;
	errno = ENOMEM;
	return true;
}

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : __libc_calloc(nmemb, size);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : __libc_realloc(ptr, size);
}

static int enter_workspace(void **state)
{
	static const char *const files[][2] = {
		{"policy.yaml",
	         "commands: {packageInstalls: true}\n"
	         "permissions: {allow: [Bash(make *), Bash(git add *)], deny: [Bash(wc *)], ask: [Read(**/*.csv)]}\n"},
		{"package.json", "{\"dependencies\": {\"a\": \"github:user/repo\"}}"},
		{"data/table.csv", ""},
		{"keys/.env", ""},
	};
	const char *home = getenv("HOME");
	int error = !home || chdir(home) || mkdir("project", 0700) || chdir("project") ||
	            mkdir("data", 0700) || mkdir("keys", 0700) || mkdir("links", 0700) ||
	            symlink("../../outside", "links/out");

	for (size_t i = 0; i < COUNT_OF(files) && !error; i++)
		error = file_replace(files[i][0], files[i][1], strlen(files[i][1]), 0600);
	return error || setenv("PATH",
	                       arena_printf(&(struct arena){0}, "%s/bin:/usr/bin:/bin",
	                                    getenv("TEST_BUILD")),
	                       1);
}

static void check(struct cmdcheck *checker, const char *command, long failing, bool is_walled)
{
	struct cmdcheck_answer *answer = cmdcheck_check(checker, command, strlen(command), NULL);
	const enum cmdcheck_decision decision = cmdcheck_answer_decision(answer);
	const char *json = cmdcheck_answer_json(answer, NULL);
	const bool whole = !json || text_ends_with(json, "}}");

	if (!whole || decision == CMDCHECK_ALLOW || (decision == CMDCHECK_SANDBOX && !is_walled)) {
		until_failure = 0;
		fail_msg("allocation %ld failed: %s", failing, json ? json : command);
	}
	cmdcheck_answer_free(answer);
}

static void while_the_policy_is_read(void **state)
{
	long failing = 0;

	do {
		until_failure = ++failing;
		struct cmdcheck *checker =
			cmdcheck_open((const char *const[]){"policy", "policy.yaml", NULL});
		check(checker, "wc package.json", failing, false);
		cmdcheck_close(checker);
	} while (until_failure == 0);
	until_failure = 0;
	assert_true(failing > 20);
}

static void while_a_command_is_judged(void **state)
{
	static const struct {
		const char *command;
		bool is_walled;
	} cases[] = {
		{"cat links/*", false},
		{"cat keys/.e*", false},
		{"find links -type l -exec cat {} +", false},
		{"grep -r x data", false},
		{"grep -R x links", true},
		{"grep -r x keys", true},
		{"npm install", false},
		{"git add .", false},
		{"make", true},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		long failing = 0, left;
		do {
			struct cmdcheck *checker =
				cmdcheck_open((const char *const[]){"policy", "policy.yaml", NULL});
			assert_true(cmdcheck_is_ready(checker));
			until_failure = ++failing;
			check(checker, cases[i].command, failing, cases[i].is_walled);
			left = until_failure;
			until_failure = 0;
			cmdcheck_close(checker);
		} while (left == 0);
		assert_true(failing > 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(while_the_policy_is_read),
	                                   cmocka_unit_test(while_a_command_is_judged)};

	return cmocka_run_group_tests(tests, enter_workspace, NULL);
}

#else

int main(void)
{
	puts("ok # SKIP failed allocations: only glibc's own malloc is replaced here");
	return 0;
}

#endif
