/* Codex's transcript: no read outside the file, and a turn that is added at the end always wins. */
#include "tests/fuzz/heap_map.h"

/* After the header above. */
#include "cmdcheck/hosts/codex_transcript.c" /* NOLINT(bugprone-suspicious-include) */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct buffer longer = {.arena = &arena};

	codex_transcript_read(&arena, fuzz_file(data, size), "call");
	FUZZ_REQUIRE(!codex_transcript_read(&arena, fuzz_file(data, size), NULL).arguments);
	buffer_add(&longer, (const char *)data, size);
	buffer_add_text(&longer, "\n{\"type\":\"turn_context\",\"payload\":{\"cwd\":\"/last\"}}\n");
	const char *path = fuzz_file((const uint8_t *)longer.bytes, longer.length);
	FUZZ_REQUIRE(
		settings_has(codex_transcript_read(&arena, path, "call").turn, "cwd", "/last"));
	arena_free(&arena);
	return 0;
}
