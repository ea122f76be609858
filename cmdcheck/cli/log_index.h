/* Pairs the last decisions of a log with their outcomes, in constant memory. */
#pragma once

#include "cmdcheck/cli/log_files.h"

struct log_entry {
	struct log_place decision, outcome;
};

/* It keeps the last `most` decisions. Its functions exit if a temporary file fails. */
struct log_index *log_index_new(struct arena *arena, size_t most);
void log_index_add_decision(struct log_index *index, const char *id, struct log_place place);
/* For the latest decision with that id, if that is still kept. */
void log_index_add_outcome(struct log_index *index, const char *id, struct log_place place);
size_t log_index_count(const struct log_index *index);
/* 0 is the oldest that is kept. */
struct log_entry log_index_get(struct log_index *index, size_t position);
