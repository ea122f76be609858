/* Where the running program is, to find the programs installed with it. */
#pragma once

#include "base/arena.h"

/* Absolute, with links resolved, whatever argv[0] and PATH say. NULL if the system won't tell. */
const char *path_of_own_program(struct arena *arena);
/*
 * The same, for a settings file. Homebrew removes a version's folder after an upgrade, so there
 * this goes through the link that always leads to the current one.
 */
const char *path_of_own_program_to_keep(struct arena *arena);
