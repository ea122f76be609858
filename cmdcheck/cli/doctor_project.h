/* What a project's commands are likely to need that the sandbox doesn't give them yet. */
#pragma once

#include "analyzer/decision/checker.h"

struct project_need {
	const char *kind, *message;
	const char *fix; /* the command that gives it; NULL if none is needed, or none can */
};

typedef VECTOR(struct project_need) project_needs;

project_needs project_needs_find(struct arena *arena, const struct checker *checker);
