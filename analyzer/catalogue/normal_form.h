/*
 * A command's words in a form that doesn't depend on the order or spelling of its options, for deny
 * and ask rules. Unlike the prover's parser, this one guesses: its result must never approve.
 */
#pragma once

#include "analyzer/prover/proof.h"

/* Stands for a wildcard in the words of a rule. */
#define NORMAL_STAR "\1"

struct normal_option {
	const char *spellings; /* all of them, with a space between; in a rule, perhaps a pattern */
	const struct option_entry *entry; /* tells git -p from git log -p; NULL if undescribed */
	struct argument value;
	bool has_value;
	bool is_known;
	bool before_subcommand;
};

struct normal_form {
	VECTOR(struct normal_option) options;
	argument_list operands; /* subcommands first */
	bool may_hide_option;   /* a word that isn't known may be any option */
	bool has_guess;         /* the other `enum normal_guess` may read the words differently */
	bool is_described;      /* otherwise nothing is known of how the program reads options */
	bool abbreviates;
	/* Where the subcommands lead. */
	string_list path;
	const struct command_entry *command;
};

/* What to make of an option that the description lacks. */
enum normal_guess { GUESS_FLAG, GUESS_VALUE };

/*
 * `words` start with the program's name, which must be known. To read a rule, pass the command that
 * it is held against as `subject`: a wildcard in place of a subcommand then stands for that one's.
 */
struct normal_form normal_form_of(struct arena *arena, const struct catalogue *catalogue,
                                  const argument_list *words, enum normal_guess guess,
                                  const struct normal_form *subject);
