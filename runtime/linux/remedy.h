#pragma once

#include "base/arena.h"

/* What to do where user namespaces don't work, as the words after "To mend it, ". */
const char *remedy_for_namespaces(struct arena *arena);
