/* Reads that would see something else in a guarded HOME than outside the sandbox. */
#pragma once

#include "analyzer/decision/evaluation.h"

/* Whether a read of an open folder would miss closed names in it, and not notice. */
bool evaluation_misses_closed_names(const struct evaluation *eval, const struct effect *effect);
/* Whether something is there that the guard closes. */
bool evaluation_is_closed_in_home(const struct evaluation *eval, const char *path);
