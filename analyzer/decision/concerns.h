/* The reasons that a question gives. */
#pragma once

#include "analyzer/decision/evaluation.h"

/* Skips a reason that is listed already, and any past the limit. */
void concerns_add(struct evaluation *eval, decision_reasons *reasons,
                  struct decision_reason reason);
/* Adds what a person should know before saying yes, the weightiest first. */
void concerns_list(struct evaluation *eval, enum mode mode, enum approval level,
                   bool doubtful_install, decision_reasons *reasons);
