/* What find and xargs share: starting a command once for each of some names. */
#pragma once

#include "analyzer/prover/prover.h"

/* Starts the command with `names` after its words. */
void start_with_names(struct call *call, const struct argument *words, size_t count,
                      const struct argument *names);
/* Starts it for each name, which is put wherever its words hold the mark. */
void start_for_each_name(struct call *call, const struct argument *words, size_t count,
                         const char *mark, const struct argument *names);
/* Whether a pass that began at this revision of the tree has to be repeated, since one run can
 * affect the next. */
bool needs_another_pass(struct call *call, size_t revision, size_t pass);
