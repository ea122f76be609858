#include "base/file.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct reading {
	int descriptor, error;
	size_t limit;
	struct buffer *out;
};

int file_read_descriptor(int descriptor, size_t limit, struct buffer *out)
{
	char chunk[8192];

	for (size_t total = 0;;) {
		const ssize_t got = read(descriptor, chunk, sizeof chunk);
		if (got == 0)
			return 0;
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return errno;
		total += (size_t)got;
		if (total > limit)
			return EFBIG;
		buffer_add(out, chunk, (size_t)got);
	}
}

static void read_regular(void *data)
{
	struct reading *reading = data;
	struct stat status;

	if (fstat(reading->descriptor, &status) != 0)
		reading->error = errno;
	else if (!S_ISREG(status.st_mode))
		reading->error = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
	else
		reading->error =
			file_read_descriptor(reading->descriptor, reading->limit, reading->out);
}

int file_read(const char *path, size_t limit, struct buffer *out)
{
	struct reading reading = {open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), 0,
	                          limit, out};

	if (reading.descriptor < 0)
		return errno;
	const bool finished = arena_try(out->arena, read_regular, &reading);
	close(reading.descriptor);
	if (!finished)
		arena_fail(out->arena);
	return reading.error;
}

int file_write_all(int descriptor, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		const ssize_t wrote = write(descriptor, (const char *)bytes + done, length - done);
		if (wrote < 0 && errno != EINTR)
			return errno;
		if (wrote > 0)
			done += (size_t)wrote;
	}
	return 0;
}

int file_replace(const char *path, const void *bytes, size_t length, mode_t mode)
{
	char draft[PATH_MAX];

	if (snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= (int)sizeof draft)
		return ENAMETOOLONG;
	const int descriptor = mkostemp(draft, O_CLOEXEC);
	if (descriptor < 0)
		return errno;
	int error = file_write_all(descriptor, bytes, length);
	if (!error && (fchmod(descriptor, mode) != 0 || fsync(descriptor) != 0))
		error = errno;
	if (close(descriptor) != 0 && !error)
		error = errno;
	if (!error && rename(draft, path) != 0)
		error = errno;
	if (error)
		unlink(draft);
	return error;
}

int file_make_folders(const char *path, mode_t mode)
{
	char partial[PATH_MAX];
	const size_t length = strlen(path);

	if (length >= sizeof partial)
		return ENAMETOOLONG;
	for (size_t end = 1; end <= length; end++) {
		if (path[end] != '/' && path[end] != '\0')
			continue;
		memcpy(partial, path, end);
		partial[end] = '\0';
		if (mkdir(partial, mode) != 0 && errno != EEXIST)
			return errno;
	}
	return 0;
}

const char *file_follow_links(struct arena *arena, const char *path)
{
	enum { MOST_LINKS = 40 };
	char target[PATH_MAX];
	ssize_t length;

	for (int links = 0;
	     links < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0; links++) {
		const char *next = arena_strndup(arena, target, (size_t)length);
		path = *next == '/' ? next : path_join(arena, path_parent(arena, path), next);
	}
	return path;
}
