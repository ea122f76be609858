/* Where Claude Code takes its settings from, and which of those sources it lets allow things. */
#pragma once

#include "cmdcheck/hosts/permissions.h"

enum claude_tier { CLAUDE_USER, CLAUDE_PROJECT, CLAUDE_LOCAL, CLAUDE_FLAGS, CLAUDE_MANAGED };

struct claude_source {
	enum claude_tier tier;
	struct permissions_file file;
	const char *text;
	const json_t *settings;
	bool is_loaded;    /* a flag can leave a file out. Its denials still count here */
	bool may_loosen;   /* a project's own files don't until the person has trusted it */
	bool allows_count; /* and an administrator can turn the others' allow rules off */
};

typedef VECTOR(struct claude_source) claude_sources;

/* Those that exist, from the weakest to the strongest. Returns NULL, or why one can't be read. */
const char *claude_sources_read(struct arena *arena, const char *project, claude_sources *sources);
/* The strongest source's value for a key; `section` may be NULL. NULL if none has one. */
const json_t *claude_setting(const claude_sources *sources, const char *section, const char *key);

extern const struct permissions_dialect claude_dialect;

bool claude_is_of_project(const struct claude_source *source);
/* The project's paths mean the same files in a worktree. */
struct permissions_file claude_file_in(const struct claude_source *source, const char *worktree);
