/* The user's, the project's and the administrator's prefix rules for Codex. */
#pragma once

#include "cmdcheck/hosts/host.h"

/* Adds those that prompt or forbid. */
const char *codex_add_rules(struct arena *arena, const struct host_call *call,
                            const struct checker *checker, struct host_limits *limits);
