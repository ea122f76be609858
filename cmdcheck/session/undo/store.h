/*
 * One workspace's part of the undo store. docs/undo.md gives the format. Every file is written
 * under a draft name and then renamed, so a process may be killed at any moment.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/session/undo/tree.h"

enum { UNDO_VERSION = 1, UNDO_FILE_LIMIT = 64 << 20 };

struct undo_store {
	struct arena *arena;
	const struct checker *checker;
	const char *path;
	int folder;     /* closed with the arena */
	int lock;       /* -1 unless it is held */
	uint64_t added; /* bytes that the last count of its size lacks */
};

const char *undo_store_path(struct arena *arena, const struct path_roots *roots);
/* undo.maxSize. `none` gives a number that sums can't overflow. */
uint64_t undo_max_size(const struct checker *checker);
/* The time of day, in nanoseconds. */
int64_t undo_now(void);
/* What a file of this size is taken to use of the disk. */
uint64_t undo_disk_size(uint64_t size);
/* The names in a folder, sorted. None if it can't be read. */
string_list undo_list_folder(struct arena *arena, int parent, const char *name);

/* These return 0 or an errno value. */

int undo_store_open(struct arena *arena, const struct checker *checker, bool create,
                    struct undo_store **store);
/* Whoever writes holds the lock. It is never held while a command runs. */
int undo_store_lock(struct undo_store *store);
void undo_store_unlock(struct undo_store *store);
int undo_store_write(struct undo_store *store, const char *name, const void *bytes, size_t length);
int undo_store_write_tree(struct undo_store *store, const char *name, const undo_tree *tree);

/* Contents. `source` is an open file with these bytes, to be cloned if possible; or -1. */
int undo_content_add(struct undo_store *store, const struct undo_state *state, const void *bytes,
                     int source);
/* EBADMSG if the store's copy is damaged. */
int undo_content_read(struct undo_store *store, const struct undo_state *state, struct buffer *out);
bool undo_content_is_stored(const struct undo_store *store, const struct undo_state *state);
const char *undo_content_hex(struct arena *arena, const struct undo_state *state);
const char *undo_content_path(const struct undo_store *store, const struct undo_state *state);
/* Room for `size` bytes in a buffer that is used again and again. */
char *undo_content_room(struct buffer *scratch, size_t size);
/* Sets the state's name from the bytes that were put there. */
void undo_content_name(struct buffer *scratch, struct undo_state *state);

/* from_git.c: copies what is kept in git into the store, as far as git still has it. */
void undo_fetch_from_git(struct undo_store *store, undo_changes *changes, bool also_after);

/* prune.c: keeps the store within undo.keep and undo.maxSize. Cheap unless there is work to do. */
void undo_prune(struct undo_store *store);
