/* The path matcher. It never looks at the disk. */
#pragma once

#include "policy/rules/roots.h"

/* Stored in bundles: add to the end only. */
enum path_anchor {
	ANCHOR_ROOT,
	ANCHOR_HOME,
	ANCHOR_WORKSPACE,
	ANCHOR_CONFIG,
	ANCHOR_STATE,
	ANCHOR_ANYWHERE, /* starts at any component */
};

/*
 * `text` is relative to the anchor, without a slash at either end; "" is the anchor itself.
 * It may hold *, ?, [set] and whole ** components; a backslash makes the next byte literal.
 * A pattern covers what it matches and everything below that.
 */
struct path_pattern {
	enum path_anchor anchor;
	const char *text;
};

/* Denials fold case, so that a case-insensitive volume offers no second spelling. */
enum path_case { CASE_EXACT, CASE_FOLDED };

/* How many components of the clean path the pattern matches (the most it can); -1 if none. */
int path_pattern_depth(struct path_pattern pattern, const struct path_roots *roots,
                       const char *path, enum path_case folding);
/* The folder that a pattern starts from; NULL for a workspace that isn't there. */
const char *path_anchor_folder(enum path_anchor anchor, const struct path_roots *roots);
/* Whether the pattern could match something strictly below a clean folder. */
bool path_pattern_reaches_below(struct path_pattern pattern, const struct path_roots *roots,
                                const char *folder, enum path_case folding);
/* A clean path as a pattern that matches nothing else. */
struct path_pattern path_pattern_of(struct arena *arena, const char *path);
bool path_pattern_is_literal(struct path_pattern pattern);
/* The path that all matches are at or below: the part before the first wildcard. NULL for
 * ANCHOR_ANYWHERE, or a workspace that isn't there. */
const char *path_pattern_base(struct arena *arena, struct path_pattern pattern,
                              const struct path_roots *roots);
/* Whether one name matches one component of a pattern. */
bool path_name_matches(const char *pattern, const char *name, enum path_case folding);
/* A text that two paths share if any volume could take them for one: case and accents gone. */
const char *path_folded(struct arena *arena, const char *path);
