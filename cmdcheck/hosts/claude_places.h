/* The folders that Claude Code works in, as options for the checker. */
#pragma once

#include "cmdcheck/hosts/claude_settings.h"

/*
 * Adds to the call's settings: the worktree that the chat or its subagent has entered, and policy
 * layers for further folders and for the walls of Claude Code's own sandbox. Returns NULL, or what
 * is wrong.
 */
const char *claude_add_places(struct arena *arena, const claude_sources *sources, bool has_sandbox,
                              struct host_request *request);
