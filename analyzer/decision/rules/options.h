/* A deny or ask rule against a command whose options are in another order or spelling. */
#pragma once

#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/rules/pattern.h"

/* A rule's pattern as words, with NORMAL_STAR for a wildcard. None, if its program has one. */
argument_list rule_options_words(struct arena *arena, const symbols *pattern);
enum match rule_options_match(struct evaluation *eval, const argument_list *rule,
                              const argument_list *command);
