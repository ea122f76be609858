/* Reads git's index (gitformat-index, versions 2 to 4). */
#pragma once

#include "base/text.h"

enum git_hash { GIT_HASH_UNKNOWN = 0, GIT_HASH_SHA1 = 20, GIT_HASH_SHA256 = 32 };

enum git_entry_kind {
	GIT_ENTRY_FILE = 010,
	GIT_ENTRY_LINK = 012,
	GIT_ENTRY_SUBMODULE = 016,
	GIT_ENTRY_SPARSE_FOLDER = 004, /* stands for all that is tracked below it */
};

struct git_index_entry {
	const char *name; /* from the top of the work tree; valid until the next entry is read */
	size_t name_length;
	enum git_entry_kind kind;
	const char *hash; /* the bytes of its object's name */
	enum git_hash hash_kind;
	uint32_t size, mtime_seconds; /* of the file, when git last found it unchanged */
};

struct git_index;

/* NULL if the file is missing or is no index. */
struct git_index *git_index_open(struct arena *arena, const char *path);
/* Goes back to the first entry. Unless told the repository's hash, the reader guesses it. */
void git_index_rewind(struct git_index *index, enum git_hash hash);
/* NULL after the last entry, and at one that is malformed. */
const struct git_index_entry *git_index_next(struct git_index *index);
/* After the last entry: whether git would find just those, and no more through an extension. */
bool git_index_is_whole(const struct git_index *index);
/* `name` starts at the top of the work tree. Asking in sorted order reads the index once. */
const struct git_index_entry *git_index_find(struct git_index *index, const char *name);
enum git_hash git_index_hash(const struct git_index *index);
