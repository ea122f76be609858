/* The checkers of a batch or a replay, whose lines may each name a workspace, a mode and a chat. */
#pragma once

#include "analyzer/decision/checker.h"
#include "cmdcheck/cli/batch.h"

/* What a line says in place of the flags. NULL leaves a flag as it is. */
struct line_settings {
	const char *workspace, *mode, *chat;
	const char *around; /* without `workspace`: it is the repository around this folder */
	bool no_disk;
};

struct line_checker {
	const struct checker *checker; /* NULL if there is a problem */
	struct disk_cache *disk_cache;
	const char *problem;
};

/* It lasts as long as the arena. */
struct checkers *checkers_new(struct arena *arena, const struct checker_options *flags);
/* Prints a workspace's warnings when it is first opened. The result lasts until the next call. */
struct line_checker checkers_get(struct checkers *checkers, struct arena *arena,
                                 const struct line_settings *settings);
/* The checker of the flags alone. Exits if it can't be opened. */
const struct checker *checkers_get_first(struct checkers *checkers, struct arena *arena);
/* Each will read its policy and the disk again before its next answer. */
void checkers_forget(struct checkers *checkers);
/* Takes the settings out of a batch line. Returns NULL, or what is wrong. */
const char *line_settings_read(struct arena *arena, const json_t *line,
                               struct line_settings *settings);
