/* Secrets that lie where a variable says, or without one below the root. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct moved_secret {
	const char *variable, *below;
};

extern const struct moved_secret moved_secrets[];
extern const size_t moved_secret_count;

bool variable_moves_secret(const char *name);
