/* Dotfiles are often links into a repository, which may be the workspace. */
#pragma once

#include "analyzer/prover/prover.h"

/* The links among the names that may not be written, or among those that may not be read. */
const struct guarded_links *guarded_links_find(struct prover *prover, bool writing);
