#include "analyzer/decision/git/forecast_parts.h"

static void add_option(struct forecast *forecast, const char *name, size_t length,
                       const char *valued, const char *attached, size_t *at)
{
	name = arena_strndup(forecast->arena, name, length);
	VECTOR_PUSH(forecast->arena, forecast->options, name);
	if (!*attached && words_contain(valued, name))
		attached = invocation_word(forecast->command, ++*at);
	VECTOR_PUSH(forecast->arena, forecast->options, attached);
}

static void read_options(struct forecast *forecast, const char *valued, size_t *at)
{
	const char *word = invocation_word(forecast->command, *at);
	const size_t length = strcspn(word, "=");

	if (word[1] == '-') {
		add_option(forecast, word, length, valued, word + length + (word[length] == '='),
		           at);
		return;
	}
	for (const char *letter = word + 1; *letter; letter++) {
		const char name[] = {'-', *letter, '\0'};
		const bool takes_value = words_contain(valued, name);
		add_option(forecast, name, 2, valued, takes_value ? letter + 1 : "", at);
		if (takes_value)
			return;
	}
}

/* Returns NULL for a subcommand that isn't in the table. */
static const struct forecast_subcommand *read_words(struct forecast *forecast)
{
	const struct invocation *command = forecast->command;
	const struct forecast_subcommand *row = forecast_find_subcommand(git_subcommand(command));
	bool separated = false;

	if (!row)
		return NULL;
	for (size_t at = git_subcommand_index(command) + 1; at < command->arguments.count; at++) {
		const struct argument *word = &command->arguments.items[at];
		if (word->text && !separated && text_equal(word->text, "--")) {
			separated = true;
		} else if (word->text && !separated && *word->text == '-' && word->text[1]) {
			read_options(forecast, row->valued, &at);
		} else {
			forecast->unknown |= !word->text && !word->choices.count;
			if (!word->choices.count)
				VECTOR_PUSH(forecast->arena, forecast->operands, word->text);
			VECTOR_EACH(choice, word->choices)
				VECTOR_PUSH(forecast->arena, forecast->operands, *choice);
			if (!separated)
				forecast->before_separator = forecast->operands.count;
		}
	}
	return row;
}

/* No ref changes and nothing is printed, so the pull itself still says what it would have said. */
static void add_fetch(const struct forecast *pull, const char *branch, struct buffer *script)
{
	struct arena *arena = pull->arena;
	const struct invocation *command = pull->command;

	buffer_printf(script, "g() { git -C %s",
	              text_shell_quoted(arena, git_query_folder(arena, command)));
	/* The settings that -c gives may be needed to reach the remote. */
	for (size_t i = 1; i < git_subcommand_index(command); i++)
		if (text_equal(invocation_word(command, i), "-c"))
			buffer_printf(script, " -c %s",
			              text_shell_quoted(arena, invocation_word(command, ++i)));
	buffer_printf(script,
	              " \"$@\" </dev/null 2>/dev/null; }; b=$(g rev-parse --abbrev-ref %s); "
	              "g fetch -q --refmap= --no-tags --no-recurse-submodules --no-auto-gc -- %s",
	              text_shell_quoted(arena, !branch                   ? "HEAD"
	                                       : text_equal(branch, "-") ? "@{-1}"
	                                                                 : branch),
	              pull->operands.count ? text_shell_quoted(arena, pull->operands.items[0])
	                                   : "\"$(g config \"branch.$b.remote\")\"");
	for (size_t i = 1; i < pull->operands.count; i++) {
		const char *refspec = pull->operands.items[i];
		buffer_printf(script, " %s",
		              text_shell_quoted(
				      arena, arena_strndup(arena, refspec, strcspn(refspec, ":"))));
	}
	buffer_add_text(script,
	                pull->operands.count > 1 ? "; " : " \"$(g config \"branch.$b.merge\")\"; ");
}

const char *git_forecast_fetch(struct arena *arena, const struct proof *proof)
{
	struct buffer script = {.arena = arena};
	const char *branch = NULL;

	VECTOR_EACH(each, proof->invocations) {
		struct forecast forecast = {.arena = arena, .command = *each};
		if (!git_query_folder(arena, *each) || !read_words(&forecast) || forecast.unknown)
			continue;
		if (words_contain("switch checkout", git_subcommand(*each)) &&
		    forecast.before_separator == 1 && forecast.operands.count == 1)
			branch = forecast.operands.items[0];
		if (text_equal(git_subcommand(*each), "pull") && !(*each)->assigned.count &&
		    !forecast_has(&forecast,
		                  "--dry-run --depth --deepen --shallow-since --shallow-exclude"))
			add_fetch(&forecast, branch, &script);
	}
	return script.length ? buffer_text(&script) : NULL;
}

bool git_forecast(struct evaluation *eval, const struct invocation *command,
                  struct git_course *course, string_list *paths)
{
	struct forecast forecast = {
		.arena = eval->arena, .command = command, .course = course, .paths = paths};
	const struct forecast_subcommand *row = read_words(&forecast);

	/* A new branch that starts where HEAD is changes no file. */
	if (forecast_has(&forecast, "-b -c --create") && !forecast.operands.count &&
	    !forecast_has(&forecast, "-f --force --discard-changes"))
		return true;
	if (!row || forecast.unknown || forecast_has(&forecast, "--pathspec-from-file") ||
	    !git_query_open(eval, command, &forecast.query))
		return false;
	forecast.layout = git_layout_around(eval->arena, forecast.query.folder);
	if (forecast.layout.top)
		row->foresee(&forecast);
	course->moved |= !text_equal(git_subcommand(command), "stash");
	return !forecast.unknown;
}
