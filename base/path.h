/*
 * Paths as text. A "clean" path is absolute, with no empty, "." or ".." component and no final
 * slash. Nothing here looks at the disk.
 */
#pragma once

#include "base/text.h"

/* Whether a clean path is the folder or lies below it; false for a NULL folder. */
bool path_is_within(const char *path, const char *folder);
/* The number of components of a clean path. */
int path_depth(const char *path);
const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_parent(struct arena *arena, const char *path);
const char *path_last_name(const char *path);
/* Whether it is "." or "..". */
bool path_name_is_dots(const char *name);
/* Makes `path` clean by its text alone, starting from the clean `folder` if it is relative. */
const char *path_clean(struct arena *arena, const char *folder, const char *path);
