/* The public interface. `make test-threads` runs this under ThreadSanitizer. */
#include "base/file.h"
#include "cmdcheck/library/cmdcheck.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { THREADS = 8, ROUNDS = 40 };

static const struct {
	const char *command;
	enum cmdcheck_decision decision;
	enum cmdcheck_verdict verdict;
} cases[] = {
	{"ls -la * | sed -n '1,5p' | awk '{print $1}'", CMDCHECK_ALLOW, CMDCHECK_READ_ONLY},
	{"for d in a b; do mkdir -p src/$d/{x,y}; done", CMDCHECK_ALLOW, CMDCHECK_CONFINED},
	{"grep -rn x .", CMDCHECK_ALLOW, CMDCHECK_READ_ONLY},
	{"rm policy.yaml", CMDCHECK_ASK, CMDCHECK_CONFINED},
	{"npm install ./local", CMDCHECK_ASK, CMDCHECK_UNPROVEN},
	{"echo (", CMDCHECK_ASK, CMDCHECK_UNPROVEN},
	{"env sudo ls", CMDCHECK_DENY, CMDCHECK_UNPROVEN},
};

static const char *const settings[] = {"policy", "policy.yaml", NULL};

static void write_policy(const char *text)
{
	assert_int_equal(file_replace("policy.yaml", text, strlen(text), 0600), 0);
}

static int enter_workspace(void **state)
{
	const char *home = getenv("HOME");

	return !home || chdir(home) || mkdir("project", 0700) || chdir("project");
}

static enum cmdcheck_decision decision_of(const struct cmdcheck *checker, const char *command)
{
	struct cmdcheck_answer *answer = cmdcheck_check(checker, command, strlen(command), NULL);
	const enum cmdcheck_decision decision = cmdcheck_answer_decision(answer);

	cmdcheck_answer_free(answer);
	return decision;
}

/* Returns the command that got a wrong answer, if any did. */
static void *ask_all(void *shared)
{
	struct cmdcheck *own = cmdcheck_open(settings);
	const char *wrong = NULL;

	for (size_t i = 0; i < ROUNDS * COUNT_OF(cases); i++) {
		const size_t at = i % COUNT_OF(cases);
		struct cmdcheck_answer *answer = cmdcheck_check(
			i % 2 ? own : shared, cases[at].command, strlen(cases[at].command), NULL);
		if (cmdcheck_answer_decision(answer) != cases[at].decision ||
		    cmdcheck_answer_verdict(answer) != cases[at].verdict ||
		    !strstr(cmdcheck_answer_json(answer, "7"), "\"id\": 7") ||
		    !*cmdcheck_answer_text(answer, 0))
			wrong = cases[at].command;
		cmdcheck_answer_free(answer);
	}
	cmdcheck_close(own);
	return (void *)wrong;
}

static void threads_share_a_checker_and_open_their_own(void **state)
{
	pthread_t threads[THREADS];
	void *wrong[THREADS];

	write_policy("{permissions: {deny: [Bash(sudo *)]}, commands: {packageInstalls: true}}");
	struct cmdcheck *shared = cmdcheck_open(settings);
	for (size_t i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, ask_all, shared), 0);
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], &wrong[i]);
	cmdcheck_close(shared);
	for (size_t i = 0; i < THREADS; i++)
		if (wrong[i])
			fail_msg("wrong answer: %s", (const char *)wrong[i]);
}

static void a_checker_that_is_not_ready_denies(void **state)
{
	struct cmdcheck *checker = cmdcheck_open((const char *const[]){"mood", "auto", NULL});

	assert_false(cmdcheck_is_ready(checker));
	assert_non_null(strstr(cmdcheck_messages(checker), "mood is not a setting"));
	assert_int_equal(decision_of(checker, "ls"), CMDCHECK_DENY);
	assert_int_equal(decision_of(NULL, "ls"), CMDCHECK_DENY);
	cmdcheck_close(checker);
}

static void a_reload_follows_the_policy_and_never_keeps_the_old_one(void **state)
{
	write_policy("mode: smart");
	struct cmdcheck *checker = cmdcheck_open(settings);
	assert_int_equal(decision_of(checker, "ls"), CMDCHECK_ALLOW);
	write_policy("mode: [");
	assert_false(cmdcheck_reload(checker));
	assert_int_equal(decision_of(checker, "ls"), CMDCHECK_DENY);
	write_policy("mode: manual");
	assert_true(cmdcheck_reload(checker));
	assert_int_equal(decision_of(checker, "ls"), CMDCHECK_ASK);
	cmdcheck_close(checker);
}

static void bytes_that_no_command_can_hold_are_never_approved(void **state)
{
	static const char command[] = "ls\0; rm x";

	write_policy("{mode: full, permissions: {allow: [Bash(*)]}}");
	struct cmdcheck *checker = cmdcheck_open(settings);
	struct cmdcheck_answer *answer = cmdcheck_check(checker, command, sizeof command - 1, NULL);
	assert_int_equal(cmdcheck_answer_decision(answer), CMDCHECK_DENY);
	assert_non_null(strstr(cmdcheck_answer_json(answer, NULL), "NUL"));
	cmdcheck_answer_free(answer);
	assert_int_equal(cmdcheck_answer_decision(cmdcheck_check(checker, NULL, 0, NULL)),
	                 CMDCHECK_DENY);
	cmdcheck_close(checker);
}

static void a_checker_without_the_disk_needs_no_workspace(void **state)
{
	struct cmdcheck *checker = cmdcheck_open(
		(const char *const[]){"no-disk", "true", "workspace", "/srv/elsewhere", NULL});

	assert_int_equal(decision_of(checker, "echo a"), CMDCHECK_ALLOW);
	assert_int_equal(decision_of(checker, "cat a"), CMDCHECK_SANDBOX);
	assert_int_equal(decision_of(checker, "touch a"), CMDCHECK_ASK);
	cmdcheck_close(checker);
	checker = cmdcheck_open((const char *const[]){"no-disk", "yes", NULL});
	assert_false(cmdcheck_is_ready(checker));
	cmdcheck_close(checker);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_share_a_checker_and_open_their_own),
		cmocka_unit_test(bytes_that_no_command_can_hold_are_never_approved),
		cmocka_unit_test(a_checker_that_is_not_ready_denies),
		cmocka_unit_test(a_checker_without_the_disk_needs_no_workspace),
		cmocka_unit_test(a_reload_follows_the_policy_and_never_keeps_the_old_one),
	};

	return cmocka_run_group_tests(tests, enter_workspace, NULL);
}
