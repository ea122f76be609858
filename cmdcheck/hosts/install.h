/* Registering the hook in a host's settings. Each function returns NULL, or what is wrong. */
#pragma once

#include "cmdcheck/hosts/wrapper.h"

struct installation {
	const struct host *host;
	const struct path_roots *roots;
	struct wrapper wrapper;
	const char *file;       /* the settings */
	const char *command;    /* the hook */
	const char *file_tools; /* the ones that it guards, separated by bars; or NULL */
	string_list changed;    /* the files that were written or removed */
};

/* `file` is NULL for the user's own settings; `flags` are the hook's, as names and values. */
const char *install_plan(struct arena *arena, const struct host *host,
                         const struct path_roots *roots, const char *file, string_list flags,
                         struct installation *installation);
/* Widens a plan to the host's own tools for files. */
const char *install_plan_file_tools(struct arena *arena, struct installation *installation);
const char *install_add(struct arena *arena, struct installation *installation);
const char *install_remove(struct arena *arena, struct installation *installation);
/* The hook's entries alone, for settings that are merged by hand; or the whole plugin. */
const char *install_snippet(struct arena *arena, const struct installation *installation);

struct hook_state {
	const char *command;  /* as registered; NULL if it isn't */
	const char *obstacle; /* why the host may not use it as intended */
	const char *remark;   /* worth knowing, though the hook works; or NULL */
};

const char *install_inspect(struct arena *arena, const struct installation *installation,
                            struct hook_state *state);
/* Our hook among a list of entries, or NULL. An entry is a hook, or a group with a list of them. */
json_t *install_find_hook(const struct host *host, json_t *entries);
