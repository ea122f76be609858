/* Command text that is fit to keep: without file content, and without what looks like a secret. */
#pragma once

#include "base/text.h"

#define REDACTED "REDACTED"

/* Still a command of the same shape, so that it can be checked again. `text` if nothing is cut. */
const char *redact_command(struct arena *arena, const char *text);
