/* Whether git tracks a file, from the index alone (gitformat-index, versions 2 to 4). */
#pragma once

#include "base/text.h"

struct git_index;

/* NULL if the file is missing or is no index. */
struct git_index *git_index_open(struct arena *arena, const char *path);
/*
 * `name` starts at the top of the work tree. Asking in sorted order reads the index once. An entry
 * of size 0 doesn't count: that is what `git add` records for a masked file.
 */
bool git_index_tracks(struct git_index *index, const char *name);
