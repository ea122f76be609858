/* The folders that a policy's paths start from. */
#pragma once

#include "base/path.h"

/* Each is clean, with links resolved. */
struct path_roots {
	const char *workspace; /* NULL when there is none: HOME and / never count */
	/* Where the workspace is a linked worktree, the project's main checkout; the caller sets
	 * it. */
	const char *main_tree;
	const char *home;
	const char *temp;      /* the shared /tmp */
	const char *config;    /* XDG_CONFIG_HOME */
	const char *state;     /* XDG_STATE_HOME */
	const char *chat_temp; /* TMPDIR where it lasts for a chat, else NULL; the caller sets it */
	bool no_disk; /* the workspace is elsewhere: its paths are text, and are never looked at */
};

/*
 * Fills the roots from the environment. The workspace is `workspace` if given, else the
 * repository that encloses the resolved folder `cwd`, else `cwd`. Returns NULL, or what is wrong.
 */
const char *path_roots_find(struct arena *arena, const char *workspace, const char *cwd,
                            struct path_roots *roots);
/* The same without a look at the workspace, whose path is absolute and clean. */
const char *path_roots_assume(struct arena *arena, const char *workspace, struct path_roots *roots);
/* In the workspace or its main checkout, where the same chat may have written before it moved. */
bool roots_is_in_project(const struct path_roots *roots, const char *path);
/* Whether it is /tmp itself, or a chat's TMPDIR. */
bool roots_is_temp(const struct path_roots *roots, const char *path);
/* As a person would write it: relative to the workspace or HOME where it can be. */
const char *roots_short_path(struct arena *arena, const struct path_roots *roots, const char *path);
/* A clean path with its links resolved, as far as it exists. */
const char *roots_resolve(struct arena *arena, const char *path);
