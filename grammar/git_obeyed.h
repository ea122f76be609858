/*
 * What git's configuration files set, and which other files they make git obey. The prover and the
 * sandbox both protect those, so both find them here.
 */
#pragma once

#include "grammar/git_config.h"

/* Paths are spelled as git opens them, so links and ".." are still in them. */
struct git_obeyed {
	struct arena *arena;
	const char *home;
	string_list files; /* absolute: each file that was read, or would be if it existed */
	string_list hooks; /* each core.hooksPath; a relative one starts at the work tree's top */
	git_settings settings; /* in the order in which git reads them */
	bool incomplete;       /* a file was too large or damaged, or too many were included */
};

/* Adds a file and all that it includes, whatever the condition of an includeIf. */
void git_obeyed_add_file(struct git_obeyed *obeyed, const char *path);
/* Adds the system's and the user's files, and the settings in a NULL-ended environment. */
void git_obeyed_add_user(struct git_obeyed *obeyed, const char *config_home,
                         const char *const *environment);
/* The names that git starts from a folder of hooks (githooks), ended by NULL. */
extern const char *const git_obeyed_hook_names[];
