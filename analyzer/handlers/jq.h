#pragma once

#include "analyzer/prover/call.h"

/* Reports a filter that reaches beyond its input. `filter` is NULL if it isn't known. */
void jq_check_filter(struct call *call, const char *filter, struct span span);
