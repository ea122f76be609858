/* What SHA-1 and SHA-256 share: the padded blocks, and the byte order of the digest. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void sha_absorber(uint32_t *state, const uint8_t *block);

/* `state` starts as the hash's initial value. */
void sha_hash_blocks(sha_absorber *absorb, uint32_t *state, const void *bytes, size_t length,
                     uint8_t *digest, size_t digest_size);
