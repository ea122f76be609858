#include "analyzer/prover/looks.h"

#include <string.h>

enum { MOST_BYTES = 256 << 10 };

struct keeping {
	struct arena *arena;
	struct table *table;
	const char *key;
	struct look look;
};

const struct look *looks_recall(const struct looks *looks, enum look_kind kind, const char *key)
{
	return looks ? table_get(&looks->kept[kind], key, strlen(key)) : NULL;
}

static void keep(void *data)
{
	const struct keeping *keeping = data;
	struct look *copy = ARENA_NEW(keeping->arena, struct look);

	*copy = keeping->look;
	copy->bytes = arena_strndup(keeping->arena, copy->bytes, copy->length);
	*table_slot(keeping->arena, keeping->table, keeping->key, strlen(keeping->key)) = copy;
}

void looks_keep(struct looks *looks, enum look_kind kind, const char *key, struct look look)
{
	if (looks && looks->arena.reserved + look.length < MOST_BYTES)
		(void)arena_try(&looks->arena, keep,
		                &(struct keeping){&looks->arena, &looks->kept[kind], key, look});
}

void looks_forget(struct looks *looks)
{
	arena_free(&looks->arena);
	*looks = (struct looks){0};
}
