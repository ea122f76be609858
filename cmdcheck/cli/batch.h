/* JSON lines in, answers out, in constant memory. */
#pragma once

#include "base/text.h"

#include <jansson.h>

struct batch_line {
	size_t number;       /* from 1 */
	uint64_t offset;     /* of its first byte, from where the reading began */
	size_t size;         /* in bytes, without the newline */
	const char *text;    /* those bytes */
	const char *error;   /* what is wrong with the line; then there is no command */
	const char *command; /* valid UTF-8 without a NUL */
	size_t length;
	const char *cwd;      /* or NULL */
	const char *id;       /* as JSON text, or NULL */
	const json_t *object; /* the whole line; NULL if it isn't a JSON object */
	bool fresh; /* input was read or output written since the line before, which may take long
	             */
};

/* Adds the line's answer to `out`, without a newline; or nothing. `arena` is the line's own. */
typedef void batch_handler(struct arena *arena, const struct batch_line *line, struct buffer *out,
                           void *data);

/*
 * Calls the handler for every line, and once more with an error if it runs out of memory. All
 * answers are written before it waits for input. Exits if it can't read or write.
 */
void batch_serve(int input, batch_handler *handler, void *data);
