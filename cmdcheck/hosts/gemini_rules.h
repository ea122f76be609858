/* The user's and the administrator's rules for Gemini CLI's shell tool. */
#pragma once

#include "cmdcheck/hosts/host.h"
#include "policy/foreign/gemini_rule.h"

/* Adds the rule that Gemini CLI would deny or ask by, had it seen the command unwrapped. */
const char *gemini_add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits);
