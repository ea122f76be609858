#include "base/sha1.h"

#include "base/sha_blocks.h"

enum { ROUNDS = 80, STATE_WORDS = 5 };

static uint32_t rotated(uint32_t word, unsigned bits)
{
	return word << bits | word >> (32 - bits);
}

/* The working variables have the names that section 6.1.2 gives them. */
static void absorb(uint32_t *state, const uint8_t *block)
{
	static const uint32_t constants[] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
	uint32_t schedule[ROUNDS];
	uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];

	for (size_t i = 0; i < 16; i++, block += 4)
		schedule[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 |
		              (uint32_t)block[2] << 8 | block[3];
	for (size_t i = 16; i < ROUNDS; i++)
		schedule[i] = rotated(
			schedule[i - 3] ^ schedule[i - 8] ^ schedule[i - 14] ^ schedule[i - 16], 1);
	for (size_t i = 0; i < ROUNDS; i++) {
		const size_t stage = i / 20;
		const uint32_t mixed = stage == 0   ? (b & c) ^ (~b & d)
		                       : stage == 2 ? (b & c) ^ (b & d) ^ (c & d)
		                                    : b ^ c ^ d;
		const uint32_t next = rotated(a, 5) + mixed + e + constants[stage] + schedule[i];
		e = d, d = c, c = rotated(b, 30), b = a, a = next;
	}
	state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

void sha1(const void *bytes, size_t length, uint8_t digest[static SHA1_SIZE])
{
	uint32_t state[STATE_WORDS] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};

	sha_hash_blocks(absorb, state, bytes, length, digest, SHA1_SIZE);
}
