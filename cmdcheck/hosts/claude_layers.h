/* Claude Code's folders, and the walls of its own sandbox, as layers of the policy. */
#pragma once

#include "cmdcheck/hosts/claude_settings.h"
#include "policy/rules/roots.h"

struct claude_chat {
	struct path_roots roots;
	const char *project;
	const char *worktree; /* that the chat has entered, or NULL */
	bool has_sandbox;     /* Claude Code's own is turned on */
};

/* Saves the layers and adds them to the call's settings. Returns NULL, or what is wrong. */
const char *claude_add_layers(struct arena *arena, const claude_sources *sources,
                              const struct claude_chat *chat, struct host_call *call);
