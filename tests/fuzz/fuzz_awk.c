/* Any text gives located actions or a located error, and a known file is spelled out in it. */
#include "grammar/awk.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	const char *text = fuzz_text(&arena, data, size);
	action_list actions;
	struct syntax_error error;

	if (!awk_parse(&arena, text, &actions, &error)) {
		FUZZ_REQUIRE(error.message);
		fuzz_require_span(error.span, strlen(text));
	}
	VECTOR_EACH(action, actions) {
		fuzz_require_span(action->span, strlen(text));
		if (action->path)
			FUZZ_REQUIRE(
				text_starts_with(text + action->span.start,
			                         arena_printf(&arena, "\"%s\"", action->path)));
	}
	arena_free(&arena);
	return 0;
}
