/* What a managed layer with `enforce: false` would decide. */
#pragma once

#include "analyzer/decision/checker.h"

/*
 * The answer to the same question with every layer enforced. It is for the record: never start a
 * command by it. NULL if no layer only reports, or if there is a `problem` with one that does.
 */
const struct answer *report_only_answer(struct arena *arena, const struct answer *answer,
                                        const char **problem);
