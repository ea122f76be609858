/* SHA-256, as in FIPS 180-4. */
#pragma once

#include "base/text.h"

enum { SHA256_SIZE = 32 };

struct digest {
	uint8_t bytes[SHA256_SIZE];
};

struct digest sha256(const void *bytes, size_t length);
/* 64 lower-case digits. */
const char *digest_hex(struct arena *arena, struct digest digest);

static inline bool digest_equal(struct digest left, struct digest right)
{
	return memcmp(left.bytes, right.bytes, SHA256_SIZE) == 0;
}
