/* The constructors that the grammar's actions call. */
#include "grammar/shell_tree.h"

#include "grammar/shell_word.h"

#include <ctype.h>

struct command *shell_command(struct shell_parser *parser, enum command_kind kind,
                              struct span first, struct span last)
{
	struct command *command = ARENA_NEW(parser->arena, struct command);

	command->kind = kind;
	command->span = (struct span){first.start, last.end};
	return command;
}

struct command *shell_compound(struct shell_parser *parser, enum command_kind kind,
                               struct span first, struct span last, const struct command *test,
                               const struct command *body)
{
	struct command *command = shell_command(parser, kind, first, last);

	command->test = test;
	command->body = body;
	return command;
}

struct command_chain shell_chain(struct command_chain chain, enum joint joint,
                                 struct command *member)
{
	member->joint = joint;
	if (chain.last)
		chain.last->next = member;
	return (struct command_chain){chain.first ? chain.first : member, member};
}

struct command *shell_unchain(struct shell_parser *parser, enum command_kind kind,
                              struct command_chain chain)
{
	if (chain.first == chain.last && !chain.first->background)
		return chain.first;
	return shell_compound(parser, kind, chain.first->span, chain.last->span, NULL, chain.first);
}

struct command *shell_modify(struct shell_parser *parser, struct command *pipeline, bool negates,
                             struct span span)
{
	/* Before 4.2, bash takes the `time` of `! time` as a program's name. */
	if (pipeline)
		shell_note(parser, BASH_ONLY | (negates ? 0 : DOUBTFUL), "! or time after another",
		           span);
	else
		pipeline = shell_command(parser, COMMAND_PIPELINE, span, span);
	pipeline->negated ^= negates;
	pipeline->timed |= !negates;
	pipeline->span.end = span.end;
	return pipeline;
}

struct command *shell_modified(struct shell_parser *parser, struct command *pipeline,
                               struct command_chain stages)
{
	if (!stages.first) {
		shell_note(parser, DOUBTFUL, "! or time without a command", pipeline->span);
		stages.first =
			shell_command(parser, COMMAND_SIMPLE, pipeline->span, pipeline->span);
		stages.last = stages.first;
	}
	pipeline->body = stages.first;
	pipeline->span.end = stages.last->span.end;
	return pipeline;
}

struct open_command *shell_open(struct shell_parser *parser, struct command *command)
{
	struct open_command *open = ARENA_NEW(parser->arena, struct open_command);

	*open = (struct open_command){command, &command->words, &command->assignments,
	                              &command->redirects};
	return open;
}

struct open_command *shell_open_simple(struct shell_parser *parser, struct span span)
{
	return shell_open(parser, shell_command(parser, COMMAND_SIMPLE, span, span));
}

struct open_command *shell_with_word(struct open_command *open, struct word *word)
{
	*open->words = word;
	open->words = &word->next;
	open->command->span.end = word->span.end;
	return open;
}

struct open_command *shell_with_assignment(struct open_command *open, struct assignment *assignment)
{
	*open->assignments = assignment;
	open->assignments = &assignment->next;
	open->command->span.end = assignment->span.end;
	return open;
}

struct open_command *shell_with_redirect(struct open_command *open, struct redirect *redirect)
{
	*open->redirects = redirect;
	open->redirects = &redirect->next;
	open->command->span.end = redirect->span.end;
	return open;
}

struct command *shell_close_simple(struct shell_parser *parser, const struct open_command *open)
{
	struct command *command = open->command;

	/* zsh starts $NULLCMD or a pager for it. */
	if (!command->words && command->redirects)
		shell_note(parser, NOT_ZSH, "a redirection without a command", command->span);
	return command;
}

struct word_chain shell_chain_word(struct word_chain chain, struct word *word)
{
	if (chain.last)
		chain.last->next = word;
	return (struct word_chain){chain.first ? chain.first : word, word};
}

struct item_chain shell_chain_item(struct item_chain chain, struct case_item *item)
{
	if (chain.last)
		chain.last->next = item;
	return (struct item_chain){chain.first ? chain.first : item, item};
}

struct case_item *shell_case_item(struct shell_parser *parser, struct word_chain patterns,
                                  struct span close, const struct command *body)
{
	struct case_item *item = ARENA_NEW(parser->arena, struct case_item);
	const char *first = shell_plain_text(patterns.first);

	item->span = (struct span){patterns.first->span.start, body ? body->span.end : close.end};
	item->patterns = patterns.first;
	item->body = body;
	/* bash 5.2 prints a substitution without the ( of (esac), and reads it again. */
	if (first && text_equal(first, "esac"))
		shell_note(parser, DOUBTFUL, "esac as a pattern", patterns.first->span);
	return item;
}

/* Identifiers, and those joined by a dash, a dot or a colon. */
static bool is_function_name(const char *text)
{
	if (!shell_scan_name(&text))
		return false;
	while (isalnum((unsigned char)*text) || (*text && strchr("_-.:", *text)))
		text++;
	return !*text;
}

struct command *shell_named(struct shell_parser *parser, enum command_kind kind, struct span first,
                            const struct word *name, const struct command *body)
{
	struct command *command =
		shell_compound(parser, kind, first, body ? body->span : name->span, NULL, body);
	const char *text = shell_plain_text(name), *end = text;
	const bool identifier = text && shell_scan_name(&end) && !*end;

	command->name = text ? text : "";
	if (!text || !(kind == COMMAND_FUNCTION ? is_function_name(text) : identifier))
		shell_note(parser, DOUBTFUL, "a name that bash may refuse or read as a pattern",
		           name->span);
	if (!identifier)
		shell_note(parser, NOT_POSIX, "a name that is not an identifier", name->span);
	if (kind == COMMAND_FUNCTION && body && body->kind != COMMAND_GROUP)
		shell_note(parser, NOT_ZSH, "a function without braces", name->span);
	return command;
}

struct command *shell_arithmetic_for(struct shell_parser *parser, struct span first,
                                     const struct word *header)
{
	struct command *command =
		shell_command(parser, COMMAND_ARITHMETIC_FOR, first, header->span);
	size_t semicolons = 0;

	for (const struct part *part = header->parts; part; part = part->next)
		for (size_t i = 0; part->quoting == QUOTE_NONE && i < part->length; i++)
			semicolons += part->text[i] == ';';
	if (semicolons != 2)
		shell_fail(parser, "for ((…)) needs three expressions", header->span);
	command->words = header;
	return command;
}

_Noreturn void shell_fail_unexpected(struct shell_parser *parser)
{
	const struct level *level = parser->level;

	shell_fail(parser,
	           level->token_name
	                   ? arena_printf(parser->arena, "unexpected %s", level->token_name)
	                   : "the command ends too early",
	           level->token);
}
