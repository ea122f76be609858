/* Repositories: where their folders really are, and what `git: commits` opens of them. */
#include "runtime/plan.h"

#include "base/file.h"
#include "base/git_index.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

/* What makes git start a program or read settings elsewhere (gitrepository-layout). */
static const char *const obeyed[] = {
	"config",  "config.worktree", "commondir", "gitdir",          "hooks",
	"modules", "remotes",         "branches",  "info/attributes", "objects/info/alternates",
};

/* The same, but a git outside may make these at any time, so they are not moved aside. */
static const char *const obeyed_if_present[] = {"worktrees", "rebase-merge"};

static const struct trail nowhere = {.kind = PLACE_ABSENT};

/* Follows a file that holds a path after `prefix`. */
static struct trail follow_pointer(struct plan *plan, const char *folder, const char *name,
                                   const char *prefix)
{
	struct buffer text = {.arena = plan->arena};

	if (file_read(path_join(plan->arena, folder, name), PATH_MAX, &text) != 0)
		return nowhere;
	while (text.length && strchr("\r\n", text.bytes[text.length - 1]))
		text.length--;
	const char *line = buffer_text(&text);
	if (!text_starts_with(line, prefix) || !line[strlen(prefix)])
		return nowhere;
	return plan_follow(plan, folder, line + strlen(prefix));
}

static struct trail find_git_folder(struct plan *plan, const char *work_tree)
{
	const struct trail trail = plan_follow(plan, work_tree, ".git");

	return trail.kind == PLACE_FILE ? follow_pointer(plan, work_tree, ".git", "gitdir: ")
	                                : trail;
}

static bool holds(struct plan *plan, const char *folder, const char *name)
{
	return access(path_join(plan->arena, folder, name), F_OK) == 0;
}

/* A pointer is only text in the project: it must not open up whichever repository it names. */
static bool belongs_to(struct plan *plan, const char *git, const char *work_tree)
{
	const struct trail back = follow_pointer(plan, git, "gitdir", "");

	if (!holds(plan, git, "HEAD"))
		return false;
	if (back.path)
		return text_equal(path_parent(plan->arena, back.path), work_tree);
	return path_is_within(git, work_tree) ||
	       (!text_equal(path_last_name(git), ".git") && !holds(plan, git, "commondir"));
}

static void protect_entry(struct plan *plan, const char *folder, const char *name)
{
	plan_protect(plan, folder, name);
}

static void open_for_commits(struct plan *plan, const struct trail *git)
{
	const struct access access = access_to_write(&plan->rules, plan->roots, git->path);

	if (access.outcome == ACCESS_DENIED || access.outcome == ACCESS_SECRET)
		return;
	plan_grant(plan, git, VIEW_WRITABLE);
	for (size_t i = 0; i < COUNT_OF(obeyed); i++)
		plan_protect(plan, git->path, obeyed[i]);
	for (size_t i = 0; i < COUNT_OF(obeyed_if_present); i++)
		if (holds(plan, git->path, obeyed_if_present[i]))
			plan_protect(plan, git->path, obeyed_if_present[i]);
}

static void mark_git_folder(struct plan *plan, const struct trail *git, const char *work_tree,
                            bool own)
{
	if (git->kind == PLACE_FOLDER && own) {
		if (access_to_read(&plan->rules, plan->roots, git->path).outcome == ACCESS_OUTSIDE)
			plan_add_rule(plan, &plan->rules.allow_read, git->path);
		plan_grant(plan, git, VIEW_JUDGED);
	}
	if (plan->read_only || !git->path || path_is_within(work_tree, git->path))
		return;
	if (!text_equal(path_last_name(git->path), ".git"))
		plan_add_rule(plan, &plan->rules.deny_write, git->path);
	plan_guard(plan, git);
	if (git->kind != PLACE_FOLDER)
		return;
	/* Hooks are often links to scripts in the project. */
	const struct trail hooks = plan_protect(plan, git->path, "hooks");
	if (hooks.kind == PLACE_FOLDER)
		plan_list(plan, hooks.path, DT_LNK, protect_entry);
	plan_protect(plan, git->path, "config");
}

void plan_mark_repository(struct plan *plan, const char *folder)
{
	const struct trail git = find_git_folder(plan, folder);
	const bool is_workspace =
		plan->roots->workspace && text_equal(folder, plan->roots->workspace);
	const bool own =
		is_workspace && git.kind == PLACE_FOLDER && belongs_to(plan, git.path, folder);
	const struct trail common = git.kind == PLACE_FOLDER
	                                    ? follow_pointer(plan, git.path, "commondir", "")
	                                    : nowhere;
	/* git keeps a linked worktree's folder inside the common one. */
	const bool own_common = own && common.kind == PLACE_FOLDER &&
	                        path_is_within(git.path, common.path) &&
	                        holds(plan, common.path, "objects");

	if (own && plan->rules.git_commits && !plan->read_only &&
	    !plan->rules.workspace_read_only) {
		open_for_commits(plan, &git);
		if (own_common)
			open_for_commits(plan, &common);
	}
	mark_git_folder(plan, &git, folder, own);
	mark_git_folder(plan, &common, folder, own_common);
	plan_protect(plan, folder, ".git");
}

bool plan_is_tracked(struct plan *plan, const char *path)
{
	struct arena *arena = plan->arena;

	if (!path_is_within(path, plan->roots->workspace))
		return false;
	for (const char *top = path_parent(arena, path); top[1]; top = path_parent(arena, top)) {
		const struct trail git = find_git_folder(plan, top);
		if (git.kind != PLACE_FOLDER)
			continue;
		if (!plan->index_top || !text_equal(plan->index_top, top)) {
			plan->index_top = top;
			plan->index = git_index_open(arena, path_join(arena, git.path, "index"));
		}
		return plan->index && git_index_tracks(plan->index, path + strlen(top) + 1);
	}
	return false;
}
