/* What a trusted workspace can reach of the other trusted folders. */
#pragma once

#include "policy/layers/policy.h"

/* The policy with one more layer that opens them, as far as its own denials and locks permit. */
const struct policy *trusted_folders_open(struct arena *arena, const struct policy *policy);
