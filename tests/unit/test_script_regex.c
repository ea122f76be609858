/* A host's regular expression is refused if it would take unbounded time, and a usual one is not.
 */
#include "policy/foreign/script_regex.h"
#include "tests/support/unit.h"

static void usual_expressions_compile(void **state)
{
	static const char *const usual[] = {"^git\\s+(?:-\\S+\\s+)*(?:push|pull)\\b.*--force\\b",
	                                    "[0-9a-f]{40}",
	                                    "(\\bx\\b\\s*)+",
	                                    "(.*)*",
	                                    "(\\d{1,3}\\.){3}\\d{1,3}",
	                                    "[(]+[*+?{]*\\(\\)+",
	                                    "\\brm\\b.{0,200}\\s-[a-z]*r"};
	struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(usual); i++)
		assert_non_null(script_regex_compile(&arena, usual[i]));
	arena_free(&arena);
}

static void explosive_expressions_are_refused(void **state)
{
	static const char *const explosive[] = {"((a{999}){999}){999}", "(()*){900}",
	                                        "(\\b|\\B|)*(\\b|\\B|)*(\\b|\\B|)*",
	                                        "((\\b|\\B|a?)*){10}", "a++++++++++++++++++++++++"};
	struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(explosive); i++)
		assert_null(script_regex_compile(&arena, explosive[i]));
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(usual_expressions_compile),
	                                   cmocka_unit_test(explosive_expressions_are_refused)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
