/* From an answer's profile to polrun's arguments. */
#pragma once

#include "analyzer/decision/checker.h"

/* The flags that carry out the profile. */
void polrun_flags_add(struct arena *arena, const struct checker *checker,
                      const struct answer *answer, string_list *words);
bool polrun_flags_may_leave_background(const char *command);
/* The whole argument list, for a host that starts polrun itself. Empty if polrun has no part in it.
 */
string_list polrun_flags_for_host(struct arena *arena, const struct answer *answer);
