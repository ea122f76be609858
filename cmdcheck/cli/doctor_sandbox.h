/* What doctor and install say about the sandbox on this machine. */
#pragma once

#include "analyzer/decision/checker.h"

#include <jansson.h>

/* Adds one labelled line of the report, or nothing if there is no text. */
void doctor_add_row(struct buffer *out, const char *label, const char *text);
/* polrun's own findings, and what they mean under this policy. The caller owns the result. */
json_t *doctor_sandbox_examine(struct arena *arena, const struct checker *checker);
/* Whether it works; if not, what the user gets, the remedy and what allowDegraded gives up. */
void doctor_sandbox_describe(struct buffer *out, const json_t *sandbox);
/* The same for install, which says nothing where all walls hold or the policy wants none. */
void doctor_sandbox_warn(struct buffer *out, struct checker_options options);
