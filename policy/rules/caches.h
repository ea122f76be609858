/*
 * The folders in which tools keep what they can fetch or build again. In the sandbox each has a
 * private layer over it that takes the changes, so the real one stays as it is.
 *
 * A workspace's layers are in protected state. Overlayfs lets only one mount write a layer, so each
 * chat, and each launch outside a chat, takes a numbered slot and reads the others:
 *
 *     CACHE_STORE/WORKSPACE/SLOT/LAYER/upper    the changes
 *     CACHE_STORE/WORKSPACE/SLOT/LAYER/real     a link to the real folder
 */
#pragma once

#include "policy/rules/access.h"

enum { CACHE_MOST_SLOTS = 32 };

enum cache_base {
	CACHE_IN_HOME,
	CACHE_IN_XDG_CACHE,
	CACHE_IN_DOT_CACHE, /* the same, but not in ~/Library on macOS */
	CACHE_IN_XDG_DATA,
	CACHE_IN_GOPATH,
	CACHE_IN_BUN,
	CACHE_IN_ROOT,
};

enum cache_trait {
	CACHE_PROVIDED = 1 << 0, /* it is there even if the user has none yet */
	CACHE_SHARABLE = 1 << 1, /* `caches: shared` opens the real one */
	CACHE_NEEDED = 1 << 2,   /* without a network, nothing builds unless it is warm */
	/* It also holds settings or logs, so a guarded HOME opens only the rows inside it. */
	CACHE_MIXED = 1 << 3,
	CACHE_SCRATCH = 1 << 4, /* people look for files there too */
};

/* It is `part` of the folder that `variable` names, or else of `usual` below the base. */
struct cache {
	enum cache_base base;
	const char *usual, *variable, *part;
	unsigned traits;
	const char *program; /* the user of it; NULL for all kinds of programs */
	/* Where there can be no layer, `variable` leads to a private folder of this name. */
	const char *substitute;
};

/* Each comes before those that usually lie inside it. There are fewer than 64. */
extern const struct cache caches[];
extern const size_t cache_count;

/* Clean, but with its links unresolved. */
const char *cache_path(struct arena *arena, const struct path_roots *roots,
                       const struct cache *cache);
/* Whether a layer may lie over this resolved folder: it must hold nothing that has to be real. */
bool cache_can_be_layered(const struct filesystem_rules *rules, const struct path_roots *roots,
                          const char *folder);
/* The folder of the workspace's slots. */
const char *cache_store(struct arena *arena, const struct path_roots *roots);
/* Where the substitutes are, of the workspace that has this store. */
const char *cache_substitutes(struct arena *arena, const struct path_roots *roots,
                              const char *store);
const char *cache_layer_name(struct arena *arena, const char *folder);
bool cache_layer_has_entries(const char *upper);

/* A private layer on the disk, and the resolved folder that it lies over. */
struct cache_copy {
	const char *upper, *real;
};

struct cache_copies {
	VECTOR(struct cache_copy) list;
};

/* Those of all the workspace's slots; none if the policy gives no layers. */
const struct cache_copies *cache_find_copies(struct arena *arena,
                                             const struct filesystem_rules *rules,
                                             const struct path_roots *roots);
/* These two take a resolved path. */
/* Whether an earlier command has changed it, or something below it, in a private layer. */
bool cache_differs(struct arena *arena, const struct cache_copies *copies, const char *path);
/*
 * Whether a change of it belongs in a private layer, so that it needs no grant. `folders` starts
 * empty, and keeps the resolved caches from call to call.
 */
bool cache_takes_change(struct arena *arena, const struct filesystem_rules *rules,
                        const struct path_roots *roots, string_list *folders, const char *path,
                        bool deletes);
