/* What install.h does for a host that takes a plugin: the whole file is ours. */
#pragma once

#include "cmdcheck/hosts/install.h"

/* The plugin as it is installed with this hook line. `tools` are separated by bars. */
const char *plugin_text(struct arena *arena, const struct host *host, const char *command,
                        const char *tools);

struct installed_plugin {
	const char *text;    /* NULL if there is no file */
	const char *command; /* its hook line */
	bool is_current;
};

/* Returns NULL, or what is wrong, as when the file is someone else's. */
const char *plugin_read(struct arena *arena, const struct installation *installation,
                        struct installed_plugin *plugin);
const char *plugin_inspect(struct arena *arena, const struct installation *installation,
                           struct hook_state *state);
