/* What a workspace, or a part of it, held at one moment; and the difference between two moments. */
#pragma once

#include "base/sha1.h"

#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

#define UNDO_NANOSECONDS INT64_C(1000000000)

/* Where the content of a file or link can be had again. */
enum undo_keeping { KEPT_NOWHERE, KEPT_IN_STORE, KEPT_IN_GIT };

struct undo_state {
	uint64_t size;
	int64_t mtime;              /* in nanoseconds */
	uint32_t mode;              /* type and permissions; 0 if the name is absent */
	uint8_t content[SHA1_SIZE]; /* its name as a git blob, unless it is kept nowhere */
	uint8_t keeping;            /* a folder is kept if its entries were read */
	bool is_output;             /* it is, or lies in, a dependency or build folder */
};

struct undo_node {
	union {
		const char *name;
		uint64_t name_offset; /* in a file */
	};
	struct undo_state state;
	uint64_t inode;
	int64_t ctime;
	uint64_t index_stamp; /* of a folder: see undo_project_index_stamp() */
	uint32_t below;       /* how many of the following nodes lie inside it */
	bool recent;      /* a change in the same clock tick would leave its times as they are */
	bool closed;      /* a folder that we may not read */
	bool partial;     /* a folder of which only some names were looked at */
	bool passed_over; /* and the others aren't kept, even in a recursive place */
};

/* The workspace comes first. Each folder is followed by its entries, sorted by name. */
typedef VECTOR(struct undo_node) undo_tree;

struct undo_change {
	const char *path; /* relative to the workspace */
	struct undo_state before, after;
	bool moved_in; /* from a place that wasn't recorded, so it may be the only copy */
};

typedef VECTOR(struct undo_change) undo_changes;

#define UNDO_EACH_CHILD(child, folder)                                                             \
	for (const struct undo_node *child = (folder) + 1; child <= (folder) + (folder)->below;    \
	     child += child->below + 1)

/* A command can set a time that doesn't fit. */
static inline int64_t undo_nanoseconds(struct timespec time)
{
	const int64_t most = INT64_MAX / UNDO_NANOSECONDS - 1;

	return time.tv_sec > most || time.tv_sec < -most
	               ? time.tv_sec
	               : time.tv_sec * UNDO_NANOSECONDS + time.tv_nsec;
}

/* How far a file's time may lag the clock. Some file systems keep whole seconds, or twos. */
static inline int64_t undo_tick(struct timespec time)
{
	return time.tv_nsec ? UNDO_NANOSECONDS / 50 : 2 * UNDO_NANOSECONDS;
}

static inline bool undo_has_content(const struct undo_state *state)
{
	return S_ISREG(state->mode) || S_ISLNK(state->mode);
}

bool undo_same_content(const struct undo_state *left, const struct undo_state *right);
/* The same content and mode. */
bool undo_same_state(const struct undo_state *left, const struct undo_state *right);
/* "made", "changed" or "deleted". */
const char *undo_change_name(const struct undo_change *change);

/* NULL if the tree lacks the path. "" is the workspace. */
const struct undo_node *undo_tree_find(const undo_tree *tree, const char *path);
/* A folder comes before what is in it. */
undo_changes undo_tree_compare(struct arena *arena, const undo_tree *before,
                               const undo_tree *after);

/* Returns 0 or an errno value. */
int undo_tree_write(struct arena *arena, const undo_tree *tree, int descriptor);
/* Empty if the file is missing, damaged or from a release with another layout. */
undo_tree undo_tree_read(struct arena *arena, int folder, const char *name);
