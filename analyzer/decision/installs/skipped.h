#pragma once

#include "analyzer/decision/checker.h"

/* After an install that ran with scripts off: which were skipped, and how to run them. Or NULL. */
const char *install_skipped_scripts(struct arena *arena, const struct checker *checker,
                                    const struct answer *answer);
