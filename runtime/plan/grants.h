/* The paths that one command was granted. */
#pragma once

#include "runtime/plan/plan.h"

/* Call it before the policy is marked. Returns NULL, or why a path can't be granted. */
const char *plan_mark_grants(struct plan *plan, const grant_list *grants);
/* After the command: removes the empty files that stood in for granted ones, if it never wrote
 * them. */
void plan_remove_placeholders(const struct plan *plan);
