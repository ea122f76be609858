/* Any text gives located actions or a located error, in both dialects. */
#include "grammar/sed.h"
#include "tests/fuzz/fuzz.h"

static void check(struct arena *arena, const char *text, enum sed_dialect dialect)
{
	struct sed_script script;
	struct syntax_error error;

	if (!sed_parse(arena, text, dialect, &script, &error)) {
		FUZZ_REQUIRE(error.message);
		fuzz_require_span(error.span, strlen(text));
	}
	VECTOR_EACH(action, script.actions) {
		fuzz_require_span(action->span, strlen(text));
		FUZZ_REQUIRE(!script.only_selects);
		FUZZ_REQUIRE(action->kind == ACTION_RUN ||
		             (*action->path && strstr(text, action->path)));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	const char *text = fuzz_text(&arena, data, size);

	check(&arena, text, SED_GNU);
	check(&arena, text, SED_BSD);
	arena_free(&arena);
	return 0;
}
