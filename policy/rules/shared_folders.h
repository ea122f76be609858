/*
 * The trusted folders that other trusted folders can reach. Each has a mark beside its trust
 * record, which holds its path. The loader opens them, and the launcher counts their records among
 * a bundle's sources, so both take the list from here.
 */
#pragma once

#include "policy/rules/roots.h"

struct shared_folder {
	const char *path, *trust_file;
};

typedef VECTOR(struct shared_folder) shared_folders;

/* Where the workspace's own mark belongs; NULL without a workspace. */
const char *shared_folder_mark(struct arena *arena, const struct path_roots *roots);
/*
 * The others, in order of their paths; none if the workspace isn't shared itself. A folder that is
 * gone, or that a link has taken the place of, is left out.
 */
shared_folders shared_folders_list(struct arena *arena, const struct path_roots *roots);
