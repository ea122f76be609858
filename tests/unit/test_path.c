#include "policy/rules/access.h"
#include "policy/rules/name_filter.h"
#include "policy/rules/path_sieve.h"
#include "policy/rules/places.h"
#include "tests/support/unit.h"

static const struct path_roots roots = {.workspace = "/h/p",
                                        .home = "/h",
                                        .temp = "/tmp",
                                        .config = "/h/.config",
                                        .state = "/h/.local/state"};

static void patterns_match_to_a_depth(void **state)
{
	static const struct {
		struct path_pattern pattern;
		const char *path;
		int depth;
	} cases[] = {
		{{ANCHOR_HOME, ""}, "/h/a", 1},
		{{ANCHOR_HOME, ""}, "/hh", -1},
		{{ANCHOR_ROOT, ""}, "/", 0},
		{{ANCHOR_WORKSPACE, "*.key"}, "/h/p/a.key/b", 3},
		{{ANCHOR_WORKSPACE, "*.key"}, "/h/p/d/a.key", -1},
		{{ANCHOR_WORKSPACE, "**/*.key"}, "/h/p/a.key/d/b.key", 5},
		{{ANCHOR_WORKSPACE, "a/**"}, "/h/p/a/b/c", 3},
		{{ANCHOR_WORKSPACE, "a/**/b/**/c"}, "/h/p/a/x/b/b/c", 7},
		{{ANCHOR_WORKSPACE, "[a-c]?"}, "/h/p/b\xc3\xa9", 3},
		{{ANCHOR_WORKSPACE, "[!a-c]"}, "/h/p/b", -1},
		{{ANCHOR_WORKSPACE, "\\*"}, "/h/p/b", -1},
		{{ANCHOR_ANYWHERE, ".github/hooks"}, "/x/.github/.github/hooks/y", 4},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_int_equal(
			path_pattern_depth(cases[i].pattern, &roots, cases[i].path, CASE_EXACT),
			cases[i].depth);
}

static void default_policy_sorts_paths(void **state)
{
	static const struct filesystem_rules rules = {.shared_temp = true};
	static const struct {
		const char *path;
		enum access_outcome read, write;
	} cases[] = {
		{"/h/p/src/a.c", ACCESS_GRANTED, ACCESS_GRANTED},
		{"/tmp/x", ACCESS_GRANTED, ACCESS_GRANTED},
		{"/h/p-old/a", ACCESS_OUTSIDE, ACCESS_OUTSIDE},
		{"/h/other/.git/config", ACCESS_OUTSIDE, ACCESS_PROTECTED},
		{"/h/.bashrc", ACCESS_GRANTED, ACCESS_PROTECTED},
		{"/h/p/sub/.GIT/config", ACCESS_GRANTED, ACCESS_PROTECTED},
		{"/h/p/.v\xc5\xbf"
	         "code",
	         ACCESS_GRANTED, ACCESS_PROTECTED},
		{"/h/p/.g\xe2\x80\x8cit", ACCESS_GRANTED, ACCESS_PROTECTED},
		{"/h/p/.env.local", ACCESS_SECRET, ACCESS_SECRET},
		{"/h/p/.env.example", ACCESS_GRANTED, ACCESS_GRANTED},
		{"/h/.codex/auth.json", ACCESS_SECRET, ACCESS_SECRET},
		{"/usr/include/stdio.h", ACCESS_GRANTED, ACCESS_OUTSIDE},
		{"/etc/shadow", ACCESS_OUTSIDE, ACCESS_OUTSIDE},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_int_equal(access_to_read_in_proof(&rules, &roots, cases[i].path).outcome,
		                 cases[i].read);
		assert_int_equal(access_to_write(&rules, &roots, cases[i].path).outcome,
		                 cases[i].write);
	}
}

static void allow_read_reopens_only_what_it_may(void **state)
{
	struct path_rule denial = {.pattern = {ANCHOR_HOME, "data"}};
	struct path_rule grants[] = {{.pattern = {ANCHOR_HOME, "data/open"}},
	                             {.pattern = {ANCHOR_HOME, ".npmrc"}},
	                             {.pattern = {ANCHOR_HOME, ""}}};
	const struct filesystem_rules rules = {.deny_read = {&denial, 1, 1},
	                                       .allow_read = {grants, 3, 3}};

	assert_int_equal(access_to_read(&rules, &roots, "/h/data/open/a").outcome, ACCESS_GRANTED);
	assert_int_equal(access_to_read(&rules, &roots, "/h/data/a").outcome, ACCESS_DENIED);
	assert_int_equal(access_to_read(&rules, &roots, "/h/.npmrc").outcome, ACCESS_GRANTED);
	assert_int_equal(access_to_read(&rules, &roots, "/h/.ssh/id").outcome, ACCESS_SECRET);
	denial.origin.managed = true;
	assert_int_equal(access_to_read(&rules, &roots, "/h/data/open/a").outcome, ACCESS_DENIED);
}

static void credentials_are_known_by_name(void **state)
{
	static const char *const secret[] = {"GITHUB_TOKEN", "npm_token_x",  "MY_SECRETS",
	                                     "api_key",      "DB_PWD",       "MONGODB_URI",
	                                     "Mongo_Url",    "SSH_AUTH_SOCK"};
	static const char *const plain[] = {"PWD",      "TOKENIZERS",      "XDG_KEYMAP", "MY_PATH",
	                                    "BASE_URL", "GIT_AUTHOR_NAME", "MONGO_HOST", ""};
	char longest[400] = "";

	for (size_t i = 0; i < COUNT_OF(secret); i++)
		assert_true(variable_is_credential(secret[i]));
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		assert_false(variable_is_credential(plain[i]));
	memcpy((char *)memset(longest, 'A', 300) + 300, "_KEY", 5);
	assert_true(variable_is_credential(longest));
}

static void the_sieve_passes_whatever_matches(void **state)
{
	static const char *const names[] = {"",
	                                    "a",
	                                    "A",
	                                    "ab",
	                                    "aB",
	                                    "b/a",
	                                    "a/b",
	                                    "*",
	                                    "*b",
	                                    "a*",
	                                    "?b",
	                                    "[ab]b",
	                                    "\\ab",
	                                    "**/b",
	                                    ".ssh",
	                                    ".SSH",
	                                    ".\xc3\x9fh",
	                                    "\xe2\x80\x8c.ssh",
	                                    ".\xe2\x80\x8cssh",
	                                    "a\xe2\x80\x8c",
	                                    "\xc3\xa9"};
	static const char *const folders[] = {"", "/h", "/H", "/h/p", "/h/.config", "/h/p/x"};
	struct arena arena = {0};
	int matched = 0, ruled_out = 0;

	for (size_t n = 0; n < COUNT_OF(folders) * COUNT_OF(names); n++) {
		const char *path =
			path_clean(&arena, "/",
		                   arena_printf(&arena, "%s/%s", folders[n / COUNT_OF(names)],
		                                names[n % COUNT_OF(names)]));
		const struct path_sieve sieve = path_sieve_of(&roots, path);
		for (size_t i = 0; i < (ANCHOR_ANYWHERE + 1) * COUNT_OF(names); i++) {
			const struct path_pattern pattern = {i / COUNT_OF(names),
			                                     names[i % COUNT_OF(names)]};
			const bool matches =
				path_pattern_depth(pattern, &roots, path, CASE_FOLDED) >= 0 ||
				(pattern.anchor != ANCHOR_ANYWHERE &&
			         path_pattern_reaches_below(pattern, &roots, path, CASE_FOLDED));
			assert_true(!matches || path_sieve_passes(&sieve, pattern));
			matched += matches;
			ruled_out += !path_sieve_passes(&sieve, pattern);
		}
	}
	assert_true(matched > 500 && ruled_out > 500);
	arena_free(&arena);
}

static void the_name_filter_ignores_case(void **state)
{
	static const char *const name_filter[] = {
		".git",  ".GIT",          ".env.local",      "hooks",
		".idea", "opencode.json", "\xe2\x80\x8c.git"};
	static const char *const plain[] = {"main.c", ".gitignore", ".ssh",
	                                    "hook",   "a",          "\xc3\xa9"};
	struct arena arena = {0};
	const struct name_filter names = name_filter_new(&arena);

	for (size_t i = 0; i < COUNT_OF(name_filter); i++)
		assert_true(name_filter_passes(&names, name_filter[i]));
	for (size_t i = 0; i < COUNT_OF(plain); i++)
		assert_false(name_filter_passes(&names, plain[i]));
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(patterns_match_to_a_depth),
		cmocka_unit_test(the_sieve_passes_whatever_matches),
		cmocka_unit_test(the_name_filter_ignores_case),
		cmocka_unit_test(default_policy_sorts_paths),
		cmocka_unit_test(credentials_are_known_by_name),
		cmocka_unit_test(allow_read_reopens_only_what_it_may),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
