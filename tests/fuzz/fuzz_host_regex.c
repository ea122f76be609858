/* Any expression is refused or compiled promptly, and an escaped text matches itself. */
#include "base/text.h"
#include "policy/foreign/script_regex.h"
#include "tests/fuzz/fuzz.h"

enum { LITERAL_LENGTH = 100 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	const char *text = fuzz_text(&arena, data, size);
	const char *start = fuzz_text(&arena, data, size < LITERAL_LENGTH ? size : LITERAL_LENGTH);
	const regex_t *pattern = script_regex_compile(&arena, text);
	struct buffer escaped = {.arena = &arena};

	if (pattern)
		(void)regexec(pattern, "{\"command\":\"git push --force\"}", 0, NULL, 0);
	for (const char *at = start; *at; at++)
		buffer_printf(&escaped, "%s%c", strchr(".[]()*+?{}|^$\\-/<>'", *at) ? "\\" : "",
		              *at);
	pattern = script_regex_compile(&arena, buffer_text(&escaped));
	FUZZ_REQUIRE(pattern && regexec(pattern, start, 0, NULL, 0) == 0);
	arena_free(&arena);
	return 0;
}
