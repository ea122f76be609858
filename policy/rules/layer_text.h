/* What can be told of a layer file without a YAML parser. */
#pragma once

#include "base/text.h"

#define LAYER_EMPTY_MANAGED "a managed layer is empty; to ask for the defaults, write version: 1"

/* Whether it holds only blanks, comments and document markers. */
bool layer_text_is_empty(const char *text);
