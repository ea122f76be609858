/*
 * What git's files say about a path of the workspace, read without git and only when asked for.
 * Paths are relative to the workspace.
 */
#pragma once

#include "base/table.h"
#include "policy/rules/roots.h"

/* Start one with its arena and roots. It remembers what it has read. */
struct undo_project {
	struct arena *arena;
	const struct path_roots *roots;
	struct table folders;
};

struct undo_tracked {
	const char *name;
	const char *content; /* the name of its blob; NULL in a repository that uses SHA-256 */
	uint32_t size, mtime_seconds;
};

/* The path's entry in the index of the nearest repository; or NULL. */
const struct undo_tracked *undo_project_tracked(struct undo_project *project, const char *path);
bool undo_project_has_blob(struct undo_project *project, const char *path, const uint8_t *name);
/* A number that changes when the index for a folder does; 0 if there is none. */
uint64_t undo_project_index_stamp(struct undo_project *project, const char *folder);
/* The object folder of the nearest repository; or NULL. */
const char *undo_project_objects(struct undo_project *project, const char *path);
bool undo_project_ignores(struct undo_project *project, const char *path, bool is_folder);
/* Whether a folder is, or lies in, a dependency or build folder that git doesn't track. */
bool undo_project_is_output(struct undo_project *project, const char *folder);
/* Whether a folder of this name may be one. */
bool undo_project_names_output(const char *name);
