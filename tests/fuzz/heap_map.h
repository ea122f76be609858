/*
 * Include this, and then the C file of a reader that maps its input. ASan can't see a read past the
 * end of a mapping, so the reader gets a block of just the file's size instead.
 */
#pragma once

#include "tests/fuzz/fuzz.h"

static inline void *fuzz_map(size_t size, int file)
{
	void *bytes = size ? malloc(size) : MAP_FAILED;

	FUZZ_REQUIRE(!size || pread(file, bytes, size, 0) == (ssize_t)size);
	return bytes;
}

#define mmap(address, size, protection, flags, file, offset) fuzz_map(size, file)
#define munmap(bytes, size) free(bytes)
