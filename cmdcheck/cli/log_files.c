#include "cmdcheck/cli/log_files.h"

#include "base/file.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/audit/audit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_WARNINGS = 5, MOST_OPEN_FILES = 64, COPY_SIZE = 64 << 10 };

struct log_reading log_files(struct arena *arena, const struct cli_options *options,
                             const struct checker *checker)
{
	struct log_reading reading = {.files = options->operands};

	if (reading.files.count)
		return reading;
	reading.files = audit_files(arena, checker);
	if (!reading.files.count)
		fprintf(stderr, "cmdcheck: nothing is recorded yet in %s\n",
		        text_visible(arena, audit_path(arena, checker)));
	return reading;
}

int log_temporary_file(void)
{
	const char *folder = getenv("TMPDIR");
	struct arena arena = {0};
	char *path =
		arena_printf(&arena, "%s/cmdcheck-XXXXXX", folder && *folder ? folder : "/tmp");
	const int descriptor = mkstemp(path);

	if (descriptor < 0 || unlink(path) != 0)
		cli_fail(EXIT_CANNOT_WRITE, "%s: %s", path, strerror(errno));
	arena_free(&arena);
	return descriptor;
}

/* Adds the input to the end of `copies`, and leaves that file's position at what was added. */
static void copy_input(const char *name, int input, int copies)
{
	const off_t start = lseek(copies, 0, SEEK_END);
	char bytes[COPY_SIZE];

	for (ssize_t count; (count = read(input, bytes, sizeof bytes));) {
		if (count < 0 && errno != EINTR)
			cli_fail(EXIT_BAD_INPUT, "%s: %s", name, strerror(errno));
		const int error = count < 0 ? 0 : file_write_all(copies, bytes, (size_t)count);
		if (error)
			cli_fail(EXIT_CANNOT_WRITE, "a temporary file: %s", strerror(error));
	}
	lseek(copies, start, SEEK_SET);
}

/*
 * To keep its lines, a file stays open, since a log may be rotated meanwhile. A pipe is copied
 * instead, and so are files past the number that may stay open.
 */
void log_read(struct log_reading *reading, batch_handler *handler, void *data)
{
	int copies = -1;

	VECTOR_EACH(file, reading->files) {
		const bool standard = text_equal(*file, "-");
		const int descriptor = standard ? STDIN_FILENO : open(*file, O_RDONLY | O_CLOEXEC);
		struct stat status;

		if (descriptor < 0 || fstat(descriptor, &status) != 0)
			cli_fail(EXIT_BAD_INPUT, "%s: %s", *file, strerror(errno));
		const bool stays_open = reading->keeps_lines && S_ISREG(status.st_mode) &&
		                        file - reading->files.items < MOST_OPEN_FILES;

		reading->file = *file;
		reading->descriptor = descriptor;
		if (reading->keeps_lines && !stays_open) {
			reading->descriptor = copies = copies < 0 ? log_temporary_file() : copies;
			copy_input(*file, descriptor, copies);
		}
		reading->start = (uint64_t)lseek(reading->descriptor, 0, SEEK_CUR);
		batch_serve(reading->descriptor, handler, data);
		if (!standard && !stays_open)
			close(descriptor);
	}
}

struct log_place log_place_of(const struct log_reading *reading, const struct batch_line *line)
{
	return (struct log_place){reading->start + line->offset, (uint32_t)line->size,
	                          reading->descriptor};
}

json_t *log_read_again(struct arena *arena, struct log_place place)
{
	char *text = arena_reserve(arena, place.size);
	const bool whole = pread(place.descriptor, text, place.size, (off_t)place.offset) ==
	                   (ssize_t)place.size;
	/* Before the object there can only be a byte order mark and spaces. */
	const char *start = whole ? memchr(text, '{', place.size) : NULL;
	json_t *object =
		start ? json_hold(arena, json_loadb(start, place.size - (size_t)(start - text),
	                                            JSON_ALLOW_NUL, NULL))
		      : NULL;

	if (!object)
		cli_fail(EXIT_BAD_INPUT, "a log changed while it was being read");
	return object;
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
