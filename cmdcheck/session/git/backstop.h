/*
 * When git can't replace a file, it may still update the index and exit with 0, and the next commit
 * then takes the change back. Most such commands ask beforehand. This catches the others.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "policy/rules/git_layout.h"

struct backstop *backstop_begin(struct arena *arena, const struct checker *checker,
                                const struct answer *answer, struct git_layout layout);
/* False, with a message, if the command has to fail. `complained`: git has met a wall. */
bool backstop_end(struct backstop *backstop, bool complained);
