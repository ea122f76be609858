#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Whether Claude Code takes the command's status 1 for a result, such as "no match". */
bool claude_forgives_status_one(struct arena *arena, const char *command);
