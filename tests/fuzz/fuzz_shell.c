/* Any text gives a located error, or a tree whose spans all lie in the text. */
#include "analyzer/cli/parse_tree.h"
#include "tests/fuzz/fuzz.h"

/* A quote inside a JSON string is escaped, so only real members match. */
static void require_spans(const char *json, size_t length)
{
	static const char key[] = ",\"span\":[";

	for (; *json; json++) {
		if (*json != ',' || strncmp(json, key, sizeof key - 1) != 0)
			continue;
		char *comma;
		const uint32_t start = (uint32_t)strtoul(json + sizeof key - 1, &comma, 10);
		fuzz_require_span((struct span){start, (uint32_t)strtoul(comma + 1, NULL, 10)},
		                  length);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct buffer out = {.arena = &arena};
	struct script script;
	struct syntax_error error;

	if (shell_parse(&arena, (const char *)data, size, &script, &error)) {
		parse_tree_add(&out, &script);
		require_spans(buffer_text(&out), size);
	} else {
		FUZZ_REQUIRE(error.message);
		fuzz_require_span(error.span, size);
		buffer_add_excerpt(&out, (const char *)data, size, error.span, false);
	}
	arena_free(&arena);
	return 0;
}
