/*
 * A name that doesn't exist can't be mounted over, and a placeholder would litter the project. So
 * a guarded name that appears is renamed to something that no tool obeys.
 */
#pragma once

#include "runtime/plan/plan.h"

enum { WATCH_INTERVAL_MS = 50 };

struct moved_name {
	const char *path;
	const char *new_path; /* NULL if it could not be moved */
	int error;
};

typedef VECTOR(struct moved_name) moved_names;

/* Looks at every absent name once, and adds to `moved`. */
void watch_sweep(const struct plan *plan, moved_names *moved);
const char *watch_describe(struct arena *arena, const struct moved_name *moved);
