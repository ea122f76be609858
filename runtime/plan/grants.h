/* The paths that one command was granted. */
#pragma once

#include "runtime/plan/plan.h"

/* Before the policy is marked. Returns NULL, or why a path can't be granted. */
const char *plan_mark_grants(struct plan *plan, const grant_list *grants);
/* After the policy is marked, when it is known which folders are writable. */
void plan_open_grants(struct plan *plan);
/*
 * After the command: removes the empty files that stood in for granted ones, if it never opened
 * them for writing. They stay if a process of the command is `still_running`, as it may do so yet.
 */
void plan_remove_placeholders(const struct plan *plan, bool still_running);
