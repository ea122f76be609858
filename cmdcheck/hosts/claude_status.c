/* Claude Code goes by the command that is written last, whether or not that one ran. */
#include "cmdcheck/hosts/claude_status.h"

#include "base/text.h"
#include "grammar/shell.h"

static const struct command *written_last(const struct command *command)
{
	while (command && !command->negated &&
	       (command->kind == COMMAND_LIST || command->kind == COMMAND_AND_OR ||
	        command->kind == COMMAND_PIPELINE))
		for (command = command->body; command->next;)
			command = command->next;
	return command && command->kind == COMMAND_SIMPLE ? command : NULL;
}

static const char *text_of(struct arena *arena, const char *line, const struct word *word)
{
	return word ? arena_strndup(arena, line + word->span.start,
	                            word->span.end - word->span.start)
	            : "";
}

static const char *git_subcommand_in(struct arena *arena, const char *line, const struct word *word)
{
	static const char *const with_value[] = {"-C", "-c"};

	for (; word && *text_of(arena, line, word) == '-'; word = word->next)
		if (TEXT_IN(text_of(arena, line, word), with_value) && word->next)
			word = word->next;
	return text_of(arena, line, word);
}

bool claude_forgives_status_one(struct arena *arena, const char *command)
{
	static const char *const programs[] = {"grep", "egrep", "fgrep", "rg",
	                                       "find", "diff",  "test",  "["};
	static const char *const of_git[] = {"diff", "grep"};
	struct syntax_error error;
	struct script script;

	if (!shell_parse(arena, command, strlen(command), &script, &error))
		return false;
	const struct command *last = written_last(script.command);
	if (!last || !last->words)
		return false;
	const char *program = text_of(arena, command, last->words);
	return TEXT_IN(program, programs) ||
	       (text_equal(program, "git") &&
	        TEXT_IN(git_subcommand_in(arena, command, last->words->next), of_git));
}
