/* Asking the user's package managers which registries they use. */
#pragma once

#include "policy/rules/domain.h"
#include "runtime/network/managers.h"

/* Asks those whose program isn't NULL, all at once, in the current folder: make that "/". */
void registries_discover(struct arena *arena, const char *const programs[MANAGER_COUNT],
                         domain_rules *registries);
/* Adds the host and port of each http or https URL in a manager's answer. */
void registries_read(struct arena *arena, const struct package_manager *manager, const char *answer,
                     domain_rules *registries);
