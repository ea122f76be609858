/* Places in a text, and the caret display that points at one. */
#pragma once

#include "base/text.h"

/* Byte offsets; `end` is one past the last. */
struct span {
	uint32_t start, end;
};

/* Both count from 1; the column is in characters. */
struct position {
	uint32_t line, column;
};

/* Where a policy value was set. A built-in default has no file. */
struct origin {
	const char *file;
	uint32_t line;
	bool managed;
};

struct syntax_error {
	const char *message;
	struct span span;
	bool over_limit; /* the text may be valid, but is past a stated limit */
};

struct position diagnostic_position(const char *text, size_t length, size_t offset);
/* "file:line", or "built-in". */
const char *origin_text(struct arena *arena, struct origin origin);
/* Adds two lines: the line that holds the span, escaped and cut to fit, and ^~~~ under it. */
void buffer_add_excerpt(struct buffer *out, const char *text, size_t length, struct span span,
                        bool colour);
/* True if the descriptor is a terminal that wants colour (NO_COLOR, TERM). */
bool diagnostic_wants_colour(int descriptor);
