#include "analyzer/decision/one_program.h"

#include "analyzer/prover/builtins.h"
#include "grammar/shell.h"

struct start {
	struct arena *arena;
	const char *home;
	string_list variables, words;
};

static bool is_expanded(const char *text)
{
	return strpbrk(text, "*?[") || strstr(text, "=~") || strstr(text, ":~") ||
	       (strchr(text, '{') && !strstr(text, "{}")) ||
	       strchr(text, '{') != strrchr(text, '{');
}

/* NULL if a shell would do more to the word than take its quotes off and put HOME for ~. */
static const char *plain_text(const struct start *start, const struct word *word)
{
	struct buffer text = {.arena = start->arena};

	for (const struct part *part = word->parts; part; part = part->next) {
		if (part->kind != PART_TEXT || part->quoting == QUOTE_LOCALE)
			return NULL;
		const char *piece = arena_strndup(start->arena, part->text, part->length);
		const bool bare = part->quoting == QUOTE_NONE, first = part == word->parts;
		if (bare && (is_expanded(piece) || (first && *piece == '=')))
			return NULL;
		if (bare && first && *piece == '~') {
			if (piece[1] ? piece[1] != '/' : part->next != NULL)
				return NULL;
			buffer_add_text(&text, start->home);
			piece++;
		}
		buffer_add_text(&text, piece);
	}
	return buffer_text(&text);
}

/* `export NAME=value…` or `unset NAME…`, as a session puts them in front. */
static bool take_variables(struct start *start, const string_list *words)
{
	const bool sets = text_equal(*words->items, "export");

	for (size_t i = 1; i < words->count; i++) {
		const char *word = words->items[i];
		const size_t length = strcspn(word, "=");
		if ((word[length] == '=') != sets ||
		    !text_is_name(arena_strndup(start->arena, word, length)))
			return false;
		VECTOR_PUSH(start->arena, start->variables, word);
	}
	return words->count > 1;
}

/* One of those, or the program itself. */
static bool take_simple(struct start *start, const struct command *command)
{
	string_list words = {0};

	if (command->kind != COMMAND_SIMPLE || command->redirects || command->background)
		return false;
	for (const struct word *word = command->words; word; word = word->next) {
		VECTOR_PUSH(start->arena, words, plain_text(start, word));
		if (!words.items[words.count - 1])
			return false;
	}
	/* A step ends in this, which only passes the status on. */
	if (start->words.count || !words.count)
		return words.count == 1 && !command->assignments &&
		       text_equal(*words.items, "exit");
	for (const struct assignment *each = command->assignments; each; each = each->next) {
		const char *value = plain_text(start, each->value);
		if (!value || each->subscript || each->append)
			return false;
		VECTOR_PUSH(start->arena, start->variables,
		            arena_printf(start->arena, "%s=%s", each->name, value));
	}
	if (text_equal(*words.items, "export") || text_equal(*words.items, "unset"))
		return !command->assignments && take_variables(start, &words);
	start->words = words;
	return !builtin_find(*words.items);
}

bool one_program_add_words(struct arena *arena, const struct answer *answer, string_list *words)
{
	const char *text = answer->profile.command ? answer->profile.command : answer->command;
	struct start start = {arena, .home = answer->checker->roots.home};
	struct syntax_error error;
	struct script script;

	if (answer->checker->policy->sandbox.exec ||
	    !shell_parse(arena, text, strlen(text), &script, &error) || !script.command ||
	    script.doubtful.what)
		return false;
	for (const struct command *command =
	             script.command->kind == COMMAND_LIST ? script.command->body : script.command;
	     command; command = command->next)
		if (!take_simple(&start, command))
			return false;
	if (!start.words.count)
		return false;
	VECTOR_EACH(variable, start.variables) {
		VECTOR_PUSH(arena, *words, strchr(*variable, '=') ? "--env" : "--unset");
		VECTOR_PUSH(arena, *words, *variable);
	}
	VECTOR_PUSH(arena, *words, "--");
	VECTOR_EACH(word, start.words)
		VECTOR_PUSH(arena, *words, *word);
	return true;
}

const char *one_program_objection(const struct answer *answer)
{
	if (answer->checker->policy->sandbox.exec)
		return NULL;
	VECTOR_EACH(each, answer->proof->invocations)
		if (!(*each)->name || (*each)->foreign || !builtin_find((*each)->name))
			return "sandbox.exec is false, so no shell can start a program here. Send one "
			       "program with plain words: no pipe, list, redirection, wildcard or $";
	return NULL;
}
