/* Pathspecs, and the files that they limit a call to. */
#include "analyzer/handlers/git/git.h"

bool git_has_wildcard(const char *text)
{
	return strpbrk(text, "*?[\\") != NULL;
}

bool git_is_exclusion(const char *pathspec)
{
	return text_starts_with(pathspec, ":!") || text_starts_with(pathspec, ":^") ||
	       text_starts_with(pathspec, ":(exclude)");
}

bool git_may_leave_work_tree(const struct git_call *git, const char *path)
{
	const char *top = git->repository->top, *at = git->call->world->cwd;

	if (*path == '/')
		return !path_is_within(path_clean(git->arena, at, path), top) ||
		       strstr(path, "/..");
	const string_list parts = words_split(git->arena, path, "/");
	VECTOR_EACH(part, parts)
		if (!path_is_within(at = path_clean(git->arena, at, *part), top))
			return true;
	return false;
}

/* False if the pathspec may match anything. */
static bool add_to_scope(const struct git_call *git, const char *pathspec, string_list *scope)
{
	const char *cwd = git->call->world->cwd;

	if (git_is_exclusion(pathspec))
		return true;
	/* Brackets and ** mean different things under --glob-pathspecs and its like. */
	if (*pathspec == ':' || strpbrk(pathspec, "[\\") || strstr(pathspec, "**/") ||
	    git_has_wildcard(cwd) || git_may_leave_work_tree(git, pathspec))
		return false;
	VECTOR_PUSH(git->arena, *scope, path_clean(git->arena, cwd, pathspec));
	return true;
}

/* Without "--", git rejects a word that is both a file and a revision, but not ^A or A^!. */
bool git_is_surely_path(const struct git_call *git, const struct argument *word)
{
	return !git->line->separated && word->text && !strchr(word->text, '^') &&
	       !(git_kinds_at(git, word->text) & (KIND_ABSENT | KIND_UNKNOWN));
}

string_list git_scope(const struct git_call *git, size_t first)
{
	const struct command_line *line = git->line;
	const bool takes_revisions = !text_equal(git->subcommand, "ls-files");
	string_list scope = {0};

	if (!git->repository || !git->repository->top || git->repository->unusual ||
	    git_has(git, "--follow --full-diff --find-copies-harder -L"))
		return scope;
	/* Some subcommands drop the "--", and before grep's pattern it only ends the options. */
	if (!(git->habits & GIT_KEEPS_SEPARATOR) || first > line->operands_before_separator)
		return scope;
	for (size_t i = first; i < line->operands.count; i++) {
		const struct argument *operand = &line->operands.items[i];
		const bool may_be_revision = takes_revisions && i < line->operands_before_separator;
		const string_list texts = value_texts(git->arena, operand);
		if (may_be_revision && !scope.count &&
		    (!git_is_surely_path(git, operand) || text_equal(git->subcommand, "grep")))
			continue;
		if (!texts.count || (operand->many && !scope.count))
			return (string_list){0};
		VECTOR_EACH(text, texts)
			if (!add_to_scope(git, *text, &scope))
				return (string_list){0};
	}
	return scope;
}
