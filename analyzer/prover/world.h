/*
 * The shell's state on one path through the command, and sets of such states.
 * A world is never changed: each function returns a new one that shares what it can.
 */
#pragma once

#include "analyzer/prover/value.h"
#include "grammar/shell.h"

struct binding {
	const char *name;
	bool is_function;
	bool is_array;         /* then `value` stands for any of its elements, or none */
	bool was_array;        /* a shell keeps that attribute whatever is assigned later */
	bool exported;         /* programs may see it */
	struct argument value; /* with `many`: any of the choices, each on a line */
	const struct command *function; /* NULL if it depends on the path taken */
	const struct binding *next;     /* sorted */
};

struct world {
	const char *cwd; /* with links resolved; NULL if unknown */
	const char *pwd; /* as the shell spells it; below a wrapper that moved, stale or "" */
	const struct binding *bindings;
	const argument_list *positional; /* NULL if unknown */
};

typedef VECTOR(const struct world *) world_set;

const struct binding *world_variable(const struct world *world, const char *name);
const struct binding *world_function(const struct world *world, const char *name);
size_t world_size(const struct world *world);
const struct world *world_bind(struct arena *arena, const struct world *world,
                               struct binding binding);
/* The variable is again whatever the shell inherited. */
const struct world *world_unbind(struct arena *arena, const struct world *world, const char *name);
const struct world *world_in_folder(struct arena *arena, const struct world *world, const char *cwd,
                                    const char *pwd);
const struct world *world_with_positional(struct arena *arena, const struct world *world,
                                          const argument_list *positional);
const struct world *world_join(struct arena *arena, const struct world *left,
                               const struct world *right);

/* Keeps worlds apart while they are few. */
void worlds_add(struct arena *arena, world_set *set, const struct world *world);
void worlds_add_all(struct arena *arena, world_set *set, const world_set *more);
/* Keeps one world a folder, so that repeating it must come to an end. True if the set grew. */
bool worlds_widen(struct arena *arena, world_set *set, const world_set *more);

static inline world_set worlds_of(struct arena *arena, const struct world *world)
{
	world_set set = {0};

	worlds_add(arena, &set, world);
	return set;
}
