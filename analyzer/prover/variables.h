/* Which variables a command may set, and what is known of those that it inherits. */
#pragma once

#include "analyzer/prover/prover.h"

/* Reading a credential is reported. */
struct argument variable_value(struct prover *prover, const struct world *world, const char *name,
                               struct span span);
struct argument variable_home(struct prover *prover, const struct world *world, struct span span);
/* An assignment that lasts. One that changes what the shell or a program does is reported. */
const struct world *variable_bind(struct prover *prover, const struct world *world,
                                  struct binding binding, struct span span);
const struct world *variable_assign(struct prover *prover, const struct world *world,
                                    const char *name, const struct argument *value,
                                    struct span span);
/* An assignment for one command. It is judged when that command starts. */
const struct world *variable_lend(struct prover *prover, const struct world *world,
                                  const char *name, const struct argument *value);
/* Whether programs may be given this value. */
bool variable_is_harmless(const char *name, const struct argument *value);
/* Whether a confined command is still the one that a rule names, whatever the variable holds. */
bool variable_is_harmless_in_sandbox(const char *name);
/* Whether a shell or a described program may behave otherwise with this in its environment. */
bool variable_may_steer(const char *name, const char *text);
/* NULL if it is unset. */
const char *variable_inherited(const struct proof_request *request, const char *name);
