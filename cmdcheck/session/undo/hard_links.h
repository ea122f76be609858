/* A write to a file that has a second name would reach outside the workspace, past every wall. */
#pragma once

#include "analyzer/decision/checker.h"

/*
 * Adds the flags that make these files read-only for code that isn't proven. Their paths are
 * relative to the workspace.
 */
void hard_links_close(struct arena *arena, const struct checker *checker,
                      const struct answer *answer, const string_list *files,
                      string_list *polrun_flags);
