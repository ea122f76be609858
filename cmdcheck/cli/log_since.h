#pragma once

#include "base/arena.h"

/* The value of --since as a record spells a time, so that the two compare as text. Exits if bad. */
const char *log_since(struct arena *arena, const char *text);
