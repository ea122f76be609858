/* Transcripts grow to many megabytes, so lines are taken from the end and few are parsed. */
#include "cmdcheck/hosts/codex_transcript.h"

#include "cmdcheck/hosts/settings.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_LENGTH = 160, MOST_CALLS = 16 };

struct mapping {
	char *text;
	size_t size;
};

static void unmap(void *data)
{
	const struct mapping *mapping = data;

	if (mapping->size)
		munmap(mapping->text, mapping->size);
}

/* Empty if it can't be read. */
static const struct mapping *map_file(struct arena *arena, const char *path)
{
	struct mapping *mapping = ARENA_NEW(arena, struct mapping);
	struct stat status;

	arena_defer(arena, unmap, mapping);
	const int descriptor = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	if (descriptor < 0)
		return mapping;
	const size_t size = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
	mapping->text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
	mapping->size = mapping->text == MAP_FAILED ? 0 : size;
	close(descriptor);
	return mapping;
}

/* Parses the line if that word is near its start. */
static const json_t *line_with(struct arena *arena, const char *line, size_t length,
                               const char *word)
{
	if (!memmem(line, length < HEAD_LENGTH ? length : HEAD_LENGTH, word, strlen(word)))
		return NULL;
	return json_hold(arena, json_loadb(line, length, 0, NULL));
}

struct codex_transcript codex_transcript_read(struct arena *arena, const char *path,
                                              const char *call_id)
{
	const struct mapping *file = map_file(arena, path);
	struct codex_transcript found = {0};
	unsigned calls_left = call_id ? MOST_CALLS : 0;

	for (size_t end = file->size, start; end > 0 && !found.turn; end = start) {
		for (start = end - 1; start > 0 && file->text[start - 1] != '\n';)
			start--;
		const char *text = file->text + start;
		const json_t *line = line_with(arena, text, end - start, "\"turn_context\"");
		if (settings_has(line, "type", "turn_context"))
			found.turn = json_object_get(line, "payload");
		if (!calls_left ||
		    !(line = line_with(arena, text, end - start, "\"function_call\"")))
			continue;
		const json_t *call = json_object_get(line, "payload");
		const char *arguments = settings_text(call, "arguments");
		if (arguments && settings_has(call, "call_id", call_id))
			found.arguments = json_hold(arena, json_loads(arguments, 0, NULL));
		calls_left = found.arguments ? 0 : calls_left - 1;
	}
	return found;
}
