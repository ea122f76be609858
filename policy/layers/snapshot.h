/* Remembering a policy, to find out later whether anything in it has been tightened. */
#pragma once

#include "policy/layers/policy.h"

struct json_t;

/* A JSON object: for each key a number, or its entries. */
void policy_add_snapshot(struct buffer *out, const struct policy *policy);
/* Whether any one setting is. An entry that another one makes redundant still counts. */
bool policy_is_stricter_than(struct arena *arena, const struct policy *policy,
                             const struct json_t *snapshot);
