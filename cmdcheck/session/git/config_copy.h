/*
 * A repository's configuration can start programs, so the sandbox never writes it. But git records
 * upstreams there. The command therefore gets a copy, from which harmless keys are taken back.
 */
#pragma once

#include "analyzer/decision/checker.h"

/* A file name for this command's copies. */
const char *config_copy_name(struct arena *arena);
/* Makes the copy beside the configuration in `common`. NULL if none is needed or possible. */
struct config_copy *config_copy_make(struct arena *arena, const struct checker *checker,
                                     const struct answer *answer, const char *common,
                                     const char *name);
/*
 * False if a change was refused, which is printed and added to `output`. Removes the copy, unless
 * it is still `in_use`.
 */
bool config_copy_take_back(struct config_copy *copy, bool in_use, struct buffer *output);
