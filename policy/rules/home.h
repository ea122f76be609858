/*
 * What `home: guarded` opens and closes beyond what names alone tell: where PATH and links lead,
 * and which settings hold a credential. cmdcheck, polc and polrun all ask here, so that they agree.
 */
#pragma once

#include "policy/rules/access.h"

#define HOME_NPM_VARIABLES "NPM_CONFIG_USERCONFIG npm_config_userconfig PNPM_CONFIG_USERCONFIG"

/* A tool's settings file of which the sandbox shows a copy without the credentials. */
struct home_copy {
	const char *name; /* where the tool looks, with the folder resolved; may be a link */
	const char *path; /* the file itself */
	const char *text;
	const char *variables; /* those that point the tool at another file, between blanks */
	struct path_pattern place;
};

struct home_link {
	const char *name, *target;
};

/* Paths are clean and resolved. Of `opened` and `closed`, the longest one around a path decides. */
struct home_view {
	string_list opened, closed;
	string_list entries; /* of HOME, that are closed by their names */
	string_list shared;  /* folders that many tools keep their files in, such as ~/.config */
	string_list links;   /* on the way to what is opened */
	VECTOR(struct home_link) closed_links;
	VECTOR(struct home_copy) copies;
};

/* Start one with an arena. The view is made when a path first needs it. */
struct home_guard {
	struct arena *arena;
	const struct home_view *view;
};

/* NULL if the rules have no guard, or no view could have a say about this path. */
const struct home_view *home_view_for(const struct filesystem_rules *rules,
                                      const struct path_roots *roots, const char *path);
/* Looks at the disk and the environment. `rules` is only asked what it says by name. */
const struct home_view *home_survey(struct arena *arena, const struct filesystem_rules *rules,
                                    const struct path_roots *roots);

/* Whether it is, or lies in, a dot-name or Library of HOME. */
bool home_closes_by_name(const struct path_roots *roots, const char *path);
/* Whether the guard closes a path that no rule or grant names. `view` may be NULL. */
bool home_closes(const struct home_view *view, const struct path_roots *roots, const char *path);
/* Whether HOME, or something that the view closes or copies, is the folder or lies below it. */
bool home_differs_below(const struct home_view *view, const struct path_roots *roots,
                        const char *folder);
/* The copy that stands for this path, or NULL. `view` may be NULL. */
const struct home_copy *home_copy_at(const struct home_view *view, const char *path);
