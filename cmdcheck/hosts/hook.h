/* A host's request in, its reply out. */
#pragma once

#include "cmdcheck/hosts/host.h"

/* A request of this chat for this command leaves no record and no ticket. */
#define HOOK_TRIAL_CHAT "cmdcheck-trial"
#define HOOK_TRIAL_COMMAND "true"

struct hook {
	const struct host *host;
	string_list settings; /* the hook's own flags, as names and values in turn */
	struct buffer reply;  /* stays empty for a request that isn't about a shell command */
	const char *warning;
	bool file_tools; /* it also guards the host's own tools for files */
};

/* Returns NULL, or why the command must not start, ready to print. */
const char *hook_answer(struct arena *arena, struct hook *hook, const char *text, size_t length);
/* Has the files and folders among the settings start from the root. */
const char *hook_anchor_settings(struct arena *arena, string_list *settings);
