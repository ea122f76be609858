/* Proof that a registered hook answers. */
#pragma once

#include "cmdcheck/hosts/host.h"

/* Sends the hook's command line a request as the host would. NULL, or what went wrong. */
const char *hook_try(struct arena *arena, const struct host *host, const char *command,
                     const char *folder);
