/* The grants that a command needs for the paths that its proof lists. They are added to its needs.
 */
#pragma once

#include "analyzer/decision/evaluation.h"

/* Both return false if no grant that the policy permits covers it. */
bool path_grants_add(struct evaluation *eval, const struct effect *effect);
/* For the secrets and protected names inside the folders that it moves, copies or removes. */
bool path_grants_add_below(struct evaluation *eval);
