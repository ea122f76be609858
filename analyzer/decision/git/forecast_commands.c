/* What each subcommand does to the work tree. */
#include "analyzer/decision/git/forecast_parts.h"
#include "base/file.h"
#include "base/table.h"

#include <unistd.h>

static void switch_to(struct forecast *forecast, const char *name, const char *hash)
{
	if (forecast_has(forecast, "-f --force --discard-changes"))
		forecast_add_overwrite(forecast, name ? hash : "HEAD", NULL);
	else
		forecast_add_move(forecast, hash);
	if (name)
		forecast->course->branch = name;
}

static void foresee_switch(struct forecast *forecast)
{
	const char *name = forecast_operand(forecast, 0, NULL);

	if (forecast_has(forecast, "--orphan"))
		forecast_add_tree(forecast, "HEAD");
	else
		switch_to(forecast, name, forecast_resolve_branch(forecast, name));
}

/* The command replaces these entries of the index, which may hold a version that nothing else has.
 */
static void note_unstaged(struct forecast *forecast, const string_list *paths)
{
	struct table staged = {0};

	if (!forecast->course->unstaged)
		return;
	const string_list differing = forecast_list(
		forecast, forecast_diff_words(forecast, "--cached --diff-filter=AMT"), paths);
	if (!differing.count)
		return;
	VECTOR_EACH(path, differing)
		*table_slot(forecast->arena, &staged, *path, strlen(*path)) = &staged;
	const string_list modified =
		forecast_list(forecast, "ls-files -z --full-name --modified --", paths);
	VECTOR_EACH(path, modified)
		if (table_get(&staged, *path, strlen(*path)))
			VECTOR_PUSH(forecast->arena, *forecast->course->unstaged, *path);
}

static void foresee_checkout(struct forecast *forecast)
{
	const char *name = forecast->before_separator ? forecast_operand(forecast, 0, NULL) : NULL;
	const char *hash = forecast_resolve_branch(forecast, name);
	const string_list paths = forecast_operands_from(forecast, hash ? 1 : 0);

	if (hash && paths.count)
		note_unstaged(forecast, &paths);
	if (paths.count || forecast_has(forecast, "-p --patch"))
		forecast_add_overwrite(forecast, hash ? hash : "", &paths);
	else
		switch_to(forecast, name, hash);
}

static void foresee_restore(struct forecast *forecast)
{
	const char *source = forecast_value_of(forecast, "-s --source");

	if (forecast_has(forecast, "-S --staged"))
		note_unstaged(forecast, &forecast->operands);
	forecast_add_overwrite(forecast,
	                       source ? forecast_resolve_branch(forecast, source)
	                       : forecast_has(forecast, "-S --staged") ? "HEAD"
	                                                               : "",
	                       &forecast->operands);
}

static void foresee_reset(struct forecast *forecast)
{
	const char *hash = forecast_resolve(forecast, forecast_operand(forecast, 0, "HEAD"));

	if (forecast_has(forecast, "--keep"))
		forecast_add_move(forecast, hash);
	else
		forecast_add_overwrite(forecast, hash, NULL);
}

static void foresee_read_tree(struct forecast *forecast)
{
	VECTOR_EACH(name, forecast->operands)
		forecast_add_overwrite(forecast, forecast_resolve(forecast, *name), NULL);
}

static void foresee_merge(struct forecast *forecast)
{
	if (forecast_has(forecast, "--abort"))
		forecast_add_undo(forecast);
	if (forecast_has(forecast, "--abort --continue --quit"))
		return;
	for (size_t i = 0; i == 0 || i < forecast->operands.count; i++)
		forecast_add_merge(
			forecast,
			forecast_resolve(forecast, forecast_operand(forecast, i,
		                                                    forecast_upstream(forecast))));
	forecast_add_autostash(forecast, "merge.autoStash");
}

static void foresee_rebase(struct forecast *forecast)
{
	if (forecast_has(forecast, "--abort --skip"))
		forecast_add_overwrite(forecast, "HEAD", NULL);
	if (forecast_has(forecast, "--abort"))
		forecast_add_move(
			forecast,
			forecast_resolve_state(forecast,
		                               *forecast_state(forecast, "rebase-apply/orig-head")
		                                       ? "rebase-apply/orig-head"
		                                       : "rebase-merge/orig-head"));
	else if (forecast_has(forecast, "--continue --skip"))
		forecast_add_todo(forecast, "rebase-merge/git-rebase-todo");
	if (forecast_has(forecast, "--abort --skip --continue --quit --show-current-patch"))
		return;
	if (forecast_has(forecast, "--root")) {
		forecast_add(forecast, LOG " HEAD --", NULL);
		return;
	}
	const char *branch = forecast->course->branch,
		   *onto = forecast_value_of(forecast, "--onto");
	const char *base = forecast_resolve(
		forecast, forecast_operand(forecast, 0, forecast_upstream(forecast)));
	const char *tip =
		forecast_resolve(forecast, forecast_operand(forecast, 1, branch ? branch : "HEAD"));
	if (forecast->operands.count > 1)
		forecast_add_move(forecast, tip);
	forecast_add_rebase(forecast, base, onto ? forecast_resolve_branch(forecast, onto) : base,
	                    tip);
}

/* By what was last fetched. The session fetches into FETCH_HEAD first, and then asks again. */
static void foresee_pull(struct forecast *forecast)
{
	struct arena *arena = forecast->arena;
	const char *how = forecast_value_of(forecast, "-r --rebase"),
		   *remote = forecast_operand(forecast, 0, "");
	const bool rebases = how ? !text_equal(how, "false")
	                         : !forecast_has(forecast, "--no-rebase --ff-only") &&
	                                     forecast_is_set(forecast, "pull.rebase");

	for (size_t i = 1; i == 1 || i < forecast->operands.count; i++) {
		const char *named = forecast_operand(forecast, i, NULL);
		const char *branch = named ? arena_strndup(arena, named, strcspn(named, ":"))
		                           : forecast_configured_branch(forecast);
		if (!branch)
			continue;
		if (text_starts_with(branch, "refs/heads/"))
			branch += strlen("refs/heads/");
		const char *const tips[] = {
			forecast_resolve(forecast, named ? arena_printf(arena, "refs/remotes/%s/%s",
		                                                        remote, branch)
		                                         : forecast_upstream(forecast)),
			forecast_fetched(forecast, branch)};
		for (size_t k = 0; k < COUNT_OF(tips); k++)
			if (rebases && tips[k])
				forecast_add_rebase(forecast, tips[k], tips[k], "HEAD");
			else
				forecast_add_merge(forecast, tips[k]);
	}
	if (!rebases)
		forecast_add_autostash(forecast, "merge.autoStash");
}

static void foresee_pick(struct forecast *forecast)
{
	string_list revisions = {0};

	if (forecast_has(forecast, "--abort --skip"))
		forecast_add_undo(forecast);
	if (forecast_has(forecast, "--abort"))
		forecast_add_move(forecast, forecast_resolve_state(forecast, "sequencer/head"));
	else if (forecast_has(forecast, "--continue --skip"))
		forecast_add_todo(forecast, "sequencer/todo");
	VECTOR_EACH(name, forecast->operands)
		if (**name != '-' || !(*name)[1])
			VECTOR_PUSH(forecast->arena, revisions, **name == '-' ? "@{-1}" : *name);
	if (revisions.count)
		forecast_add(forecast, LOG " --no-walk --diff-merges=first-parent", &revisions);
}

static void foresee_unstash(struct forecast *forecast, size_t place)
{
	const char *name = forecast_operand(forecast, place, "0");

	/* It gives back what an earlier command of the line has taken. */
	if (forecast->course->stashed && forecast->operands.count <= place)
		return;
	const char *hash = forecast_resolve(
		forecast, name[strspn(name, "0123456789")]
				  ? name
				  : arena_printf(forecast->arena, "stash@{%s}", name));
	if (!hash)
		return;
	forecast_add(
		forecast,
		forecast_diff_words(forecast, arena_printf(forecast->arena, "%s^ %s", hash, hash)),
		NULL);
	forecast_add_tree(forecast,
	                  forecast_resolve(forecast, arena_printf(forecast->arena, "%s^3", hash)));
	if (place == 2)
		forecast_add_move(forecast, arena_printf(forecast->arena, "%s^", hash));
}

static void foresee_stash(struct forecast *forecast)
{
	const char *action = forecast->before_separator ? forecast_operand(forecast, 0, "") : "";

	if (words_contain("pop apply branch", action) && *action) {
		foresee_unstash(forecast, text_equal(action, "branch") ? 2 : 1);
		return;
	}
	if (text_equal(action, "create") || text_equal(action, "store"))
		return;
	const string_list paths =
		text_equal(action, "save")
			? (string_list){0}
			: forecast_operands_from(forecast, text_equal(action, "push"));
	forecast->course->stashed = true;
	forecast_add_overwrite(forecast, "--cached", &paths);
	/* Unlike a diff, this passes over a file of which only the times have changed. */
	if (!forecast_has(forecast, "-S --staged"))
		forecast_add_listed(forecast, "--modified", &paths);
	if (forecast_has(forecast, "-u --include-untracked -a --all"))
		forecast_add_untracked(forecast, forecast_has(forecast, "-a --all"), &paths);
}

static void foresee_clean(struct forecast *forecast)
{
	const char *here = ".";
	const string_list *paths =
		forecast->operands.count ? &forecast->operands : &(string_list){&here, 1, 1};

	if (forecast_has(forecast, "-n --dry-run"))
		return;
	if (forecast_has(forecast, "-X"))
		forecast_add(forecast,
		             "ls-files -z --full-name --others --ignored --exclude-standard --",
		             paths);
	else
		forecast_add_untracked(forecast, forecast_has(forecast, "-x"), paths);
}

static void foresee_remove(struct forecast *forecast)
{
	if (!forecast->operands.count || forecast_has(forecast, "-n --dry-run"))
		return;
	forecast_add(forecast, "ls-files -z --full-name --", &forecast->operands);
	note_unstaged(forecast, &forecast->operands);
}

static void foresee_move(struct forecast *forecast)
{
	struct arena *arena = forecast->arena;
	const char *folder = forecast->query.folder;
	const size_t count = forecast->operands.count;

	for (size_t i = 0; i + 1 < count && !forecast_has(forecast, "-n --dry-run"); i++) {
		const char *from = path_clean(arena, folder, forecast->operands.items[i]);
		const char *to = path_clean(arena, folder, forecast->operands.items[count - 1]);
		if (access(path_join(arena, to, "."), F_OK) == 0)
			to = path_join(arena, to, path_last_name(from));
		const string_list moved =
			forecast_list(forecast, "ls-files -z --full-name --cached --others --",
		                      &(string_list){&from, 1, 1});
		VECTOR_EACH(path, moved) {
			VECTOR_PUSH(arena, *forecast->paths, *path);
			if (path_is_within(*path, from))
				VECTOR_PUSH(arena, *forecast->paths,
				            arena_printf(arena, "%s%s", to, *path + strlen(from)));
		}
	}
}

static void foresee_patch(struct forecast *forecast)
{
	const struct evaluation *eval = forecast->query.eval;

	if (forecast_has(forecast, "--abort --skip"))
		forecast_add_undo(forecast);
	if (forecast_has(forecast, "--abort"))
		forecast_add_move(forecast, forecast_resolve(forecast, "ORIG_HEAD"));
	if (forecast_has(forecast, "--cached --check"))
		return;
	forecast_add_patched(forecast, eval->request->command);
	/* The patch is an operand, or comes through a redirection or a pipe. */
	VECTOR_EACH(effect, eval->proof->effects) {
		struct buffer patch = {.arena = forecast->arena};
		if (effect->kind == EFFECT_READ && effect->path && !effect->recursive &&
		    effect->access.outcome <= ACCESS_OUTSIDE &&
		    file_read(effect->path, OUTPUT_LIMIT, &patch) == 0)
			forecast_add_patched(forecast, buffer_text(&patch));
	}
}

/* Any commit that is still a candidate may come next. */
static void foresee_bisect(struct forecast *forecast)
{
	const char *action = forecast_operand(forecast, 0, "");
	string_list bounds = {0};

	if (text_equal(action, "reset")) {
		forecast_add_move(
			forecast,
			forecast->operands.count > 1
				? forecast_resolve(forecast, forecast_operand(forecast, 1, NULL))
				: forecast_resolve_state(forecast, "BISECT_START"));
		return;
	}
	const bool starts = text_equal(action, "start");
	const bool is_bad = starts || text_equal(action, "bad") || text_equal(action, "new");
	const bool is_good = text_equal(action, "good") || text_equal(action, "old");
	const char *named = is_bad ? forecast_operand(forecast, 1, starts ? NULL : "HEAD") : NULL;
	const char *bad = forecast_resolve(forecast, named ? named : "refs/bisect/bad");
	VECTOR_PUSH(forecast->arena, bounds, "--not");
	VECTOR_PUSH(forecast->arena, bounds, "--glob=refs/bisect/good-*");
	for (size_t i = starts ? 2 : 1; (starts || is_good) && i < forecast->before_separator; i++)
		if (forecast_resolve(forecast, forecast->operands.items[i]))
			VECTOR_PUSH(forecast->arena, bounds, forecast->operands.items[i]);
	if (is_good && forecast->operands.count == 1)
		VECTOR_PUSH(forecast->arena, bounds, "HEAD");
	if (bounds.count > 2 || forecast_first_line(forecast, "for-each-ref", "refs/bisect/good-*"))
		forecast_add(forecast, arena_printf(forecast->arena, LOG " %s", bad ? bad : "HEAD"),
		             &bounds);
}

static void add_whole_worktree(struct forecast *forecast, const char *top)
{
	const struct git_layout layout =
		git_layout_at(forecast->arena, roots_resolve(forecast->arena, top));

	if (!layout.top || !text_equal(layout.common, forecast->layout.common))
		return;
	forecast->layout = layout;
	forecast->query.folder = layout.top;
	forecast_add(forecast, "ls-files -z --cached --others --directory", NULL);
}

static void foresee_worktree(struct forecast *forecast)
{
	struct arena *arena = forecast->arena;
	const char *top =
		path_clean(arena, forecast->query.folder, forecast_operand(forecast, 1, "."));
	const char *name = forecast_operand(forecast, 2, NULL);
	const char *hash =
		name || !forecast_has(forecast, "-b -B -d --detach")
			? forecast_resolve_branch(forecast, name ? name : path_last_name(top))
			: NULL;

	if (text_equal(forecast_operand(forecast, 0, ""), "remove")) {
		add_whole_worktree(forecast, top);
		return;
	}
	/* Elsewhere, the new folder is granted whole. */
	if (forecast_has(forecast, "--no-checkout --orphan") ||
	    !path_is_within(top, forecast->query.eval->checker->roots.workspace))
		return;
	forecast->layout.top = top;
	forecast_add_tree(forecast, hash ? hash : "HEAD");
}

#define MERGING "-X --strategy-option --strategy --cleanup "

static const struct forecast_subcommand subcommands[] = {
	{"switch", "-c -C --create --force-create --orphan --conflict", foresee_switch},
	{"checkout", "-b -B --orphan --conflict", foresee_checkout},
	{"restore", "-s --source", foresee_restore},
	{"reset", "", foresee_reset},
	{"read-tree", "", foresee_read_tree},
	{"merge", MERGING "-s -m --message -F --file", foresee_merge},
	{"rebase", MERGING "-s --onto --empty -x --exec", foresee_rebase},
	{"pull", MERGING "-s --depth --deepen --shallow-since --shallow-exclude --refmap -j --jobs",
         foresee_pull},
	{"cherry-pick revert", MERGING "-m --mainline", foresee_pick},
	{"stash", "-m --message", foresee_stash},
	{"clean", "-e --exclude", foresee_clean},
	{"rm", "", foresee_remove},
	{"mv", "", foresee_move},
	{"apply am", "-p -C --whitespace --include --exclude", foresee_patch},
	{"bisect", "", foresee_bisect},
	{"worktree", "-b -B --reason", foresee_worktree},
};

const struct forecast_subcommand *forecast_find_subcommand(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(subcommands); i++)
		if (words_contain(subcommands[i].names, name))
			return &subcommands[i];
	return NULL;
}
