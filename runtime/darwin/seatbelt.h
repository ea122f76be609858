/* The calls that exist only on macOS. The rest of this folder is POSIX, and is tested on Linux. */
#pragma once

#include "base/text.h"

/* Confines the caller. `parameters` alternates names and values up to a NULL. NULL, or why not. */
const char *seatbelt_apply(const char *profile, const char *const *parameters);
/* Signals each process whose profile lets it look up this service; returns how many. */
size_t seatbelt_signal_marked(struct arena *arena, const char *mark, int number);
/* The folder for this user's temporary files; NULL if there is none. */
const char *seatbelt_user_temp(struct arena *arena);
