/* Which names a running command must not make. Paths are clean, with no link on the way. */
#pragma once

#include "policy/rules/name_filter.h"
#include "runtime/plan/plan.h"

enum { NAME_HASHES = 1 << 14 };

struct names {
	const struct plan *plan;
	struct name_filter anywhere;
	bool in_plan[NAME_HASHES]; /* each component of the plan's steps and absent names */
};

/* Globs, up to a NULL, of the folders below which protected names don't count. */
extern const char *const names_scratch_folders[];

struct names *names_new(const struct plan *plan);
/* A quick test of a last component. False if no wall can concern it. */
bool names_may_matter(const struct names *names, const char *name);
/* Whether protected names count in a folder: a project's, but not build or temp folders. */
bool names_count_in(const struct names *names, struct arena *arena, const char *folder);
/* A link is also guarded where it would stand in for a folder above a guarded name. */
bool names_is_guarded(const struct names *names, struct arena *arena, const char *path,
                      bool is_link);
/* The mask or read-only wall that the plan puts on exactly this path, or NULL. */
const struct step *names_wall_at(const struct names *names, const char *path);
/* The first guarded name that renaming `from` would bring about at or below `to`, or NULL. */
const char *names_brought(const struct names *names, struct arena *arena, const char *from,
                          const char *to);
