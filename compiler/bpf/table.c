#include "compiler/bpf/table.h"

enum { FIRST_SLOT_COUNT = 256 };

static uint32_t *find_slot(const struct table *table, struct entry entry)
{
	for (size_t at = entry_hash(entry);; at++) {
		uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
		if (!*slot || entry_equal(table->entries.items[*slot - 1], entry))
			return slot;
	}
}

static void grow(struct table *table)
{
	table->slot_count = table->slot_count ? 2 * table->slot_count : FIRST_SLOT_COUNT;
	table->slots = ARENA_ARRAY(table->arena, uint32_t, table->slot_count);
	for (uint32_t i = 0; i < table->entries.count; i++)
		*find_slot(table, table->entries.items[i]) = i + 1;
}

uint32_t intern_table_add(struct table *table, struct entry entry)
{
	if (2 * table->entries.count >= table->slot_count)
		grow(table);
	uint32_t *slot = find_slot(table, entry);
	if (!*slot) {
		VECTOR_PUSH(table->arena, table->entries, entry);
		*slot = (uint32_t)table->entries.count;
	}
	return *slot - 1;
}
