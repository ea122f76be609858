#include "cmdcheck/cli/log_files.h"

#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/audit/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_WARNINGS = 5 };

struct log_reading log_files(struct arena *arena, const struct cli_options *options,
                             const struct checker *checker)
{
	struct log_reading reading = {.files = options->operands};

	if (reading.files.count)
		return reading;
	const char *path = audit_path(arena, checker);
	const char *const parts[] = {arena_printf(arena, "%s" AUDIT_OLDER_ENDING, path), path};
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (access(parts[i], F_OK) == 0 || errno != ENOENT)
			VECTOR_PUSH(arena, reading.files, parts[i]);
	if (!reading.files.count)
		fprintf(stderr, "cmdcheck: nothing is recorded yet in %s\n",
		        text_visible(arena, path));
	return reading;
}

void log_read(struct log_reading *reading, batch_handler *handler, void *data)
{
	VECTOR_EACH(file, reading->files) {
		const bool standard = text_equal(*file, "-");
		const int descriptor = standard ? STDIN_FILENO : open(*file, O_RDONLY | O_CLOEXEC);
		if (descriptor < 0)
			cli_fail(EXIT_BAD_INPUT, "%s: %s", *file, strerror(errno));
		reading->file = *file;
		batch_serve(descriptor, handler, data);
		if (!standard)
			close(descriptor);
	}
}

const char *log_event(const struct log_reading *reading, const struct batch_line *line)
{
	const char *event = settings_text(line->object, "event");
	const json_int_t version = json_integer_value(json_object_get(line->object, "version"));

	if (event && version > AUDIT_VERSION)
		cli_fail(EXIT_BAD_INPUT, "%s:%zu: a record of version %lld needs a later cmdcheck",
		         reading->file, line->number, (long long)version);
	return version ? event : NULL;
}

void log_skip(struct log_reading *reading, const struct batch_line *line, const char *why)
{
	struct arena arena = {0};

	if (++reading->skipped <= MOST_WARNINGS)
		fprintf(stderr, "cmdcheck: %s:%zu: skipped: %s\n",
		        text_visible(&arena, reading->file), line->number,
		        text_visible(&arena, why));
	arena_free(&arena);
}

size_t log_count_flag(const char *name, const char *text, size_t otherwise)
{
	if (!text)
		return otherwise;
	const size_t count = strtoul(text, NULL, 10);
	if (!count || text[strspn(text, "0123456789")])
		cli_fail(EXIT_USAGE, "--%s takes a positive number, not '%s'", name, text);
	return count;
}
