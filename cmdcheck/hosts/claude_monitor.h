/*
 * Claude Code's Monitor tool runs commands too. It calls the hook twice: as Bash, whose rewrite it
 * discards, and as Monitor. A hook that is registered for Bash alone would approve a command that
 * then runs outside the sandbox.
 */
#pragma once

#include "cmdcheck/hosts/host.h"

/* In order: a hook for Monitor in any settings file is enough. */
enum claude_hook { CLAUDE_HOOK_NONE, CLAUDE_HOOK_BASH_ONLY, CLAUDE_HOOK_MONITOR };

enum claude_hook claude_hook_in(const json_t *settings);
/* Whether a Bash request has the shape that Monitor gives it. */
bool claude_may_be_monitor(const struct host_request *request);
/* Whether the chat's transcript shows that the model called Bash. May wait a second for it. */
bool claude_called_bash(struct arena *arena, const struct host_request *request);
