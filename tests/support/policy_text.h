/* Policies from text, for tests: no file is read, and the folders need not exist. */
#pragma once

#include "policy/layers/layer.h"

/* HOME is /h, and the workspace /h/w. */
extern const struct path_roots policy_test_roots;

/*
 * One text or NULL for each tier up to the project's; the files are called machine, managed, user
 * and project, and lie in /p. NULL if there was an error.
 */
const struct policy *policy_from_texts(struct arena *arena, const char *const texts[TIER_SAVED],
                                       struct buffer *messages);
