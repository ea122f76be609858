/* The macOS sandbox profile. docs/backends.md lists its parameters. */
#pragma once

#include "policy/rules/sandbox.h"

const char *sbpl_profile(struct arena *arena, const struct sandbox_rules *rules);

/* A setting that the profile enforces only in part, or not at all. */
struct sbpl_gap {
	const char *key; /* dotted */
	const char *text;
	struct origin origin; /* of a list's entry; without a file for a single value */
};

typedef VECTOR(struct sbpl_gap) sbpl_gaps;

sbpl_gaps sbpl_find_gaps(struct arena *arena, const struct sandbox_rules *rules,
                         bool has_syscall_rules);
