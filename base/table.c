#include "base/table.h"

#include <stdint.h>
#include <string.h>

struct table_row {
	const char *key;
	uint32_t length, hash;
	void *value;
};

static uint32_t hash_of(const char *key, size_t length)
{
	uint64_t hash = length;

	for (size_t at = 0; at < length; at += sizeof hash) {
		uint64_t chunk = 0;
		if (length - at >= sizeof chunk)
			memcpy(&chunk, key + at, sizeof chunk);
		else
			for (size_t i = at; i < length; i++)
				chunk = chunk << 8 | (unsigned char)key[i];
		hash = (hash ^ chunk) * 0x9e3779b97f4a7c15U;
		hash ^= hash >> 32;
	}
	return (uint32_t)hash;
}

static struct table_row *row_for(const struct table *table, const char *key, size_t length,
                                 uint32_t hash)
{
	for (size_t at = hash;; at++) {
		struct table_row *row = &table->rows[at & (table->capacity - 1)];
		if (!row->key || (row->hash == hash && row->length == length &&
		                  memcmp(row->key, key, length) == 0))
			return row;
	}
}

void *table_get(const struct table *table, const char *key, size_t length)
{
	return table->rows ? row_for(table, key, length, hash_of(key, length))->value : NULL;
}

static void grow(struct arena *arena, struct table *table)
{
	struct table larger = {.count = table->count,
	                       .capacity = table->rows ? table->capacity * 4 : 16};

	larger.rows = ARENA_ARRAY(arena, struct table_row, larger.capacity);
	for (size_t i = 0; table->rows && i < table->capacity; i++) {
		const struct table_row *row = &table->rows[i];
		if (row->key)
			*row_for(&larger, row->key, row->length, row->hash) = *row;
	}
	*table = larger;
}

void **table_slot(struct arena *arena, struct table *table, const char *key, size_t length)
{
	const uint32_t hash = hash_of(key, length);

	if (!table->rows || table->count * 4 >= table->capacity * 3)
		grow(arena, table);
	struct table_row *row = row_for(table, key, length, hash);
	if (!row->key) {
		*row = (struct table_row){arena_strndup(arena, key, length), (uint32_t)length, hash,
		                          NULL};
		table->count++;
	}
	return &row->value;
}
