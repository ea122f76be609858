/* Marks what only a search can find. */
#pragma once

#include "runtime/plan/plan.h"

struct search_options {
	string_list folders; /* --search */
	bool partial;        /* --partial-search */
};

/* Returns NULL, or why the command must not start. */
const char *plan_mark_findings(struct plan *plan, const struct search_options *options);
