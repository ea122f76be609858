#include "cmdcheck/cli/tally.h"

#include "policy/layers/json_hold.h"

#include <stdlib.h>

enum { MOST_BYTES = 8 << 20, ENTRY_COST = 200 /* beside its texts */ };

/* Two arenas take turns: what is worth keeping moves to the other one. */
struct tally_store {
	struct arena arenas[2];
	size_t turn, bytes;
};

static void free_store(void *data)
{
	struct tally_store *store = data;

	arena_free(&store->arenas[0]);
	arena_free(&store->arenas[1]);
}

static void insert(struct arena *owner, struct tally *tally, struct tally_entry entry)
{
	struct arena *arena = &tally->store->arenas[tally->store->turn];

	arena->escape = owner->escape;
	if (!tally->places)
		tally->places = json_hold(arena, json_object());
	if (json_object_set_new_nocheck(tally->places, entry.key,
	                                json_integer((json_int_t)tally->entries.count)) != 0)
		arena_fail(arena);
	entry.key = arena_strdup(arena, entry.key);
	entry.example = arena_strdup(arena, entry.example);
	VECTOR_PUSH(arena, tally->entries, entry);
	tally->store->bytes += ENTRY_COST + 2 * strlen(entry.key) + strlen(entry.example);
}

static void forget_rarest(struct arena *arena, struct tally *tally)
{
	struct tally_store *store = tally->store;
	struct tally kept = {.store = store};

	tally_keep_top(tally, SIZE_MAX);
	store->turn = !store->turn;
	store->bytes = 0;
	for (size_t i = 0; i < tally->entries.count && store->bytes < MOST_BYTES / 2; i++)
		insert(arena, &kept, tally->entries.items[i]);
	arena_free(&store->arenas[!store->turn]);
	tally->entries = kept.entries;
	tally->places = kept.places;
}

void tally_add(struct arena *arena, struct tally *tally, const char *key, const char *example)
{
	const json_t *place = json_object_get(tally->places, key);

	if (place) {
		tally->entries.items[json_integer_value(place)].count++;
		return;
	}
	if (!tally->store) {
		tally->store = ARENA_NEW(arena, struct tally_store);
		arena_defer(arena, free_store, tally->store);
	}
	if (tally->store->bytes > MOST_BYTES)
		forget_rarest(arena, tally);
	insert(arena, tally, (struct tally_entry){key, example, 1});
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
