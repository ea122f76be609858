/* Evidence, for a hint, that a command wanted a network that it doesn't have. */
#pragma once

#include "base/arena.h"

/* Whether anything in the caller's Linux network namespace has tried to reach past it. */
bool network_saw_attempt(struct arena *arena);
