/* Hash-consing: equal entries get the same index, so equal structures compare as equal numbers. */
#pragma once

#include "base/text.h"

struct entry {
	uint32_t words[4];
};

/* Start one as `struct table table = {.arena = arena}`. Indexes count up from 0. */
struct table {
	struct arena *arena;
	VECTOR(struct entry) entries;
	uint32_t *slots; /* an index plus 1, or 0 */
	size_t slot_count;
};

uint32_t intern_table_add(struct table *table, struct entry entry);

static inline size_t entry_hash(struct entry entry)
{
	const uint64_t front = (uint64_t)entry.words[0] << 32 | entry.words[1];
	const uint64_t back = (uint64_t)entry.words[2] << 32 | entry.words[3];
	const uint64_t mixed = front * 0x9e3779b97f4a7c15u ^ back * 0xc2b2ae3d27d4eb4fu;

	return (size_t)((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15u >> 32);
}

static inline bool entry_equal(struct entry left, struct entry right)
{
	return memcmp(&left, &right, sizeof left) == 0;
}
