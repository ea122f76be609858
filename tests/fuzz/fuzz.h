/* What fuzz targets share. */
#pragma once

#include "base/diagnostic.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_REQUIRE(condition)                                                                    \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition);  \
			abort();                                                                   \
		}                                                                                  \
	} while (0)

static inline void fuzz_require_span(struct span span, size_t length)
{
	FUZZ_REQUIRE(span.start <= span.end && span.end <= length);
}

/* The input up to its first NUL, in a block of just that size so that ASan sees any overrun. */
static inline const char *fuzz_text(struct arena *arena, const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	FUZZ_REQUIRE(text);
	arena_defer(arena, free, text);
	return text;
}

/* The path of a file that holds the input, until the next call. */
static inline const char *fuzz_file(const uint8_t *data, size_t size)
{
	static char path[32];
	static int file = -1;

	if (file < 0) {
		file = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof path, "/proc/self/fd/%d", file);
	}
	FUZZ_REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
	return path;
}
