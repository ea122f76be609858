/* Names that mean something else in the shell that the command was written for. */
#pragma once

#include "analyzer/prover/call.h"

/* Reports an alias or function of that shell which the call starts, or asks about. */
void outer_shell_check_call(struct call *call);
/* Reports a variable that only unproven commands get. */
void outer_shell_check_variable(struct prover *prover, const char *name, struct span span);
