#pragma once

#include "base/arena.h"

/* Removes a folder whatever modes were left in it. It follows no link and enters no mount. */
void remove_tree(struct arena *arena, const char *folder);
