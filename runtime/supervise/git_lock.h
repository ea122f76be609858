/*
 * git obeys a few files that it has just written, such as a rebase's list of commands. So a git
 * that holds a login must be the only sandboxed command that can write to .git (--git-alone).
 */
#pragma once

#include "runtime/launch.h"

/*
 * Locks each git folder that the plan opens, until the supervisor and its background copy have
 * ended. Returns NULL, or what is in the way.
 */
const char *git_lock_take(const struct launch *launch);
