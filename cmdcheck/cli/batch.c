#include "cmdcheck/cli/batch.h"

#include "cmdcheck/cli/cli.h"
#include "policy/layers/json_hold.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { LINE_LIMIT = 8 << 20, CHUNK = 64 << 10, LINE_MEMORY = 512 << 20 };

struct batch {
	int input;
	batch_handler *handler;
	void *data;
	char *bytes; /* only the pages that long lines reach ever become resident */
	size_t start, scanned, end;
	uint64_t dropped; /* how much input came before `bytes` */
	struct arena output_arena, line_arena;
	struct buffer output;
	struct batch_line line;
	bool has_waited; /* on a read or a write, since the last line was judged */
};

static const char *id_text(struct arena *arena, const json_t *id)
{
	char *text = json_dumps(id, JSON_ENCODE_ANY | JSON_COMPACT);

	if (!text)
		arena_fail(arena);
	arena_defer(arena, free, text);
	return text;
}

static bool holds_nul(const json_t *string)
{
	return strlen(json_string_value(string)) != json_string_length(string);
}

/* Returns what is wrong, or NULL. */
static const char *decode(struct arena *arena, const char *text, size_t length,
                          struct batch_line *line)
{
	json_error_t error;

	if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
		text += 3;
		length -= 3;
	}
	if (memchr(text, '\0', length))
		return "the line holds a NUL byte; the input must be UTF-8";
	while (length && strchr(" \t\r", text[length - 1]))
		length--;
	if (length == 0)
		return "the line is empty";
	json_t *object = json_loadb(text, length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &error);
	if (!object && json_error_code(&error) == json_error_invalid_utf8)
		return "the line is not valid UTF-8";
	if (!object && memmem(text, length, "}\r{", 3))
		return "the lines end in CR alone; they must end in LF or CRLF";
	if (!object)
		return arena_printf(arena, "the line is not a JSON object: %s", error.text);
	json_hold(arena, object);
	if (!json_is_object(object))
		return "the line is not a JSON object";

	const json_t *id = json_object_get(object, "id"), *cwd = json_object_get(object, "cwd");
	const json_t *command = json_object_get(object, "command");
	line->object = object;
	line->id = id ? id_text(arena, id) : NULL;
	if (!json_is_string(command))
		return "\"command\" is missing or not a string";
	if (holds_nul(command))
		return "\"command\" holds a NUL byte, which no command can";
	if (cwd && !json_is_null(cwd) && (!json_is_string(cwd) || holds_nul(cwd)))
		return "\"cwd\" is not a path";
	line->command = json_string_value(command);
	line->length = json_string_length(command);
	line->cwd = json_string_value(cwd);
	return NULL;
}

static void handle(void *data)
{
	struct batch *batch = data;
	struct buffer out = {.arena = &batch->line_arena};

	if (!batch->line.error)
		batch->line.error =
			decode(out.arena, batch->line.text, batch->line.size, &batch->line);
	batch->handler(out.arena, &batch->line, &out, batch->data);
	if (out.length == 0)
		return;
	buffer_add_char(&out, '\n');
	batch->has_waited = out.length >= batch->output.capacity - batch->output.length;
	if (batch->has_waited)
		cli_print(&batch->output);
	if (out.length >= batch->output.capacity)
		cli_print(&out);
	else
		buffer_add(&batch->output, out.bytes, out.length);
}

static void answer(struct batch *batch, size_t end, const char *error)
{
	const struct batch_line blank = {.number = batch->line.number + 1,
	                                 .offset = batch->dropped + batch->start,
	                                 .size = end - batch->start,
	                                 .text = batch->bytes + batch->start,
	                                 .fresh = batch->has_waited};

	batch->has_waited = false;
	batch->line = blank;
	batch->line.error = error;
	if (!arena_try(&batch->line_arena, handle, batch)) {
		arena_free(&batch->line_arena);
		batch->line = blank;
		batch->line.error = "out of memory";
		if (!arena_try(&batch->line_arena, handle, batch))
			cli_fail(EXIT_BAD_INPUT, "out of memory");
	}
	arena_free(&batch->line_arena);
}

/* False at the end of the input. */
static bool refill(struct batch *batch)
{
	ssize_t got;

	cli_print(&batch->output);
	if (batch->start)
		memmove(batch->bytes, batch->bytes + batch->start, batch->end - batch->start);
	batch->scanned = batch->end -= batch->start;
	batch->dropped += batch->start;
	batch->start = 0;
	while ((got = read(batch->input, batch->bytes + batch->end, CHUNK)) < 0)
		if (errno != EINTR)
			cli_fail(EXIT_BAD_INPUT, "can't read the input: %s", strerror(errno));
	batch->end += (size_t)got;
	batch->has_waited = true;
	return got > 0;
}

static void serve(void *data)
{
	static const char too_long[] = "the line is longer than the limit of 8 MiB";
	struct batch *batch = data;
	bool skipping = false;

	batch->output = (struct buffer){&batch->output_arena,
	                                arena_alloc(&batch->output_arena, CHUNK, 1), 0, CHUNK};
	while (refill(batch)) {
		for (const char *newline; (newline = memchr(batch->bytes + batch->scanned, '\n',
		                                            batch->end - batch->scanned));) {
			const size_t end = (size_t)(newline - batch->bytes);
			answer(batch, end,
			       skipping || end - batch->start > LINE_LIMIT ? too_long : NULL);
			batch->start = batch->scanned = end + 1;
			skipping = false;
		}
		skipping |= batch->end - batch->start > LINE_LIMIT;
		if (skipping)
			batch->start = batch->end;
	}
	if (skipping || batch->end > batch->start)
		answer(batch, batch->end, skipping ? too_long : NULL);
	cli_print(&batch->output);
}

void batch_serve(int input, batch_handler *handler, void *data)
{
	struct batch batch = {.input = input,
	                      .handler = handler,
	                      .data = data,
	                      .bytes = malloc(LINE_LIMIT + CHUNK),
	                      .line_arena.limit = LINE_MEMORY};

	if (!batch.bytes || !arena_try(&batch.output_arena, serve, &batch))
		cli_fail(EXIT_BAD_INPUT, "out of memory");
	arena_free(&batch.output_arena);
	free(batch.bytes);
}
