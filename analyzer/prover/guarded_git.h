/* The hooks and included files that git's settings name are protected, as .git itself is. */
#pragma once

#include "analyzer/prover/prover.h"
#include "grammar/git_obeyed.h"

/* The system's and the user's own configuration, read once for each proof. */
const struct git_obeyed *guarded_git_user(struct prover *prover);
/*
 * Adds to the prover's `write_links` what the user's settings name, and what those of the workspace
 * and of each repository around the clean path do.
 */
void guarded_git_find(struct prover *prover, const char *path);
