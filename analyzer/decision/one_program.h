/*
 * Under `sandbox.exec: false` the sandbox's first program can start no other, so a shell in there
 * could start nothing. A command that is one program with plain words is started without one.
 */
#pragma once

#include "analyzer/decision/checker.h"

/* Adds polrun's `--env` flags, `--` and the program's words. False if it needs a shell. */
bool one_program_add_words(struct arena *arena, const struct answer *answer, string_list *words);
/* For a command that needs a shell: NULL, or why it can't work under the policy. */
const char *one_program_objection(const struct answer *answer);
