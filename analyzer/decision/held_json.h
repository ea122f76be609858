/* jansson's values, freed with an arena. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

static inline void held_json_release(void *value)
{
	json_decref(value);
}

/* Returns the value, which may be NULL. */
static inline json_t *held_json(struct arena *arena, json_t *value)
{
	arena_defer(arena, held_json_release, value);
	return value;
}
