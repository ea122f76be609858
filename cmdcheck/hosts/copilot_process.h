/*
 * A hook's `allow` goes before Copilot CLI's plan mode and its --deny-tool flags, and the request
 * mentions neither. So they are taken from its process and from the chat's events.
 */
#pragma once

#include "cmdcheck/hosts/host.h"

/* Finds out whether the chat is in plan mode, and gives a subagent the chat that started it. */
void copilot_read_chat(struct arena *arena, struct host_request *request);
const char *copilot_add_rules(struct arena *arena, const struct host_call *call,
                              const struct checker *checker, struct host_limits *limits);
