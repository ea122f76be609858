/* What differs between two merged policies, and in which direction. */
#pragma once

#include "compiler/cli/polc.h"
#include "policy/layers/coverage.h"

struct change {
	enum direction direction;
	const char *key, *text;
	struct origin origin;
};

struct side {
	const struct policy *policy;
	const struct merged *merged;
	const struct coverage *coverage;
};

struct comparison {
	struct arena *arena;
	struct side old, new;
	VECTOR(struct change) changes;
};

struct side compare_side_of(struct arena *arena, const struct policy *policy);
/* Adds the changes. False after an error in sandbox.syscalls has been reported. */
bool compare_policies(struct job *job, struct comparison *comparison);
