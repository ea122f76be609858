/* Building strings, and showing other people's text safely. */
#pragma once

#include "base/arena.h"

#include <stdint.h>
#include <string.h>

/* Start one as `struct buffer out = {.arena = arena}`. It may hold NUL bytes. */
struct buffer {
	struct arena *arena;
	char *bytes;
	size_t length, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* The content, NUL-terminated; never NULL. */
const char *buffer_text(struct buffer *buffer);

/* Adds text with control, invisible and bidirectional characters and bad UTF-8 as escapes. */
void buffer_add_visible(struct buffer *buffer, const char *text, size_t length);
const char *text_visible(struct arena *arena, const char *text);
/* One shell word. An apostrophe is written '"'"', the one spelling that every host parses. */
const char *text_shell_quoted(struct arena *arena, const char *text);

/* The length of the UTF-8 character at `text`, or 0 if there is no valid one. */
size_t utf8_decode(const char *text, size_t length, uint32_t *character);
bool utf8_is_valid(const char *text, size_t length);

static inline bool text_equal(const char *left, const char *right)
{
	return strcmp(left, right) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);
bool text_is_one_of(const char *text, const char *const *choices, size_t count);
#define TEXT_IN(text, table) text_is_one_of(text, table, COUNT_OF(table))
