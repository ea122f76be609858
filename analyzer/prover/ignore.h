/* What the ignore files that ripgrep obeys say of a name. Each answer errs towards a search. */
#pragma once

#include "analyzer/prover/prover.h"
#include "analyzer/prover/walk.h"

/* Whether a "!" line in an ignore file, beside the clean path or above it, may match it. */
bool ignore_files_may_reveal(struct prover *prover, const char *path);
/* Whether every release skips a folder, in a walk that starts at the path spelled `start`. */
bool ignore_files_surely_hide(struct prover *prover, const char *start, const struct visit *visit);
