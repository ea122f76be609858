/*
 * An outcome can come any number of lines after its decision, so nothing can be printed before the
 * end. Until then a decision takes one slot of a ring, which says where its lines are. The first
 * slots are in memory and the others in a temporary file. Slots are chained by the hash of the id.
 */
#include "cmdcheck/cli/log_index.h"

#include "base/sha256.h"

#include <errno.h>
#include <unistd.h>

enum { SLOTS_IN_MEMORY = 1 << 14, CHAINS = 1 << 16 };

/* Decisions are numbered from 1, and 0 ends a chain. */
struct slot {
	struct log_entry entry;
	uint64_t key[2], earlier;
};

struct log_index {
	uint64_t most, added;
	int file; /* -1 until it is needed */
	uint64_t latest[CHAINS];
	struct slot slots[SLOTS_IN_MEMORY];
};

struct log_index *log_index_new(struct arena *arena, size_t most)
{
	struct log_index *index = arena_reserve(arena, sizeof *index);

	index->most = most;
	index->added = 0;
	index->file = -1;
	memset(index->latest, 0, sizeof index->latest);
	return index;
}

static void transfer(struct log_index *index, uint64_t number, struct slot *slot, bool writes)
{
	const uint64_t place = (number - 1) % index->most;

	if (place < SLOTS_IN_MEMORY) {
		if (writes)
			index->slots[place] = *slot;
		else
			*slot = index->slots[place];
		return;
	}
	if (index->file < 0)
		index->file = log_temporary_file();
	const off_t offset = (off_t)((place - SLOTS_IN_MEMORY) * sizeof *slot);
	const ssize_t moved = writes ? pwrite(index->file, slot, sizeof *slot, offset)
	                             : pread(index->file, slot, sizeof *slot, offset);

	if (moved != sizeof *slot)
		cli_fail(EXIT_CANNOT_WRITE, "a temporary file: %s",
		         strerror(moved < 0 ? errno : ENOSPC));
}

/* Fills in the id's key, and returns the start of its chain. */
static uint64_t *chain_of(struct log_index *index, const char *id, uint64_t key[2])
{
	const struct digest digest = sha256(id, strlen(id));

	memcpy(key, &digest, 2 * sizeof *key);
	return &index->latest[key[0] % CHAINS];
}

size_t log_index_count(const struct log_index *index)
{
	return index->added < index->most ? index->added : index->most;
}

void log_index_add_decision(struct log_index *index, const char *id, struct log_place place)
{
	struct slot slot = {.entry.decision = place};
	uint64_t *chain = chain_of(index, id, slot.key);

	slot.earlier = *chain;
	*chain = ++index->added;
	transfer(index, index->added, &slot, true);
}

void log_index_add_outcome(struct log_index *index, const char *id, struct log_place place)
{
	const uint64_t dropped = index->added - log_index_count(index);
	uint64_t key[2];
	struct slot slot;

	for (uint64_t number = *chain_of(index, id, key); number > dropped; number = slot.earlier) {
		transfer(index, number, &slot, false);
		if (memcmp(slot.key, key, sizeof key) == 0) {
			slot.entry.outcome = place;
			transfer(index, number, &slot, true);
			return;
		}
	}
}

struct log_entry log_index_get(struct log_index *index, size_t position)
{
	struct slot slot;

	transfer(index, index->added - log_index_count(index) + position + 1, &slot, false);
	return slot.entry;
}
