/*
 * The user's own settings are trusted, but some of them send git into the submodules that a commit
 * lists. Commits aren't read, so any repository may be one of those, and git obeys its settings.
 */
#include "analyzer/handlers/git/git.h"
#include "analyzer/prover/guarded_git.h"

static bool sets(const struct git_setting *setting, const char *section, const char *key)
{
	return text_equal(setting->section, section) && text_equal(setting->key, key);
}

/* Any value counts, not only the last: an includeIf may or may not apply. */
static bool user_sets(struct git_call *git, const char *section, const char *key,
                      const char *harmless)
{
	const struct git_obeyed *user = guarded_git_user(git->call->prover);

	VECTOR_EACH(setting, user->settings)
		if (sets(setting, section, key) &&
		    !(setting->value && words_contain(harmless, setting->value)))
			return true;
	return user->incomplete;
}

bool git_user_activates_submodules(struct git_call *git)
{
	return user_sets(git, "submodule", "active", "false") ||
	       user_sets(git, "submodule", "url", "false");
}

/* Without a revision, git diff compares the index with the work tree. */
static bool may_compare_commits(const struct git_call *git)
{
	const struct command_line *line = git->line;

	if (!text_equal(git->subcommand, "diff"))
		return !words_contain("grep cat-file diff-files diff-index diff-tree",
		                      git->subcommand);
	for (size_t i = 0; i < line->operands_before_separator; i++)
		if (!git_is_surely_path(git, &line->operands.items[i]))
			return true;
	return git_has(git, "--cached --staged");
}

static bool may_make_patch(const struct git_call *git)
{
	return git->call->invocation->shows_tracked || git_has(git, "--exit-code --quiet") ||
	       text_equal(git->subcommand, "range-diff") ||
	       text_equal(git->subcommand, "stash show");
}

/* Any value but the harmless one is refused where it is set. */
static bool is_overridden(const struct git_call *git, const char *section, const char *key)
{
	VECTOR_EACH(setting, git->overrides)
		if (sets(setting, section, key) && !setting->subsection)
			return true;
	return false;
}

static bool prints_long_status(const struct git_call *git)
{
	return text_equal(git->subcommand, "status") &&
	       (git->line->doubtful || git_has(git, "--long") ||
	        !git_has(git, "-s --porcelain -z"));
}

void git_check_user_submodule_settings(struct git_call *git)
{
	if (!git->repository)
		return;
	if (prints_long_status(git) && !is_overridden(git, "status", "submodulesummary") &&
	    user_sets(git, "status", "submodulesummary", "false no off 0"))
		call_unproven(
			git->call, git->span, REASON_GIT_CONFIG,
			"your own status.submoduleSummary may make git obey any submodule that "
			"the last commit lists; git status --short doesn't");
	if (may_make_patch(git) && may_compare_commits(git) &&
	    !is_overridden(git, "diff", "submodule") &&
	    user_sets(git, "diff", "submodule", "short"))
		call_unproven(
			git->call, git->span, REASON_GIT_CONFIG,
			"your own diff.submodule may make git obey any submodule that a commit "
			"lists; git -c diff.submodule=short doesn't");
}
