/* What rules mean, as decision diagrams: straight from the definition in rules.h. */
#pragma once

#include "compiler/bpf/diagram.h"

/* Over the arguments: whether a rule's conditions hold, and the action for one native call. */
uint32_t meaning_of_conditions(struct diagrams *store, const struct syscall_rule *rule);
uint32_t meaning_of_call(struct diagrams *store, const struct ruleset *ruleset, uint32_t number);
/* Over the whole input. */
uint32_t meaning_of_ruleset(struct diagrams *store, const struct ruleset *ruleset);

/* What to say when a store is exhausted. */
#define MEANING_TOO_COMPLEX                                                                        \
	"the syscall rules are past the proof's limit of 4 million diagram nodes or 64 million "   \
	"steps: use fewer rules that test several arguments of one call"
