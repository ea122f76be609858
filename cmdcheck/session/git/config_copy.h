/*
 * A repository's configuration can start programs, so the sandbox never writes it. But git records
 * upstreams there. The command therefore gets a copy, from which harmless keys are taken back.
 */
#pragma once

#include "analyzer/decision/checker.h"

/* A name for the folder of this command's copies; NULL if none can be made up. */
const char *config_copy_name(struct arena *arena);
/* Copies the configuration of the git folder `common`. NULL if none is needed or possible. */
struct config_copy *config_copy_make(struct arena *arena, const struct checker *checker,
                                     const struct answer *answer, const char *common,
                                     const char *name);
/* False if a change was refused, which is printed and added to `output`. */
bool config_copy_take_back(struct config_copy *copy, struct buffer *output);
void config_copy_remove(struct arena *arena, const struct checker *checker, const char *name);
