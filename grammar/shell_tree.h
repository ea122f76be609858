/* The constructors that the grammar's actions call. */
#pragma once

#include "grammar/shell_parser.h"

/* Lists that are still growing. */
struct command_chain {
	struct command *first, *last;
};

struct word_chain {
	struct word *first, *last;
};

struct item_chain {
	struct case_item *first, *last;
};

/* A command that can still take words, assignments and redirections. */
struct open_command {
	struct command *command;
	const struct word **words;
	const struct assignment **assignments;
	const struct redirect **redirects;
};

struct command *shell_command(struct shell_parser *parser, enum command_kind kind,
                              struct span first, struct span last);
struct command *shell_compound(struct shell_parser *parser, enum command_kind kind,
                               struct span first, struct span last, const struct command *test,
                               const struct command *body);

struct command_chain shell_chain(struct command_chain chain, enum joint joint,
                                 struct command *member);
/* The chain as a command of that kind, or its only member. */
struct command *shell_unchain(struct shell_parser *parser, enum command_kind kind,
                              struct command_chain chain);
/* Adds a ! or a `time` to the pipeline, which is made if it is NULL. */
struct command *shell_modify(struct shell_parser *parser, struct command *pipeline, bool negates,
                             struct span span);
/* Gives it its stages; there may be none. */
struct command *shell_modified(struct shell_parser *parser, struct command *pipeline,
                               struct command_chain stages);

struct open_command *shell_open(struct shell_parser *parser, struct command *command);
struct open_command *shell_open_simple(struct shell_parser *parser, struct span span);
struct open_command *shell_with_word(struct open_command *open, struct word *word);
struct open_command *shell_with_assignment(struct open_command *open,
                                           struct assignment *assignment);
struct open_command *shell_with_redirect(struct open_command *open, struct redirect *redirect);
struct command *shell_close_simple(struct shell_parser *parser, const struct open_command *open);

struct word_chain shell_chain_word(struct word_chain chain, struct word *word);
struct item_chain shell_chain_item(struct item_chain chain, struct case_item *item);
struct case_item *shell_case_item(struct shell_parser *parser, struct word_chain patterns,
                                  struct span close, const struct command *body);

/* A loop, function or coprocess that the word names. */
struct command *shell_named(struct shell_parser *parser, enum command_kind kind, struct span first,
                            const struct word *name, const struct command *body);
struct command *shell_arithmetic_for(struct shell_parser *parser, struct span first,
                                     const struct word *header);
_Noreturn void shell_fail_unexpected(struct shell_parser *parser);
