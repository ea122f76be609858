/* Reading audit logs and batch files, for `log` and `replay`. */
#pragma once

#include "cmdcheck/cli/batch.h"
#include "cmdcheck/cli/cli.h"

struct log_reading {
	string_list files;
	const char *file; /* the one being read */
	size_t skipped;   /* lines that could not be used */
};

/* The operands, of which "-" is standard input; without any, the audit log, oldest part first. */
struct log_reading log_files(struct arena *arena, const struct cli_options *options,
                             const struct checker *checker);
/* Exits if a file can't be read. */
void log_read(struct log_reading *reading, batch_handler *handler, void *data);
/* "decision" or "outcome"; NULL if the line is no audit record. Exits on a later version's. */
const char *log_event(const struct log_reading *reading, const struct batch_line *line);
/* Counts the line, and says why the first few were skipped. */
void log_skip(struct log_reading *reading, const struct batch_line *line, const char *why);
/* The value of a flag such as --last. Exits unless it is a positive number. */
size_t log_count_flag(const char *name, const char *text, size_t otherwise);
