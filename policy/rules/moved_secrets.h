/* Secrets that lie where a variable says, or without one below the root. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct moved_secret {
	const char *variable, *below;
};

extern const struct moved_secret moved_secrets[];
extern const size_t moved_secret_count;

/* Variables that say where a service's socket is, which the sandbox closes too. */
extern const char *const socket_variables[];
extern const size_t socket_variable_count;

/* Whether the sandbox needs it in order to close a secret or a socket. */
bool variable_moves_secret(const char *name);
