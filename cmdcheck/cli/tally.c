#include "cmdcheck/cli/tally.h"

#include "policy/layers/json_hold.h"

#include <stdlib.h>

void tally_add(struct arena *arena, struct tally *tally, const char *key, const char *example)
{
	if (!tally->places)
		tally->places = json_hold(arena, json_object());
	const json_t *place = json_object_get(tally->places, key);
	if (place) {
		tally->entries.items[json_integer_value(place)].count++;
		return;
	}
	if (json_object_set_new_nocheck(tally->places, key,
	                                json_integer((json_int_t)tally->entries.count)) != 0)
		arena_fail(arena);
	VECTOR_PUSH(
		arena, tally->entries,
		(struct tally_entry){arena_strdup(arena, key), arena_strdup(arena, example), 1});
}

static int by_count(const void *left, const void *right)
{
	const struct tally_entry *first = left, *second = right;

	if (first->count != second->count)
		return first->count > second->count ? -1 : 1;
	return strcmp(first->key, second->key);
}

void tally_keep_top(struct tally *tally, size_t most)
{
	if (tally->entries.count)
		qsort(tally->entries.items, tally->entries.count, sizeof *tally->entries.items,
		      by_count);
	if (tally->entries.count > most)
		tally->entries.count = most;
}
