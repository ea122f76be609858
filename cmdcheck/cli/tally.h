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
	struct tally_store *store;
	struct json_t *places; /* from a key to its entry's index */
};

/*
 * Copies the texts. Past 8 MiB of them the rarest keys are forgotten, so that a count can be too
 * low in a log with tens of thousands of different ones.
 */
void tally_add(struct arena *arena, struct tally *tally, const char *key, const char *example);
/* Puts the most frequent first and drops all after `most`. Nothing can be added afterwards. */
void tally_keep_top(struct tally *tally, size_t most);
