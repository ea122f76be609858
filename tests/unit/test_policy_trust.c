/* The trust store, and the project layer that depends on it, in a scratch folder. */
#include "base/file.h"
#include "policy/layers/policy.h"
#include "policy/rules/layer_files.h"
#include "tests/support/unit.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static struct arena arena;
static struct path_roots roots;
static struct buffer messages, content;

static int make_machine(void **state)
{
	char *base = arena_printf(&arena, "%s/trust.XXXXXX", getenv("TEST_SCRATCH"));

	assert_non_null(mkdtemp(base));
	roots = (struct path_roots){.workspace = path_join(&arena, base, "w"),
	                            .home = base,
	                            .temp = "/tmp",
	                            .config = path_join(&arena, base, "c"),
	                            .state = path_join(&arena, base, "s")};
	return 0;
}

static int free_arena(void **state)
{
	arena_free(&arena);
	return 0;
}

static void put(const char *path, const char *text)
{
	content = (struct buffer){.arena = &arena};
	buffer_add_text(&content, text);
	assert_int_equal(file_make_folders(path_parent(&arena, path), 0700), 0);
	assert_int_equal(file_replace(path, text, strlen(text), 0600), 0);
}

static const struct policy *load(void)
{
	messages = (struct buffer){.arena = &arena};
	return policy_load(&arena, &(struct policy_request){.roots = &roots}, &messages);
}

static void test_project_counts_only_while_pinned(void **state)
{
	const char *file = layer_project_file(&arena, &roots);

	put(file, "mode: auto\n");
	assert_int_equal(load()->mode, MODE_SMART);
	assert_non_null(strstr(buffer_text(&messages), "isn't trusted"));
	assert_null(trust_grant(&arena, &roots, TRUST_FULL, &content));
	assert_true(load()->mode == MODE_AUTO && load()->trust.level == TRUST_FULL);
	put(file, "mode: full\n");
	assert_true(load()->mode == MODE_SMART && load()->trust.level == TRUST_NONE);
	assert_non_null(strstr(buffer_text(&messages), "changed"));
	assert_int_equal(unlink(file), 0);
	assert_true(load()->trust.changed);
	put(file, "mode: auto\n");
	assert_null(trust_grant(&arena, &roots, TRUST_NONE, NULL));
	assert_null(trust_revoke(&arena, &roots));
	assert_int_equal(load()->mode, MODE_SMART);
}

static void test_read_only_outlasts_a_change(void **state)
{
	assert_null(trust_grant(&arena, &roots, TRUST_READ_ONLY, NULL));
	assert_true(load()->trust.level == TRUST_READ_ONLY);
	put(layer_project_file(&arena, &roots), "not: [even, valid");
	assert_true(load()->trust.changed && load()->sandbox.filesystem.workspace_read_only);
}

static void test_damaged_record_is_an_error(void **state)
{
	static const char *const records[] = {
		"",
		"{\"version\": 2}",
		"{\"version\": 1}",
		"{\"version\": 1, \"folder\": \"/\", \"level\": \"all\", \"policy\": null}",
		"{\"version\": 1, \"folder\": \"/\", \"level\": \"full\", \"policy\": \"00\"}",
		"{\"version\": 1, \"folder\": \"/\", \"level\": \"full\", \"policy\": 1}",
	};

	for (size_t i = 0; i < COUNT_OF(records); i++) {
		put(layer_trust_file(&arena, &roots), records[i]);
		assert_null(load());
		assert_non_null(trust_list(&arena, &roots, &(trust_records){0}));
	}
}

static void test_listing(void **state)
{
	trust_records records = {0};

	assert_null(trust_list(&arena, &roots, &records));
	static const char *const folders[] = {"/b", "/a\xff", "/c"};
	for (size_t i = 0; i < COUNT_OF(folders); i++) {
		roots.workspace = folders[i];
		assert_null(trust_grant(&arena, &roots, TRUST_FULL, &(struct buffer){0}));
	}
	assert_null(trust_revoke(&arena, &roots));
	assert_null(trust_list(&arena, &roots, &records));
	assert_int_equal(records.count, 2);
	assert_string_equal(records.items[1].folder, "/b");
	roots.workspace = NULL;
	assert_non_null(trust_grant(&arena, &roots, TRUST_FULL, NULL));
	assert_non_null(trust_revoke(&arena, &roots));
	assert_non_null(load());
}

static void test_record_survives_racing_and_killed_writers(void **state)
{
	struct trust_record record;
	size_t damaged = 0;
	pid_t writers[2];

	assert_null(trust_grant(&arena, &roots, TRUST_FULL, NULL));
	for (size_t i = 0; i < COUNT_OF(writers); i++) {
		writers[i] = fork();
		assert_true(writers[i] >= 0);
		for (int left = 100000; !writers[i]; left--)
			if (!left ||
			    trust_grant(&arena, &roots, i ? TRUST_FULL : TRUST_READ_ONLY, NULL))
				_exit(1);
	}
	for (int i = 0; i < 5000; i++)
		damaged += trust_read(&arena, &roots, &record) || record.level == TRUST_NONE;
	for (size_t i = 0; i < COUNT_OF(writers); i++) {
		kill(writers[i], SIGKILL);
		waitpid(writers[i], NULL, 0);
	}
	assert_int_equal(damaged, 0);
	assert_null(trust_read(&arena, &roots, &record));
	assert_int_not_equal(record.level, TRUST_NONE);
}

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, make_machine, free_arena)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(test_project_counts_only_while_pinned),
		SCRATCH_TEST(test_read_only_outlasts_a_change),
		SCRATCH_TEST(test_damaged_record_is_an_error),
		SCRATCH_TEST(test_listing),
		SCRATCH_TEST(test_record_survives_racing_and_killed_writers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
