/* Text that looks like a key or a token. */
#pragma once

#include <stddef.h>

/* What the first one looks like, such as "a GitHub token"; NULL if there is none. */
const char *key_text_find(const char *text, size_t length);
