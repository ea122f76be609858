/* Which grants a managed layer rules out. The decision and polrun's bundle both take it from here.
 */
#pragma once

#include "policy/layers/policy.h"

bool grant_bounds_permit(const struct policy *policy, enum grant_kind kind);
