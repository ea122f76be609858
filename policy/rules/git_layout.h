/* Where a repository's folders are (gitrepository-layout). All paths have their links resolved. */
#pragma once

#include "base/arena.h"

struct git_layout {
	const char *top;    /* of the work tree; NULL if there is no repository */
	const char *folder; /* top/.git, or the folder that this file names */
	const char *common; /* holds the objects and the configuration */
};

/* The repository whose work tree starts exactly there. */
struct git_layout git_layout_at(struct arena *arena, const char *top);
/* The nearest one in or above a folder. */
struct git_layout git_layout_around(struct arena *arena, const char *folder);
/*
 * For a linked worktree: the main work tree, or the repository itself if that is bare. Any other
 * folder is returned as it is, and so is one that the repository doesn't list as its worktree.
 */
const char *git_layout_main_tree(struct arena *arena, const char *top);
/* Where a command finds its own copy of a git folder's configuration (--git-config-copy NAME). */
const char *git_config_copy_folder(struct arena *arena, const char *state, const char *name,
                                   const char *git);
