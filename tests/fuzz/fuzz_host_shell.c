/* What the wrapper reads from a host: a shell's listing, and a command in hex. */
#include "cmdcheck/hosts/wrapper_form.h"
#include "cmdcheck/session/caller_shell.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	const char *text = arena_strndup(&arena, size ? (const char *)data : "", size);
	struct caller_shell shell = {0};
	struct buffer hex = {.arena = &arena};

	caller_shell_take_listing(&arena, &shell, text, NULL);
	FUZZ_REQUIRE(strlen(shell.definitions) <= strlen(text));
	VECTOR_EACH(name, shell.names)
		FUZZ_REQUIRE(strstr(shell.definitions, *name));

	const char *decoded = wrapper_from_hex(&arena, text);
	FUZZ_REQUIRE(!decoded || strlen(decoded) * 2 == strlen(text));
	for (const char *at = text; *at; at++)
		buffer_printf(&hex, "%02x", (unsigned char)*at);
	FUZZ_REQUIRE(text_equal(wrapper_from_hex(&arena, buffer_text(&hex)), text));
	arena_free(&arena);
	return 0;
}
