#include "base/sha256.h"

#include "base/sha_blocks.h"

enum { ROUNDS = 64, STATE_WORDS = 8 };

static const uint32_t round_constants[ROUNDS] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

static uint32_t rotated(uint32_t word, unsigned bits)
{
	return word >> bits | word << (32 - bits);
}

static void make_schedule(uint32_t *schedule, const uint8_t *block)
{
	for (size_t i = 0; i < 16; i++, block += 4)
		schedule[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 |
		              (uint32_t)block[2] << 8 | block[3];
	for (size_t i = 16; i < ROUNDS; i++) {
		const uint32_t far = schedule[i - 15], near = schedule[i - 2];
		schedule[i] = schedule[i - 16] + (rotated(far, 7) ^ rotated(far, 18) ^ far >> 3) +
		              schedule[i - 7] +
		              (rotated(near, 17) ^ rotated(near, 19) ^ near >> 10);
	}
}

/* The working variables have the names that section 6.2.2 gives them. */
static void absorb(uint32_t *state, const uint8_t *block)
{
	uint32_t schedule[ROUNDS];
	uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
	uint32_t e = state[4], f = state[5], g = state[6], h = state[7];

	make_schedule(schedule, block);
	for (size_t i = 0; i < ROUNDS; i++) {
		const uint32_t first = h + (rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)) +
		                       ((e & f) ^ (~e & g)) + round_constants[i] + schedule[i];
		const uint32_t second = (rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)) +
		                        ((a & b) ^ (a & c) ^ (b & c));
		h = g, g = f, f = e, e = d + first;
		d = c, c = b, b = a, a = first + second;
	}
	state[0] += a, state[1] += b, state[2] += c, state[3] += d;
	state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

struct digest sha256(const void *bytes, size_t length)
{
	uint32_t state[STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
	                               0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
	struct digest digest;

	sha_hash_blocks(absorb, state, bytes, length, digest.bytes, SHA256_SIZE);
	return digest;
}

const char *digest_hex(struct arena *arena, struct digest digest)
{
	static const char digits[] = "0123456789abcdef";
	char *text = ARENA_ARRAY(arena, char, 2 * SHA256_SIZE + 1);

	for (size_t i = 0; i < SHA256_SIZE; i++) {
		text[2 * i] = digits[digest.bytes[i] >> 4];
		text[2 * i + 1] = digits[digest.bytes[i] & 15];
	}
	return text;
}
