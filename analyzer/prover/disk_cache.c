#include "analyzer/prover/disk_cache.h"

#include <string.h>

enum { MOST_BYTES = 256 << 10 };

struct keeping {
	struct arena *arena;
	struct table *table;
	const char *key;
	struct disk_cache_entry look;
};

const struct disk_cache_entry *disk_cache_get(const struct disk_cache *disk_cache,
                                              enum disk_cache_kind kind, const char *key)
{
	return disk_cache ? table_get(&disk_cache->kept[kind], key, strlen(key)) : NULL;
}

static void keep(void *data)
{
	const struct keeping *keeping = data;
	struct disk_cache_entry *copy = ARENA_NEW(keeping->arena, struct disk_cache_entry);

	*copy = keeping->look;
	copy->bytes = arena_strndup(keeping->arena, copy->bytes, copy->length);
	*table_slot(keeping->arena, keeping->table, keeping->key, strlen(keeping->key)) = copy;
}

void disk_cache_put(struct disk_cache *disk_cache, enum disk_cache_kind kind, const char *key,
                    struct disk_cache_entry look)
{
	if (disk_cache && disk_cache->arena.reserved + look.length < MOST_BYTES)
		(void)arena_try(
			&disk_cache->arena, keep,
			&(struct keeping){&disk_cache->arena, &disk_cache->kept[kind], key, look});
}

void disk_cache_clear(struct disk_cache *disk_cache)
{
	arena_free(&disk_cache->arena);
	*disk_cache = (struct disk_cache){0};
}
