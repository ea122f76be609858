/* A walk's quick first look at a name, before its whole path is judged. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct notable_name {
	const char *pattern;
	uint64_t start;
};

/* The last names of the built-in places that may be anywhere. */
struct notable_names {
	VECTOR(struct notable_name) list;
	uint64_t starts;
};

struct notable_names notable_names(struct arena *arena);
/* False if no such place can end in this name. */
bool name_is_notable(const struct notable_names *names, const char *name);
