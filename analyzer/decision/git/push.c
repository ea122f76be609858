/* The files that `git push` would send. */
#include "analyzer/decision/git/query.h"
#include "analyzer/decision/login/repository.h"

#include <stdlib.h>

/* The revisions that the push names, less all that the remote is known to have. */
static string_list pushed_revisions(const struct git_query *repository)
{
	struct arena *arena = repository->eval->arena;
	const struct invocation *command = repository->command;
	const char *remote = NULL;
	string_list revisions = {0};

	for (size_t i = repository->first; i < command->arguments.count; i++) {
		const char *word = invocation_word(command, i);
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
static void add_pending(struct evaluation *eval, const struct invocation *push, string_list *names)
{
	for (size_t i = 0; eval->proof->invocations.items[i] != push && i < MOST_COMMANDS; i++) {
		const struct invocation *command = eval->proof->invocations.items[i];
		struct git_query repository;
		if ((!git_query_is_add(command) &&
		     !text_equal(git_subcommand(command), "commit")) ||
		    !git_query_open(eval, command, &repository))
			continue;
		const struct git_selection selection =
			git_query_selection(&repository, git_query_is_add(command));
		if (selection.staged)
			git_query_names(&repository,
			                "diff --cached --ignore-submodules=all --name-only -z",
			                NULL, names);
		if (selection.modified)
			git_query_names(&repository, "ls-files -z --full-name --modified --",
			                &selection.paths, names);
		git_query_untracked(&repository, &selection, names);
	}
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct decision_reason describe_push(struct evaluation *eval,
                                            const struct effect *connection)
{
	const struct login_repository *settings =
		login_repository_at(eval, login_git_folder(eval, connection->by));
	const char *address = arena_printf(
		eval->arena, "%s%s",
		url_without_login(eval->arena,
	                          login_rewritten_url(eval->arena, &settings->user.settings,
	                                              connection->path, true)),
		login_remote_is_usual(eval, connection->path)
			? ""
			: " (warning: not one of the project's usual remotes)");
	const struct span span = connection->by->span;
	struct git_query repository;
	string_list names = {0}, shown = {0};
	size_t count = 0;

	const bool open = git_query_open(eval, connection->by, &repository);
	const string_list revisions = pushed_revisions(&repository);
	if (!open ||
	    !git_query_names(
		    &repository,
		    "log -z --name-only --format= --no-renames --no-ext-diff --no-show-signature",
		    &revisions, &names))
		return reason_new(eval, "git-push", span,
		                  "git would push to %s; which files can't be told", address);
	add_pending(eval, connection->by, &names);
	if (names.count)
		qsort(names.items, names.count, sizeof *names.items, by_text);
	for (size_t i = 0; i < names.count; i++)
		if ((i == 0 || !text_equal(names.items[i], names.items[i - 1])) &&
		    ++count <= MOST_NAMED)
			VECTOR_PUSH(eval->arena, shown, names.items[i]);
	struct decision_reason reason = reason_new(
		eval, "git-push", span, "git would send %zu file%s to %s%s", count,
		count == 1 ? "" : "s", address, count > MOST_NAMED ? ", among them" : "");
	reason.details = shown;
	return reason;
}

void git_describe_pushes(struct evaluation *eval, decision_reasons *reasons)
{
	size_t described = 0;

	VECTOR_EACH(effect, eval->proof->effects) {
		if (effect->kind != EFFECT_CONNECT ||
		    !text_equal(git_subcommand(effect->by), "push") || ++described > MOST_COMMANDS)
			continue;
		VECTOR_PUSH(
			eval->arena, *reasons,
			effect->path
				? describe_push(eval, effect)
				: reason_new(
					  eval, "git-push", effect->span,
					  "git would push to an address that isn't known "
					  "yet (warning: not one of the project's usual remotes)"));
	}
}
