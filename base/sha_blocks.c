#include "base/sha_blocks.h"

#include <string.h>

enum { BLOCK_SIZE = 64, LENGTH_SIZE = 8 };

void sha_hash_blocks(sha_absorber *absorb, uint32_t *state, const void *bytes, size_t length,
                     uint8_t *digest, size_t digest_size)
{
	const size_t rest = length % BLOCK_SIZE, whole = length - rest;
	const size_t tail_size = rest < BLOCK_SIZE - LENGTH_SIZE ? BLOCK_SIZE : 2 * BLOCK_SIZE;
	uint8_t tail[2 * BLOCK_SIZE] = {0};

	for (size_t at = 0; at < whole; at += BLOCK_SIZE)
		absorb(state, (const uint8_t *)bytes + at);
	if (rest)
		memcpy(tail, (const uint8_t *)bytes + whole, rest);
	tail[rest] = 0x80;
	for (size_t i = 0; i < LENGTH_SIZE; i++)
		tail[tail_size - 1 - i] = (uint8_t)((uint64_t)length * 8 >> 8 * i);
	for (size_t at = 0; at < tail_size; at += BLOCK_SIZE)
		absorb(state, tail + at);
	for (size_t i = 0; i < digest_size; i++)
		digest[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
}
