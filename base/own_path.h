/* Where the running program is, to find the programs installed with it. */
#pragma once

#include "base/arena.h"

/* Absolute, with links resolved, whatever argv[0] and PATH say. NULL if the system won't tell. */
const char *path_of_own_program(struct arena *arena);
