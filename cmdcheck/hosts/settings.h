/* Small helpers for the hosts' JSON: their requests, replies and settings. */
#pragma once

#include "analyzer/decision/checker.h"
#include "policy/foreign/settings_file.h"

/* The value as text; `flags` are jansson's. */
const char *settings_dump(struct arena *arena, const json_t *value, size_t flags);
/* A member that is a string, else NULL. */
const char *settings_text(const json_t *object, const char *key);
bool settings_is_true(const json_t *object, const char *key);
bool settings_has(const json_t *object, const char *key, const char *text);
