/*
 * A name that doesn't exist can't be mounted over, and a placeholder would litter the project. So
 * a guarded name that appears is renamed to something that no tool obeys. The sweep
 * can't tell who made a name, so it serves only where the platform can't refuse the call.
 */
#pragma once

#include "runtime/plan/plan.h"

enum { WATCH_INTERVAL_MS = 50 };

struct moved_name {
	const char *path;
	const char *new_path; /* NULL if it could not be moved */
	int error;
	bool refused; /* it was never made */
};

typedef VECTOR(struct moved_name) moved_names;

/* Looks at every absent name once, and adds to `moved`. */
void watch_sweep(const struct plan *plan, moved_names *moved);
struct moved_name watch_move_aside(struct arena *arena, const struct absent_name *absent_name);
/* Adds a copy to `moved`, unless it repeats an entry or the list is full. */
void watch_record(struct arena *arena, moved_names *moved, struct moved_name name);
const char *watch_describe(struct arena *arena, const struct moved_name *moved);
