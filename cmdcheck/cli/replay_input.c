#include "cmdcheck/cli/replay_input.h"

#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/transcript.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { DOCUMENT_LIMIT = 128 << 20, MOST_DEPTH = 16 };

static const struct {
	const char *ending, *advice;
} unreadable[] = {
	{".db", "this is a database; save a chat with `opencode export ID > chat.json`"},
	{".zst", "this is compressed; `zstdcat FILE | cmdcheck replay -` reads it"},
};

struct input {
	struct log_reading *reading;
	past_handler *handler;
	void *data;
	struct transcripts transcripts;
	struct arena file_arena;
	bool was_found; /* in a folder, which may hold other JSON files too */
	/* A file that starts with a lone brace is one value, and is gathered here. */
	struct buffer document;
	bool is_too_long;
};

static void hand_over(struct arena *arena, struct input *input, const struct batch_line *line,
                      const struct past_command *past)
{
	const char *problem = input->handler(arena, past, input->data);

	if (problem)
		log_skip(input->reading, line, problem);
}

static bool take_transcript(struct arena *arena, struct input *input, const struct batch_line *line)
{
	transcript_calls calls = {0};

	if (!line->object || !transcripts_take(&input->transcripts, arena, line->object, &calls))
		return false;
	VECTOR_EACH(call, calls)
		hand_over(arena, input, line,
		          &(struct past_command){PAST_TRANSCRIPT, call->command, call->cwd,
		                                 call->length, .settings.around = call->project,
		                                 .was_in_chat = true,
		                                 .decision = call->never_asks ? "allow" : NULL});
	return true;
}

static void take_command(struct arena *arena, struct input *input, const struct batch_line *line,
                         bool is_record)
{
	struct past_command past = {
		is_record ? PAST_AUDIT : PAST_BATCH, line->command, line->cwd, line->length,
		.is_redacted = json_is_true(json_object_get(line->object, "redacted"))};
	const char *problem =
		is_record ? NULL : line_settings_read(arena, line->object, &past.settings);

	if (is_record) {
		past.settings.workspace = settings_text(line->object, "workspace");
		past.decision = settings_text(line->object, "decision");
		past.was_in_chat = settings_text(line->object, "chat") != NULL;
		past.host_asked = settings_has(line->object, "row", "host-asks");
	}
	if (problem)
		log_skip(input->reading, line, problem);
	else
		hand_over(arena, input, line, &past);
}

static bool gather(struct input *input, const struct batch_line *line)
{
	const size_t mark = line->size >= 3 && memcmp(line->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	const char *text = line->text + mark;
	const size_t size = line->size - mark;

	if (!input->document.length &&
	    !(line->number == 1 && (size == 1 || (size == 2 && text[1] == '\r')) && *text == '{'))
		return false;
	input->is_too_long |= input->document.length + size > DOCUMENT_LIMIT;
	if (!input->is_too_long) {
		buffer_add(&input->document, text, size);
		buffer_add_char(&input->document, '\n');
	}
	return true;
}

static void take_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                      void *data)
{
	struct input *input = data;
	const char *event = log_event(input->reading, line);

	(void)out;
	if (gather(input, line) || (event && !text_equal(event, "decision")) ||
	    (!event && take_transcript(arena, input, line)))
		return;
	if (!line->error)
		take_command(arena, input, line, event != NULL);
	else if (event || !input->was_found || input->transcripts.is_recognised)
		log_skip(input->reading, line, event ? "the command was not kept" : line->error);
}

static void take_document(struct input *input)
{
	struct arena *arena = &input->file_arena;
	json_error_t error;
	json_t *value =
		json_loadb(input->document.bytes, input->document.length, JSON_ALLOW_NUL, &error);
	struct batch_line line = {.number = value ? 1 : (size_t)error.line,
	                          .object = json_hold(arena, value)};

	if (input->is_too_long)
		log_skip(input->reading, &line, "the file is longer than the limit of 128 MiB");
	else if (!value)
		log_skip(input->reading, &line, arena_printf(arena, "not JSON: %s", error.text));
	else if (!take_transcript(arena, input, &line) && !input->was_found)
		log_skip(input->reading, &line,
		         "this is no transcript, and a batch file has one object on each line");
}

static void read_file(struct input *input, const char *path)
{
	struct log_reading *reading = input->reading;

	reading->files = (string_list){&path, 1, 1};
	reading->file = path;
	for (size_t i = 0; i < COUNT_OF(unreadable); i++) {
		if (text_ends_with(path, unreadable[i].ending)) {
			log_skip(reading, &(struct batch_line){.number = 1}, unreadable[i].advice);
			return;
		}
	}
	arena_free(&input->file_arena);
	input->file_arena.escape = input->transcripts.arena->escape;
	input->document = (struct buffer){.arena = &input->file_arena};
	input->is_too_long = false;
	transcripts_start_file(&input->transcripts, &input->file_arena,
	                       text_equal(path, "-") ? NULL : path);
	log_read(reading, take_line, input);
	if (input->document.length)
		take_document(input);
}

static bool may_hold_commands(const char *name)
{
	return text_ends_with(name, ".jsonl") || text_ends_with(name, ".json") ||
	       text_ends_with(name, ".jsonl.zst") || text_equal(name, "opencode.db");
}

/* Links are not followed, so that nothing is counted twice. */
static void read_folder(struct arena *arena, struct input *input, const char *folder, int depth)
{
	struct dirent **entries;
	const int count = scandir(folder, &entries, NULL, alphasort);
	struct stat status;

	if (count < 0)
		cli_fail(EXIT_BAD_INPUT, "%s: %s", folder, strerror(errno));
	for (int i = 0; i < count; free(entries[i++])) {
		const char *name = entries[i]->d_name, *path = path_join(arena, folder, name);
		if (*name == '.' || lstat(path, &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode) && depth < MOST_DEPTH)
			read_folder(arena, input, path, depth + 1);
		else if (S_ISREG(status.st_mode) && may_hold_commands(name))
			read_file(input, path);
	}
	free(entries);
}

static void free_arena(void *arena)
{
	arena_free(arena);
}

void replay_read(struct arena *arena, struct log_reading *reading, past_handler *handler,
                 void *data)
{
	struct input *input = ARENA_NEW(arena, struct input);
	const string_list paths = reading->files;
	struct stat status;

	*input = (struct input){reading, handler, data, .transcripts.arena = arena};
	arena_defer(arena, free_arena, &input->file_arena);
	VECTOR_EACH(path, paths) {
		input->was_found = !text_equal(*path, "-") && stat(*path, &status) == 0 &&
		                   S_ISDIR(status.st_mode);
		if (input->was_found)
			read_folder(arena, input, *path, 0);
		else
			read_file(input, *path);
	}
	reading->files = paths;
}
