/* Our entries in a host's parsed settings. install.c reads and writes the files. */
#pragma once

#include "cmdcheck/hosts/install.h"

/* Hosts go on after a hook that is missing or killed, but not after one that exits with 2. */
#define ON_FAILURE " || { echo 'cmdcheck did not approve this command' >&2; exit 2; }"

/* `tools` and the file tools that the hook guards, separated by bars. */
const char *entries_with_file_tools(struct arena *arena, const struct installation *installation,
                                    const char *tools);
/* Returns NULL, or what is wrong with the settings. */
const char *entries_add_all(struct arena *arena, const struct installation *installation,
                            json_t *settings);
void entries_remove_all(const struct host *host, json_t *settings);
