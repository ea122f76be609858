/* Claude Code runs the !`command` lines of a skill by itself, and calls no hook for them. */
#pragma once

#include "base/text.h"

/*
 * The file of that skill if it has such lines, else NULL. `folders` are Claude Code's own, such as
 * ~/.claude and each .claude of the project.
 */
const char *claude_skill_with_commands(struct arena *arena, string_list folders, const char *skill);
