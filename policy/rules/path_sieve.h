/*
 * A quick way to hold one path against a long list of patterns: the first two letters after each
 * anchor rule nearly all of them out. What passes must still be matched.
 */
#pragma once

#include "policy/rules/path_pattern.h"

struct path_sieve {
	uint64_t starts[ANCHOR_ANYWHERE + 1];
	uint64_t end;
};

/* One bit for how a name or a pattern starts, in either case; all, if that can't be told. */
static inline uint64_t path_sieve_start(const char *text)
{
	unsigned letters = 0;

	for (int i = 0; i < 2; i++) {
		const unsigned byte = (unsigned char)text[i];
		if (byte >= 0x80 || !byte || byte == '/' || byte == '*' || byte == '?' ||
		    byte == '[' || byte == '\\')
			return UINT64_MAX;
		letters = letters * 5 + (byte | 0x20);
	}
	return (uint64_t)1 << (letters % 64);
}

/* The same for how it ends, which tells more of a pattern such as *.pem. */
static inline uint64_t path_sieve_end(const char *text)
{
	const size_t length = strlen(text);

	return length < 2 || text[length - 1] == ']' || text[length - 2] == ']'
	               ? UINT64_MAX
	               : path_sieve_start(text + length - 2);
}

struct path_sieve path_sieve_of(const struct path_roots *roots, const char *path);

/* False only if the pattern does not cover the path, nor, if it is anchored, reach below it. */
static inline bool path_sieve_passes(const struct path_sieve *sieve, struct path_pattern pattern)
{
	const uint64_t starts = sieve->starts[pattern.anchor];

	return starts && (starts & path_sieve_start(pattern.text));
}
