/* Exact answers about syscall rules, for the person who writes them. */
#pragma once

#include "compiler/backends.h"
#include "compiler/bpf/rules.h"

/* Warns of each written rule that can never match, or that never has its way. */
void explain_idle_rules(struct arena *arena, const struct ruleset *ruleset,
                        struct buffer *messages);
enum syscall_answer explain_call(const struct ruleset *ruleset, uint32_t number,
                                 struct buffer *out);
/* False if the rules are too complex to compare. */
bool explain_changes(struct arena *arena, const struct ruleset *before, const struct ruleset *after,
                     syscall_changes *changes);
