/* What the launcher must know to mask every secret that a command may meet. */
#pragma once

#include "analyzer/decision/evaluation.h"

/* The secrets that the prover met, and the folders that the command reads but the prover didn't. */
struct profile_masks masks_from_proof(const struct evaluation *eval);
/* Runs the search that polrun will run under this profile. NULL, or why it can't finish. */
const char *masks_search_problem(const struct evaluation *eval, const struct profile *profile);
