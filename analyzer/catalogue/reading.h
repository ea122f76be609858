/* The option parser: sorts a call's words by a description, and reports nothing itself. */
#pragma once

#include "analyzer/catalogue/tables.h"

/* A word that wasn't understood. */
struct doubt {
	enum reason_code code;
	const char *message;
	struct span span;
};

/* The program or one of its subcommands, with the options that were given to it. */
struct level {
	const struct command_entry *command;
	const char *title; /* "git stash" */
	given_options options;
};

/* One way to read the words. */
struct reading {
	struct arena *arena;
	const struct tables *tables;
	struct command_line line;
	VECTOR(struct level) levels; /* the last is the one that runs */
	VECTOR(struct doubt) doubts;
	bool order_matters; /* the words read differently if the first operand ends the options */
};

/*
 * `words` follow the program's name. With `stop_early`, the first operand ends the options of
 * every command but those of the style `anywhere`.
 */
struct reading reading_parse(struct arena *arena, const struct tables *tables,
                             const struct program *program, const struct argument *words,
                             size_t count, bool stop_early);
/* Whether an option from the list of names is among those given. */
bool reading_has_any(const struct reading *reading, const given_options *options, pooled names);

static inline const struct level *reading_last(const struct reading *reading)
{
	return &reading->levels.items[reading->levels.count - 1];
}

/* Where a call's input may come from, by the roles of its words. */
struct sources {
	bool others;         /* some word is more than text */
	bool file_for_input; /* a file stands where "-" would mean standard input */
	bool standard_input; /* some word may mean that */
};

/* Reports the roles of the options' values. `call` moves to the folder that they lead to. */
void roles_report_options(struct call *call, const struct reading *reading,
                          const struct level *level, struct sources *sources);
void roles_report_operands(struct call *call, const struct reading *reading,
                           struct sources *sources);
/* What the options of the command that runs say about its recursive reads. */
struct walk_filter reading_walk_filter(const struct reading *reading);
/* Sets the call's output, if the description knows it. */
void output_describe(struct call *call, const struct reading *reading);
/* Reports the variables and project files that may change what the command does. */
void surroundings_check(struct call *call, const struct tables *tables, const struct level *level);
