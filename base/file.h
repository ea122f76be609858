/* Whole files in and out. A function that returns an int gives 0 or an errno value. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

/* Adds a descriptor's content to `out`; EFBIG once it passes `limit` bytes. */
int file_read_descriptor(int descriptor, size_t limit, struct buffer *out);
/* The same for a regular file. Never blocks on a FIFO or device: those give EINVAL. */
int file_read(const char *path, size_t limit, struct buffer *out);
int file_write_all(int descriptor, const void *bytes, size_t length);
/* Readers see the old content or the new, whole, also after a crash or on a full disk. */
int file_replace(const char *path, const void *bytes, size_t length, mode_t mode);
/* Like mkdir -p. */
int file_make_folders(const char *path, mode_t mode);
/* Follows the last name while it is a link, also to a file that doesn't exist yet. */
const char *file_follow_links(struct arena *arena, const char *path);
