/* The regular expressions of a host's rules, matched by the C library. */
#pragma once

#include "base/arena.h"

#include <regex.h>

/* NULL if it is wrong, too large, or uses more than POSIX can say. It is freed with the arena. */
const regex_t *script_regex_compile(struct arena *arena, const char *written);
