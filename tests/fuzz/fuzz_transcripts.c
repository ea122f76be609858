/* The hosts' transcripts: any JSON is safe to read, and every call found is a usable one. */
#include "cmdcheck/hosts/transcript.h"
#include "policy/layers/json_hold.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct transcripts transcripts = {.arena = &arena};
	transcript_calls calls = {0};

	transcripts_start_file(&transcripts, &arena, NULL);
	for (const char *at = (const char *)data, *end = at + size, *next; at < end;
	     at = next + 1) {
		next = memchr(at, '\n', (size_t)(end - at));
		next = next ? next : end;
		json_t *record = json_loadb(at, (size_t)(next - at), JSON_ALLOW_NUL, NULL);
		transcripts_take(&transcripts, &arena, json_hold(&arena, record), &calls);
	}
	VECTOR_EACH(call, calls)
		FUZZ_REQUIRE(call->length && (!call->project || *call->cwd == '/'));
	arena_free(&arena);
	return 0;
}
