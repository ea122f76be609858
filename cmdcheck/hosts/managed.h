/* The settings files in which an administrator can register a hook for every user. */
#pragma once

#include "cmdcheck/hosts/host.h"

/* Those that exist; for a host that takes a plugin, the plugins that they list. */
string_list host_managed_files(struct arena *arena, const struct host *host);
