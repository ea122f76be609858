/* Error messages in a command's output: what kind of error each is, and the words it may be about.
 */
#pragma once

#include "base/text.h"

enum complaint_kind {
	COMPLAINT_READ_ONLY = 1 << 0,
	COMPLAINT_DENIED = 1 << 1,
	COMPLAINT_BUSY = 1 << 2, /* what renaming or removing a mount point gives */
	COMPLAINT_ABSENT = 1 << 3,
	COMPLAINT_REFUSED = 1 << 4, /* a connection */
	COMPLAINT_NO_NETWORK = 1 << 5,
	COMPLAINT_LINK = 1 << 6,
};

struct complaint {
	unsigned kinds;
	const char *line;
	string_list words; /* each quoted text, and each run of what may be in a path */
};

typedef VECTOR(struct complaint) complaint_list;

/* The last few dozen, in order. */
complaint_list complaints_in(struct arena *arena, const char *text, size_t length);
/* Whether the text holds the word, and not as a part of a longer name. */
bool complaints_mention(const char *text, size_t length, const char *word);
/* Whether the word stands where the line's message puts a host's name. */
bool complaints_name_host(const char *line, const char *word);
