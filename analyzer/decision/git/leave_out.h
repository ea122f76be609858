/* A `git add` that sweeps a secret in with other files can go on without it. */
#pragma once

#include "analyzer/decision/evaluation.h"

/*
 * Turns the question about such a line into one whose yes runs it with those files excluded. It
 * stays as it is if the line names a secret itself, or would still take one in.
 */
void git_offer_to_leave_out(struct evaluation *eval, decision_reasons *reasons,
                            struct profile *profile);
