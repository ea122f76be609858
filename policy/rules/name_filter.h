/* Lets a walk skip most names without judging their whole paths. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct name_filter_entry {
	const char *pattern;
	uint64_t start, end;
};

/* The last names of the built-in places that may be anywhere. */
struct name_filter {
	VECTOR(struct name_filter_entry) list;
	uint64_t starts, ends; /* a pattern adds to the ends if it starts with a wildcard */
};

struct filesystem_rules;

struct name_filter name_filter_new(struct arena *arena);
/* The same, with the names that a policy protects. */
struct name_filter name_filter_with(struct arena *arena, const struct filesystem_rules *rules);
/* False if no such place can end in this name. */
bool name_filter_passes(const struct name_filter *names, const char *name);
