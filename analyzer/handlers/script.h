/* What the handlers of sed and awk share: getting a script's text, and reporting what it does. */
#pragma once

#include "analyzer/prover/call.h"
#include "grammar/script_action.h"

/* The script that an argument is, or names. NULL, and the call is unproven, if it isn't known. */
const char *script_text(struct call *call, const struct argument *argument, bool names_file);
/* `span` is the script's place in the command. */
void script_report_action(struct call *call, const struct action *action, struct span span);
void script_report_error(struct call *call, const char *text, const struct syntax_error *error,
                         struct span span);
