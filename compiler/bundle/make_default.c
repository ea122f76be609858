/* Writes polrun's built-in bundle at build time. It reads no layer file of the build machine. */
#include "base/file.h"
#include "compiler/backends.h"

#include <stdio.h>
#include <unistd.h>

int main(void)
{
	struct arena arena = {0};
	struct buffer bundle = {.arena = &arena}, messages = {.arena = &arena};
	const struct build_request request = {.emit = EMIT_BUNDLE, .current = true};
	const bool built =
		backend_build(&arena, policy_defaults(&arena), &request, &bundle, &messages);
	const bool written = built && !file_write_all(STDOUT_FILENO, bundle.bytes, bundle.length);

	fputs(buffer_text(&messages), stderr);
	arena_free(&arena);
	return !written;
}
