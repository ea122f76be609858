/* Which file is this user's audit log. docs/records.md describes folders that users share. */
#pragma once

#include "base/text.h"

#include <sys/stat.h>

/* `path` itself, or where that is another user's, a file beside it with this user's number. */
const char *audit_place_choose(struct arena *arena, const char *path);
/* Whether records may go into this file, which was opened at `path`. */
bool audit_place_is_safe(struct arena *arena, const char *path, const struct stat *status);
/* Every file that may hold this user's records for `path`, oldest first. */
string_list audit_place_files(struct arena *arena, const char *path);

/* An older part of a log: its path, a dot, and a number that grows with age. */
struct audit_part {
	const char *path;
	unsigned long number;
};

typedef VECTOR(struct audit_part) audit_parts;

/* Those that aren't another user's, newest first. */
audit_parts audit_place_parts(struct arena *arena, const char *log);
