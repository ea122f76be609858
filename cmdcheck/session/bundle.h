/* The bundle that polrun needs for a checker's policy, compiled when it is missing or stale. */
#pragma once

#include "analyzer/decision/checker.h"

/*
 * Adds polrun's flags for the bundle and the workspace. They may name a descriptor, which stays
 * open as long as the arena. Returns NULL, or what went wrong, ready to print.
 */
const char *bundle_add_flags(struct arena *arena, const struct checker *checker,
                             string_list *words);
