/*
 * What was read from the disk, shared by the lines of a batch. Requests may share a cache if they
 * run on one thread, under one policy, and had all arrived before the first was proven: then no
 * entry is older than the request that it serves. Zeroed means empty.
 */
#pragma once

#include "base/table.h"

enum disk_cache_kind {
	CACHED_ENTRY,
	CACHED_PROGRAM,
	CACHED_TEXT,
	CACHED_LINKS,
	CACHED_SEARCH,
	CACHED_GIT,
	CACHED_KINDS
};

/* The code that stores an entry decides what these mean. */
struct disk_cache_entry {
	unsigned facts;
	const char *bytes; /* a NUL follows */
	size_t length;
};

struct disk_cache {
	struct arena arena;
	struct table kept[CACHED_KINDS];
};

/* NULL if it isn't stored, or there is no cache. */
const struct disk_cache_entry *disk_cache_get(const struct disk_cache *disk_cache,
                                              enum disk_cache_kind kind, const char *key);
/* Keeps a copy, if there is a cache and it has room. */
void disk_cache_put(struct disk_cache *disk_cache, enum disk_cache_kind kind, const char *key,
                    struct disk_cache_entry look);
void disk_cache_clear(struct disk_cache *disk_cache);
