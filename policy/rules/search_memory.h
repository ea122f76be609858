/*
 * What the last search kept of each folder, so that the next reads only the folders that changed.
 * A memory that is missing, damaged, someone else's or can't be written only costs time.
 */
#pragma once

#include "base/sha256.h"
#include "base/table.h"

#include <sys/stat.h>

/* Below the state folder, which no sandboxed command can write. */
#define SEARCH_MEMORY_STORE "cmdcheck/searches"

/* Raise it when the file's layout or the meaning of its names changes. */
enum { SEARCH_MEMORY_VERSION = 2 };

/* A folder in one state. Every new, removed or renamed entry sets the ctime, and no call can. */
struct folder_stamp {
	uint64_t path_hash, device, inode;
	int64_t seconds, nanoseconds;
};

/* Stored as it is. `names` holds texts that end in a NUL, padded with NULs to a multiple of 8. */
struct folder_record {
	struct folder_stamp stamp;
	uint64_t size;
	char names[];
};

struct search_memory {
	struct arena *arena;
	const char *store, *file, *root;
	uint64_t seed;
	int64_t opened_at;              /* in milliseconds */
	const char *first, *next, *end; /* the records that were loaded */
	struct table by_stamp;          /* made when a folder is first met out of order */
	VECTOR(const struct folder_record *) kept;
	size_t work_to_save; /* what reading the new records took, counted in names */
};

/* `question` is a digest of all that decides which names are kept. */
struct search_memory search_memory_open(struct arena *arena, const char *state, const char *root,
                                        struct digest question);
uint64_t search_memory_hash(uint64_t seed, const char *bytes, size_t length);
struct folder_stamp search_memory_stamp(const char *path, const struct stat *status);
/* The stamp of `name` in an open folder. On Linux it never waits for a network share. */
bool search_memory_look(int folder, const char *name, const char *path, struct folder_stamp *stamp);
/* NULL if the folder has to be read. */
const struct folder_record *search_memory_get(struct search_memory *memory,
                                              const struct folder_stamp *stamp);
/* For a folder that was just read, and is still open as `folder`. */
void search_memory_put(struct search_memory *memory, const struct folder_record *record, int folder,
                       size_t names_read);
/* Writes it if that will pay, and then removes the memories of folders that are gone. */
void search_memory_save(struct search_memory *memory);
