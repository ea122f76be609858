/* The files that `git push` would send. */
#include "analyzer/decision/git_query.h"

#include <stdlib.h>

/* The revisions that the push names, less all that the remote is known to have. */
static string_list pushed_revisions(const struct repository *repository)
{
	struct arena *arena = repository->trial->arena;
	const struct invocation *command = repository->command;
	const char *remote = NULL;
	string_list revisions = {0};

	for (size_t i = repository->first; i < command->arguments.count; i++) {
		const char *word = word_at(command, i);
		const char *source = word + (*word == '+');
		if (text_equal(word, "--all") || text_equal(word, "--branches"))
			VECTOR_PUSH(arena, revisions, "--branches");
		else if (text_equal(word, "--mirror") || text_equal(word, "--tags"))
			VECTOR_PUSH(arena, revisions, word[2] == 'm' ? "--all" : word);
		else if (*source == '-')
			i += text_equal(word, "-o") || text_equal(word, "--push-option");
		else if (!remote)
			remote = word;
		else if (*source && *source != ':')
			VECTOR_PUSH(arena, revisions,
			            arena_strndup(arena, source, strcspn(source, ":")));
	}
	if (revisions.count == 0)
		VECTOR_PUSH(arena, revisions, "HEAD");
	VECTOR_PUSH(arena, revisions, "--not");
	VECTOR_PUSH(arena, revisions,
	            arena_printf(arena, "--remotes=%s", remote && *remote ? remote : "origin"));
	VECTOR_PUSH(arena, revisions, "--");
	return revisions;
}

/* What earlier commands of the same line are about to commit goes with the push. */
static void add_pending(struct trial *trial, const struct invocation *push, string_list *names)
{
	for (size_t i = 0; trial->proof->invocations.items[i] != push && i < MOST_COMMANDS; i++) {
		const struct invocation *command = trial->proof->invocations.items[i];
		struct repository repository;
		if ((!is_add(command) && !text_equal(git_subcommand(command), "commit")) ||
		    !repository_open(trial, command, &repository))
			continue;
		const struct intake intake = intake_of(&repository, is_add(command));
		if (intake.staged)
			ask_names(&repository,
			          "diff --cached --ignore-submodules=all --name-only -z", NULL,
			          names);
		if (intake.modified)
			ask_names(&repository, "ls-files -z --full-name --modified --",
			          &intake.paths, names);
		list_untracked(&repository, &intake, names);
	}
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct ground describe_push(struct trial *trial, const struct effect *connection)
{
	const char *address = address_without_login(trial->arena, connection->path);
	const struct span span = connection->by->span;
	struct repository repository;
	string_list names = {0}, shown = {0};
	size_t count = 0;

	const bool open = repository_open(trial, connection->by, &repository);
	const string_list revisions = pushed_revisions(&repository);
	if (!open ||
	    !ask_names(
		    &repository,
		    "log -z --name-only --format= --no-renames --no-ext-diff --no-show-signature",
		    &revisions, &names))
		return ground_new(trial, "git-push", span,
		                  "git would push to %s; which files can't be told", address);
	add_pending(trial, connection->by, &names);
	if (names.count)
		qsort(names.items, names.count, sizeof *names.items, by_text);
	for (size_t i = 0; i < names.count; i++)
		if ((i == 0 || !text_equal(names.items[i], names.items[i - 1])) &&
		    ++count <= MOST_NAMED)
			VECTOR_PUSH(trial->arena, shown, names.items[i]);
	struct ground ground = ground_new(
		trial, "git-push", span, "git would send %zu file%s to %s%s", count,
		count == 1 ? "" : "s", address, count > MOST_NAMED ? ", among them" : "");
	ground.details = shown;
	return ground;
}

void git_describe_pushes(struct trial *trial, ground_list *grounds)
{
	size_t described = 0;

	VECTOR_EACH(effect, trial->proof->effects)
		if (effect->kind == EFFECT_CONNECT && effect->path &&
		    text_equal(git_subcommand(effect->by), "push") && ++described <= MOST_COMMANDS)
			VECTOR_PUSH(trial->arena, *grounds, describe_push(trial, effect));
}
