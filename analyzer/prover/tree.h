/*
 * The file tree as the command may find it: the disk, and whatever the command may have done to
 * it so far. A change only ever adds possibilities, so an answer holds for every order of events.
 * Paths given to these functions are clean, with the links in their folders already resolved.
 */
#pragma once

#include "analyzer/prover/cost.h"
#include "analyzer/prover/disk_cache.h"
#include "policy/rules/path_pattern.h"

enum entry_kind {
	KIND_ABSENT = 1 << 0,
	KIND_FILE = 1 << 1,
	KIND_FOLDER = 1 << 2,
	KIND_LINK = 1 << 3,
	KIND_SPECIAL = 1 << 4, /* a device, FIFO or socket */
	KIND_UNKNOWN = 1 << 5, /* it could not be looked at */
};

/* All that a name may be. */
struct entry {
	unsigned kinds;
	string_list targets; /* KIND_LINK */
	bool hard_linked;
	bool preexisting; /* it may hold something that the command didn't make */
	bool altered;     /* the command may have changed it */
};

struct child {
	const char *name;
	unsigned kinds;
};

typedef VECTOR(struct child) child_list;

struct tree {
	struct arena *arena;
	struct disk_cache *disk_cache; /* may be NULL */
	struct table disk, changes;
	const char
		*plain_folder; /* resolve_path() has found no link on the way to it; may be NULL */
	size_t revision;       /* grows with every change that is new */
	size_t entries_seen;
	size_t work,
		trace_work; /* in the unit of cost.h: all of the proof's, and that on changes */
	/* If set, the disk is not read: every name may be there, and every folder lists as empty.
	 */
	const struct path_roots *unseen;
	bool has_guessed; /* such a listing was used */
	bool has_grafts, has_moves;
	bool frozen; /* no new change is kept, and no move or copy followed: the proof has failed */
};

/* Saves a look at each folder above the path, if it is this process's working folder. */
void tree_start_in(struct tree *tree, const char *path);
/* Whether a folder above the path can't be searched, so that the path looks absent. */
bool tree_is_forbidden(struct tree *tree, const char *path);
struct entry tree_entry(struct tree *tree, const char *path);
/* The limit that keeps more folders from being listed, in words; NULL if none is passed. */
const char *tree_passed_limit(const struct tree *tree);
/* False only if a listing has shown that no name in the folder starts with a dot. */
bool tree_may_hold_hidden(struct tree *tree, const char *folder);
/* False if the folder can't be listed, or a limit is passed. */
bool tree_list(struct tree *tree, const char *folder, child_list *children);
/* Whether permissions make tree_list() leave something out, as they would a program that reads. */
bool tree_list_is_partial(const struct tree *tree, const char *folder);
/* Whether putting `source` at `path` may destroy something else. */
bool tree_holds_other(struct tree *tree, const char *path, const char *source);
/* Whether the folder, or one above it, may have been renamed. */
bool tree_is_moved(struct tree *tree, const char *path);

/* The name may now be a file or a folder, or have new content. */
void tree_write(struct tree *tree, const char *path, enum entry_kind kind);
void tree_link(struct tree *tree, const char *path, const char *target);
void tree_remove(struct tree *tree, const char *path);

enum graft_kind { GRAFT_COPY, GRAFT_MOVE, GRAFT_HARD_LINK };

/* The name may now be whatever `source` is, links and all, with everything below it. */
void tree_graft(struct tree *tree, const char *path, const char *source, enum graft_kind kind);
