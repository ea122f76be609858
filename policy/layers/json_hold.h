/* Ties a jansson value to an arena. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

static inline void json_release(void *value)
{
	json_decref(value);
}

/* Returns the value, which may be NULL, and releases it when the arena is freed. */
static inline json_t *json_hold(struct arena *arena, json_t *value)
{
	arena_defer(arena, json_release, value);
	return value;
}
