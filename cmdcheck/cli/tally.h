/* Counting commands by a key, for a replay's report. */
#pragma once

#include "base/text.h"

struct tally_entry {
	const char *key;
	const char *example; /* the first one that was given */
	size_t count;
};

/* Zeroed means empty. */
struct tally {
	VECTOR(struct tally_entry) entries;
	struct json_t *places; /* from a key to its entry's index */
};

/* Copies the texts. */
void tally_add(struct arena *arena, struct tally *tally, const char *key, const char *example);
/* Puts the most frequent first and drops all after `most`. Nothing can be added afterwards. */
void tally_keep_top(struct tally *tally, size_t most);
