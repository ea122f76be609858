/* A hash table from bytes to a pointer, in an arena. Zeroed means empty. */
#pragma once

#include "base/arena.h"

struct table {
	struct table_row *rows;
	size_t count, capacity;
};

void *table_get(const struct table *table, const char *key, size_t length);
/* Where the key's value is kept, until the next call: NULL there for a new key. */
void **table_slot(struct arena *arena, struct table *table, const char *key, size_t length);
