/* The described programs: the built-in tables, and those that a policy adds. */
#pragma once

#include "analyzer/prover/call.h"

/* NULL, with located errors added to `messages`, if one of the policy's descriptions is wrong. */
const struct catalogue *catalogue_open(struct arena *arena, const struct policy *policy,
                                       struct buffer *messages);
/* NULL if the name isn't described. */
const struct program *catalogue_find(const struct catalogue *catalogue, const char *name);
/* Parses the call's arguments and reports all that the program can do with them. */
void program_judge(const struct program *program, struct call *call);

/* An option as it was given. `name` is its first spelling in the description, such as "-r". */
struct given_option {
	const char *name;
	struct argument value;  /* zeroed if it has none; the digits of -NUM */
	struct argument second; /* of an option that takes two */
	bool has_value;
	bool attached; /* the value is in the same word */
	size_t operands_before;
	struct span span;
	const struct option_entry *entry; /* the catalogue's own */
};

typedef VECTOR(struct given_option) given_options;

/* A call's arguments, sorted out. The roles of the options' values are already reported. */
struct command_line {
	const char *subcommand;      /* such as "stash list"; NULL if there is none */
	given_options outer_options; /* those before the last subcommand's name, in order */
	given_options options;
	argument_list operands;
	argument_list rest;               /* all the words after an option whose role is `rest` */
	bool separated;                   /* a "--" ended the options, perhaps as the last word */
	size_t operands_before_separator; /* how many came before "--"; all, if there was none */
	struct walk_filter filter;        /* from options with such roles as only-files */
	bool doubtful; /* a word wasn't understood: that is reported, and the rest is a guess */
};

/* The last of `options` with that name, or NULL. */
const struct given_option *command_line_option(const struct command_line *line, const char *name);
/* Whether every word was understood, and each option is one of these, separated by spaces. */
bool command_line_has_only(const struct command_line *line, const char *names);

/* C for a program with a language of its own: `handler: NAME` calls handle_NAME(). */
typedef void program_handler(struct call *call, const struct command_line *line);

/* Lists a connection, which makes the call unproven. `address` is NULL if it isn't known. */
void call_connect(struct call *call, const char *address, struct span span);
/* Like call_touch(), but "-" is standard input or output. */
void call_touch_unless_dash(struct call *call, const struct argument *path, enum effect_kind kind);
/* Whether a wildcard pattern is a name, or * and an ending. Those mean the same in every dialect.
 */
bool wildcard_is_plain(const char *text);
