/* Strings for JSON that is written straight into a buffer, as answers are, with no tree between. */
#pragma once

#include "base/text.h"

/* Adds a quoted string. A byte that isn't UTF-8, as a file name may hold, becomes U+FFFD. */
void buffer_add_json_bytes(struct buffer *out, const char *text, size_t length);
/* The same; NULL gives null. */
void buffer_add_json(struct buffer *out, const char *text);
void buffer_add_number(struct buffer *out, uint64_t number);
