/* resolve_path() skips the folders that it has passed before, which must never change its answer.
 */
#include "analyzer/prover/resolve.h"
#include "base/file.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const names[] = {"a", "ab", "b", "file", "none", ".", "..", ""};
enum { NAMES = COUNT_OF(names), PATHS = NAMES * NAMES * NAMES };

static struct arena arena;
static const char *top;

static int make_tree(void **state)
{
	top = mkdtemp(arena_printf(&arena, "%s/resolve.XXXXXX", getenv("TEST_SCRATCH")));
	assert_int_equal(chdir(top), 0);
	top = getcwd(arena_alloc(&arena, 4096, 1), 4096);
	return file_make_folders("a/a/a", 0700) || file_make_folders("a/ab/b", 0700) ||
	       file_replace("a/file", "", 0, 0600) || symlink("a/ab", "ab") ||
	       symlink(top, "a/b") || symlink("/dev/fd", "b");
}

static int free_arena(void **state)
{
	arena_free(&arena);
	return 0;
}

static const char *numbered_path(struct arena *scratch, size_t number)
{
	return arena_printf(scratch, "%s/%s/%s/%s", top, names[number % NAMES],
	                    names[number / NAMES % NAMES], names[number / NAMES / NAMES]);
}

static const char *shown(struct tree *tree, const char *path, bool follow_last)
{
	const struct resolution found = resolve_path(tree, "/", path, follow_last);
	struct buffer out = {.arena = tree->arena};

	VECTOR_EACH(place, found.places)
		buffer_printf(&out, "place %s %u\n", place->path, place->entry.kinds);
	VECTOR_EACH(link, found.links)
		buffer_printf(&out, "link %s %s\n", link->path, link->target);
	VECTOR_EACH(folder, found.missing)
		buffer_printf(&out, "missing %s\n", *folder);
	return arena_printf(tree->arena, "%s%s", buffer_text(&out),
	                    found.problem ? found.problem : "");
}

static void an_earlier_path_changes_no_answer(void **state)
{
	for (size_t later = 0; later < 2 * (size_t)PATHS; later++) {
		struct arena scratch = {0};
		struct tree fresh = {.arena = &scratch}, used = fresh;
		const char *path = numbered_path(&scratch, later / 2);
		const char *expected = shown(&fresh, path, later % 2);
		for (size_t earlier = later % 3; earlier < PATHS; earlier += 3) {
			resolve_path(&used, "/", numbered_path(&scratch, earlier), true);
			assert_string_equal(shown(&used, path, later % 2), expected);
		}
		arena_free(&scratch);
	}
}

static void a_folder_that_was_passed_may_become_a_link(void **state)
{
	struct tree tree = {.arena = &arena};
	const char *path = path_join(&arena, top, "a/a/a");

	assert_int_equal(resolve_path(&tree, "/", path, true).links.count, 0);
	tree_link(&tree, path_join(&arena, top, "a/a"), "ab");
	assert_int_equal(resolve_path(&tree, "/", path, true).links.count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_earlier_path_changes_no_answer),
		cmocka_unit_test(a_folder_that_was_passed_may_become_a_link),
	};

	return cmocka_run_group_tests(tests, make_tree, free_arena);
}
