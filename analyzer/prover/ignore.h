/* A search that passes over hidden names still opens one that an ignore file brings back. */
#pragma once

#include "analyzer/prover/tree.h"

/* Whether a "!" line in an ignore file, beside the clean path or above it, may match it. */
bool ignore_files_may_reveal(struct tree *tree, const char *path);
