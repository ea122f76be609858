#include "analyzer/decision/rules/pattern.h"
#include "tests/support/unit.h"

/* The words of a command are separated by |, and ? is one that isn't known. */
static bool matches(const char *rule, const char *words, enum reading reading)
{
	struct arena arena = {0};
	symbols subject = {0};
	const symbols pattern = pattern_read(&arena, rule);

	for (char *word = strtok(arena_strdup(&arena, words), "|"); word; word = strtok(NULL, "|"))
		pattern_subject_add(&arena, &subject, text_equal(word, "?") ? NULL : word);
	const bool result = pattern_matches(&arena, &pattern, &subject, reading);
	arena_free(&arena);
	return result;
}

static void each_reading_matches_what_it_should(void **state)
{
	static const struct {
		const char *rule, *words;
		bool strictly, loosely, fearfully;
	} cases[] = {
		{"npm test", "npm|test", true, true, true},
		{"npm   test", "npm|test", true, true, true},
		{"npm test", "npm|test|x", false, false, false},
		{"npm test", "npm test", false, true, true},
		{"git log *", "git|log", true, true, true},
		{"git log *", "git|log|-p|x", true, true, true},
		{"git log *", "git|logs", false, false, false},
		{"git log*", "git|logs", true, true, true},
		{"git * main", "git|push|origin|main", true, true, true},
		{"git * main", "git|push|main|x", false, false, false},
		{"git commit -m 'a b'", "git|commit|-m|a b", true, true, true},
		{"git commit -m \"a b\"", "git|commit|-m|a|b", false, true, true},
		{"rm \\*", "rm|x", false, false, false},
		{"rm \\*", "rm|*", true, true, true},
		{"echo it's", "echo|it's", true, true, true},
		{"git log *", "git|log|?", true, true, true},
		{"git push *", "git|?|origin", false, false, true},
		{"git push", "git|?|push", false, false, true},
		{"git push", "git|push|?", false, false, true},
		{"git push *", "git|log|?", false, false, false},
		{"rm *", "?|x", false, false, true},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (matches(cases[i].rule, cases[i].words, READ_STRICTLY) != cases[i].strictly ||
		    matches(cases[i].rule, cases[i].words, READ_LOOSELY) != cases[i].loosely ||
		    matches(cases[i].rule, cases[i].words, READ_FEARFULLY) != cases[i].fearfully)
			fail_msg("%s against %s", cases[i].rule, cases[i].words);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_reading_matches_what_it_should)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
