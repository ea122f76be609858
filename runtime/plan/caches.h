/* The launcher's part of policy/rules/caches.h. */
#pragma once

#include "runtime/plan/plan.h"

#define ALL_CACHES UINT64_MAX

/*
 * The private layer of a step. To the rest of the plan the step is VIEW_READ_ONLY, as the real
 * folder is; or VIEW_PRIVATE, if the real folder is absent or closed and the layer stands alone.
 */
struct cache_layer {
	uint64_t bit;     /* of its row in the table */
	const char *name; /* in a slot */
	string_list
		veiled; /* relative paths that stay absent, even if the real folder gains them */
};

/* caches.c */
/* After all other marks. `unlayered` has a bit for each cache that must do without a layer. */
void plan_mark_caches(struct plan *plan, uint64_t unlayered);
/* The variables that put every cache below one folder. */
void plan_point_caches_at(struct arena *arena, const char *folder, string_list *variables);

/* pnpm.c */
/* The store that pnpm chooses outside the sandbox; `usual` is the one in HOME. */
const char *plan_find_pnpm_store(struct plan *plan, const char *usual);
void plan_keep_pnpm_store(struct plan *plan, const char *store);

/* cache_store.c */
/* Makes the workspace's store if need be, and returns it; NULL if it can't be made. */
const char *cache_store_prepare(struct arena *arena, const struct path_roots *roots);
/* Removes the stores and substitutes of workspaces that are gone. */
void cache_store_sweep(struct arena *arena, const struct path_roots *roots);
/*
 * Takes a slot, and returns its number or -1. A chat keeps its slot while its holder runs. Without
 * a chat, this process keeps it until it ends.
 */
int cache_store_take_slot(struct arena *arena, const struct path_roots *roots, const char *chat);
