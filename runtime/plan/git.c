/* Repositories: where their folders really are, and what `git: commits` opens of them. */
#include "runtime/plan/plan.h"

#include "base/file.h"
#include "grammar/git_obeyed.h"
#include "policy/rules/git_layout.h"

#include <dirent.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

extern char **environ;

enum { SETTINGS_LIMIT = 1 << 20, SUBMODULE_LIMIT = 1000 };

/* What makes git start a program or read settings elsewhere (gitrepository-layout). */
static const char *const obeyed[] = {
	"config",  "config.worktree", "commondir", "gitdir",          "hooks",
	"modules", "remotes",         "branches",  "info/attributes", "objects/info/alternates",
};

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

/* The values of a key in a file of git's settings, in any section. Escapes aren't read. */
static string_list settings_named(struct plan *plan, const char *file, const char *key)
{
	struct buffer text = {.arena = plan->arena};
	string_list values = {0};

	file_read(file, SETTINGS_LIMIT, &text);
	for (const char *at = buffer_text(&text); *(at += strspn(at, " \t\r\n]"));
	     at += strcspn(at, "\n]")) {
		if (strncasecmp(at, key, strlen(key)) != 0)
			continue;
		const char *value = at + strlen(key) + strspn(at + strlen(key), " \t");
		if (*value != '=')
			continue;
		value += 1 + strspn(value + 1, " \t");
		const bool quoted = *value == '"';
		size_t length = strcspn(value += quoted, quoted ? "\"\n" : "#;\r\n");
		while (!quoted && length && strchr(" \t", value[length - 1]))
			length--;
		if (length)
			VECTOR_PUSH(plan->arena, values, arena_strndup(plan->arena, value, length));
	}
	return values;
}

/* A submodule's folder names its work tree, and one from --separate-git-dir names none. */
static bool has_no_other_use(struct plan *plan, const char *git, const char *work_tree)
{
	const char *file = path_join(plan->arena, git, "config");
	const string_list bare = settings_named(plan, file, "bare");
	const string_list trees = settings_named(plan, file, "worktree");

	if (!trees.count)
		return bare.count == 1 && text_equal(bare.items[0], "false");
	const struct trail tree = plan_follow(plan, git, trees.items[trees.count - 1]);
	return tree.path && text_equal(tree.path, work_tree);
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
	       (!text_equal(path_last_name(git), ".git") && !holds(plan, git, "commondir") &&
	        has_no_other_use(plan, git, work_tree));
}

static void protect_entry(struct plan *plan, const char *folder, const char *name)
{
	plan_protect(plan, folder, name);
}

/* A granted .git also holds the folders of its worktrees and submodules. */
static bool is_in_granted_git(const struct plan *plan, const char *path)
{
	VECTOR_EACH(grant, plan->rules.grants)
		if (grant->kind == GRANT_WRITE && text_ends_with(grant->value, "/.git") &&
		    path_is_within(path, grant->value))
			return true;
	return false;
}

/*
 * git follows the link, and replaces the copy. What to make of that is the caller's business. The
 * copy lies among the tickets, where no other command can put its own settings into it.
 */
static void show_config_copy(struct plan *plan, const char *git)
{
	if (!plan->git_config_copy)
		return;
	const struct trail config = plan_follow(plan, git, "config");
	const struct trail folder =
		plan_follow(plan, "/",
	                    git_config_copy_folder(plan->arena, plan->roots->state,
	                                           plan->git_config_copy, git));
	if (config.kind != PLACE_FILE || config.links.count || folder.kind != PLACE_FOLDER ||
	    !holds(plan, folder.path, "config"))
		return;
	plan_grant(plan, &(struct trail){folder.path, .kind = PLACE_FOLDER}, VIEW_WRITABLE);
	plan_mark(plan, (struct step){config.path, PLACE_FILE, VIEW_READ_ONLY,
	                              .link_to = path_join(plan->arena, folder.path, "config")});
}

static void open_for_commits(struct plan *plan, const struct trail *git)
{
	const struct access access = access_to_write(&plan->rules, plan->roots, git->path);

	/* A rule without an origin is the plan's own, for a repository that holds this one. */
	if ((access.outcome == ACCESS_DENIED && access.rule->origin.file) ||
	    access.outcome == ACCESS_SECRET)
		return;
	if (!plan->read_only &&
	    !text_is_one_of(git->path, plan->open_git_folders.items, plan->open_git_folders.count))
		VECTOR_PUSH(plan->arena, plan->open_git_folders, git->path);
	if (is_in_granted_git(plan, git->path))
		return;
	plan_grant(plan, git, VIEW_WRITABLE);
	for (size_t i = 0; i < COUNT_OF(obeyed); i++)
		plan_protect(plan, git->path, obeyed[i]);
	/* git obeys these two as well, but one outside may make them at any time. */
	if (holds(plan, git->path, "worktrees"))
		plan_protect(plan, git->path, "worktrees");
	if (!plan->git_rebase && holds(plan, git->path, "rebase-merge"))
		plan_protect(plan, git->path, "rebase-merge");
	show_config_copy(plan, git->path);
}

/* Makes a place read-only though its name is an ordinary one, unless that would be the project. */
static void freeze(struct plan *plan, const struct trail *trail, const char *work_tree)
{
	if (!trail->path || path_is_within(work_tree, trail->path))
		return;
	if (!text_equal(path_last_name(trail->path), ".git"))
		plan_add_rule(plan, &plan->rules.deny_write, trail->path);
	plan_guard(plan, trail);
}

/* Hooks are often links to scripts in the project. */
static void protect_linked_hooks(struct plan *plan, const struct trail *hooks)
{
	if (hooks->kind == PLACE_FOLDER)
		plan_list(plan, hooks->path, DT_LNK, protect_entry);
}

/* Where the folder of hooks is the project or holds it, only the hooks' own names are frozen. */
static void freeze_hooks(struct plan *plan, const char *path, const char *work_tree)
{
	const struct trail hooks = plan_follow(plan, work_tree, path);

	if (!hooks.path || hooks.kind == PLACE_DEVICE)
		return;
	if (!path_is_within(work_tree, hooks.path)) {
		freeze(plan, &hooks, work_tree);
		protect_linked_hooks(plan, &hooks);
		return;
	}
	for (size_t i = 0; git_obeyed_hook_names[i]; i++) {
		const struct trail hook = plan_follow(plan, hooks.path, git_obeyed_hook_names[i]);
		freeze(plan, &hook, work_tree);
	}
}

/* Most of these files are read-only already, and need no rule of their own. */
static void freeze_obeyed(struct plan *plan, const struct git_obeyed *obeyed_here,
                          const char *work_tree)
{
	VECTOR_EACH(path, obeyed_here->files) {
		const struct trail file = plan_follow(plan, "/", *path);
		if (!file.path || file.kind == PLACE_DEVICE)
			continue;
		const enum access_outcome outcome =
			access_to_write(&plan->rules, plan->roots, file.path).outcome;
		/* `git: commits` opens the rest of .git, where an included file may lie. */
		if (file.links.count || outcome == ACCESS_GRANTED || plan->rules.git_commits)
			freeze(plan, &file, work_tree);
	}
	VECTOR_EACH(path, obeyed_here->hooks)
		freeze_hooks(plan, *path, work_tree);
}

/* What core.hooksPath and include.path name in the user's and the system's settings. */
static void freeze_users_settings(struct plan *plan, const char *work_tree)
{
	struct git_obeyed user = {.arena = plan->arena, .home = plan->roots->home};

	git_obeyed_add_user(&user, plan->roots->config, (const char *const *)environ);
	freeze_obeyed(plan, &user, work_tree);
}

static void freeze_own_settings(struct plan *plan, const char *git, const char *work_tree)
{
	struct git_obeyed own = {.arena = plan->arena, .home = plan->roots->home};

	git_obeyed_add_file(&own, path_join(plan->arena, git, "config"));
	if (holds(plan, git, "config.worktree"))
		git_obeyed_add_file(&own, path_join(plan->arena, git, "config.worktree"));
	freeze_obeyed(plan, &own, work_tree);
}

static void mark_git_folder(struct plan *plan, const struct trail *git, const char *work_tree,
                            bool own)
{
	if (git->kind == PLACE_FOLDER && own) {
		if (access_to_read(&plan->rules, plan->roots, git->path).outcome == ACCESS_OUTSIDE)
			plan_add_rule(plan, &plan->rules.allow_read, git->path);
		plan_grant(plan, git, VIEW_JUDGED);
	}
	if (plan->read_only || !git->path || path_is_within(work_tree, git->path) ||
	    is_in_granted_git(plan, git->path))
		return;
	freeze(plan, git, work_tree);
	if (git->kind != PLACE_FOLDER)
		return;
	const struct trail hooks = plan_protect(plan, git->path, "hooks");
	protect_linked_hooks(plan, &hooks);
	plan_protect(plan, git->path, "config");
	freeze_own_settings(plan, git->path, work_tree);
}

/* `git status` obeys the .git in each submodule's folder, even one that was never checked out. */
static void mark_submodules(struct plan *plan, const char *folder)
{
	const struct trail list = plan_follow(plan, folder, ".gitmodules");

	if (list.kind != PLACE_FILE)
		return;
	freeze(plan, &list, folder);
	const string_list paths = settings_named(plan, list.path, "path");
	VECTOR_EACH(path, paths) {
		if (plan->submodules++ >= SUBMODULE_LIMIT) {
			plan->walk_stopped_early = true;
			return;
		}
		const struct trail tree = plan_follow(plan, folder, *path);
		if (tree.path && !path_is_within(folder, tree.path) &&
		    path_is_within(tree.path, folder))
			plan_mark_repository(plan, tree.path);
	}
}

/* A worktree, submodule or clone inside the workspace, whose folder is no stranger's either. */
static bool is_inner(const struct plan *plan, const char *git, const char *work_tree)
{
	return path_is_within(work_tree, plan->roots->workspace) &&
	       (path_is_within(git, plan->roots->workspace) || path_is_within(git, plan->own_git));
}

void plan_mark_repository(struct plan *plan, const char *folder)
{
	if (text_is_one_of(folder, plan->repositories.items, plan->repositories.count))
		return;
	VECTOR_PUSH(plan->arena, plan->repositories, folder);

	const struct trail git = find_git_folder(plan, folder);
	/* git replaces its settings by renaming, and a granted folder may have to move. */
	if (git.path &&
	    grant_is_covered(&plan->rules.grants, (struct grant){GRANT_WRITE, git.path})) {
		if (git.kind == PLACE_FOLDER && plan->roots->workspace &&
		    text_equal(folder, plan->roots->workspace))
			freeze_users_settings(plan, folder);
		return;
	}
	const bool is_workspace =
		plan->roots->workspace && text_equal(folder, plan->roots->workspace);
	const bool belongs = git.kind == PLACE_FOLDER && belongs_to(plan, git.path, folder);
	const bool own = is_workspace && belongs;
	const struct trail common = git.kind == PLACE_FOLDER
	                                    ? follow_pointer(plan, git.path, "commondir", "")
	                                    : nowhere;
	/* git keeps a linked worktree's folder inside the common one. */
	const bool own_common = own && common.kind == PLACE_FOLDER &&
	                        path_is_within(git.path, common.path) &&
	                        holds(plan, common.path, "objects");

	if (belongs && plan->rules.git_commits && !plan->read_only &&
	    !plan->rules.workspace_read_only && (own || is_inner(plan, git.path, folder))) {
		open_for_commits(plan, &git);
		if (own_common ||
		    (!own && common.kind == PLACE_FOLDER && path_is_within(git.path, common.path) &&
		     is_inner(plan, common.path, folder) && holds(plan, common.path, "HEAD")))
			open_for_commits(plan, &common);
		if (own)
			plan->own_git = own_common ? common.path : git.path;
	}
	mark_git_folder(plan, &git, folder, own);
	mark_git_folder(plan, &common, folder, own_common);
	plan_protect(plan, folder, ".git");
	if (!plan->read_only)
		freeze_users_settings(plan, folder);
	if (!plan->read_only && git.kind == PLACE_FOLDER)
		mark_submodules(plan, folder);
}
