/* Whatever plain command an expression matches, one of the patterns made from it matches too. */
#include "analyzer/decision/rules/pattern.h"
#include "policy/foreign/regex_glob.h"
#include "policy/foreign/script_regex.h"
#include "tests/fuzz/fuzz.h"

static bool is_covered(struct arena *arena, const struct regex_globs *globs, const char *command)
{
	const symbols subject = pattern_subject_read(arena, command);

	VECTOR_EACH(text, globs->patterns) {
		const symbols pattern = pattern_read(arena, *text);
		if (pattern_matches(arena, &pattern, &subject, READ_LOOSELY))
			return true;
	}
	return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const commands[] = {"a", "ab", "a b", "a -b a", "git push origin"};
	struct arena arena = {0};
	const char *text = arena_strndup(&arena, (const char *)data, size);
	struct regex_globs globs;
	const regex_t *regex =
		regex_to_globs(&arena, text, false, &globs)
			? script_regex_compile(&arena, arena_printf(&arena, "^(%s)", text))
			: NULL;

	/* An inexact one may also match the JSON after the command, which no pattern is tried on.
	 */
	for (size_t i = 0; regex && globs.exact && i < COUNT_OF(commands); i++)
		if (regexec(regex, arena_printf(&arena, "%s\"", commands[i]), 0, NULL, 0) == 0)
			FUZZ_REQUIRE(is_covered(&arena, &globs, commands[i]));
	arena_free(&arena);
	return 0;
}
