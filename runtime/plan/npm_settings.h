/*
 * npm passes over a project's .npmrc that it can't open, and would then run the scripts that the
 * file turns off. So the settings of a masked one join the user's own, in a file of the sandbox's.
 */
#pragma once

#include "policy/rules/search.h"
#include "runtime/plan/plan.h"

/* Does nothing unless the search found a masked .npmrc in the workspace. */
void plan_carry_npm_settings(struct plan *plan, const struct search_result *found);
