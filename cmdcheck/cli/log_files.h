/* Reading audit logs and batch files, for `log` and `replay`. */
#pragma once

#include "cmdcheck/cli/batch.h"
#include "cmdcheck/cli/cli.h"

/* Where a line can be read again. Its size is 0 if there is none. */
struct log_place {
	uint64_t offset;
	uint32_t size;
	int descriptor;
};

struct log_reading {
	string_list files;
	const char *file; /* the one being read */
	size_t skipped;   /* lines that could not be used */
	bool keeps_lines; /* set by a caller that needs log_read_again() */
	int descriptor;   /* where the present file's lines can be read again, from `start` on */
	uint64_t start;
};

/* The operands, of which "-" is standard input; without any, the audit log, oldest part first. */
struct log_reading log_files(struct arena *arena, const struct cli_options *options,
                             const struct checker *checker);
/* Exits if a file can't be read. */
void log_read(struct log_reading *reading, batch_handler *handler, void *data);
struct log_place log_place_of(const struct log_reading *reading, const struct batch_line *line);
/* The object on that line. Exits if it is no longer there. */
json_t *log_read_again(struct arena *arena, struct log_place place);
/* A new file without a name, in TMPDIR. Exits if there can be none. */
int log_temporary_file(void);
/* "decision" or "outcome"; NULL if the line is no audit record. Exits on a later version's. */
const char *log_event(const struct log_reading *reading, const struct batch_line *line);
/* Counts the line, and says why the first few were skipped. */
void log_skip(struct log_reading *reading, const struct batch_line *line, const char *why);
/* The value of a flag such as --last. Exits unless it is a positive number. */
size_t log_count_flag(const char *name, const char *text, size_t otherwise);
