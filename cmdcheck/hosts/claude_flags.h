/* The flags that the running Claude Code was started with. Only Linux shows them. */
#pragma once

#include "cmdcheck/hosts/host.h"

struct claude_flags {
	const json_t *as_settings; /* its rules and folders, in the shape of a settings file */
	const char *settings;      /* --settings: JSON or a path; or NULL */
	const char *sources;       /* --setting-sources; NULL for all */
};

struct claude_flags claude_flags_read(struct arena *arena);
