/* What a sed or awk script does beyond reading its input and printing. */
#pragma once

#include "base/diagnostic.h"

enum action_kind {
	ACTION_READ,
	ACTION_WRITE,
	ACTION_RUN,
	ACTION_OTHER, /* reaches the environment, the list of input files or other code */
};

struct action {
	enum action_kind kind;
	const char *what; /* how the script says it, such as "system" */
	const char *path; /* READ and WRITE: NULL if the script computes it */
	struct span span; /* in the script */
};

typedef VECTOR(struct action) action_list;
