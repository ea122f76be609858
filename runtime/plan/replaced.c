/*
 * git changes a file by removing it and making a new one, which takes a writable folder. So under
 * `git: commits`, a grant for a file in a protected folder opens the folders on the way to it, and
 * closes every other name in them.
 */
#include "runtime/plan/plan.h"

#include <dirent.h>

enum { FOLDER_LIMIT = 100000 };

static bool leads_to_grant(const struct plan *plan, const char *path)
{
	VECTOR_EACH(file, plan->replaced)
		if (path_is_within(*file, path))
			return true;
	return false;
}

/* The outermost closed folder above a granted file of the workspace; or NULL. */
static const char *closed_folder_above(struct plan *plan, const char *file)
{
	const char *outermost = NULL;

	if (!path_is_within(file, plan->roots->workspace) || strstr(file, "/.git/") ||
	    plan_follow(plan, "/", file).kind == PLACE_FOLDER)
		return NULL;
	for (const char *at = path_parent(plan->arena, file);; at = path_parent(plan->arena, at)) {
		if (!path_is_within(at, plan->roots->workspace))
			return NULL;
		if (access_to_write(&plan->rules, plan->roots, at).outcome == ACCESS_GRANTED)
			return outermost;
		if (access_to_read(&plan->rules, plan->roots, at).outcome != ACCESS_GRANTED)
			return NULL;
		outermost = at;
	}
}

static void open_folder(struct plan *plan, const char *folder)
{
	const struct listing listing = plan_read_folder(plan, folder, FOLDER_LIMIT);

	VECTOR_PUSH(plan->arena, plan->rules.grants, (struct grant){GRANT_WRITE, folder});
	if (listing.error && plan_follow(plan, "/", folder).kind == PLACE_FOLDER)
		plan_mark(plan, (struct step){.path = folder, .view = VIEW_READ_ONLY});
	VECTOR_EACH(name, listing.names) {
		const char *path = path_join(plan->arena, folder, name->text);
		if (!leads_to_grant(plan, path)) {
			plan_add_rule(plan, &plan->rules.deny_write, path);
			plan_protect(plan, folder, name->text);
		} else if (name->type == DT_DIR) {
			open_folder(plan, path);
		}
	}
}

static void release_absent_names(struct plan *plan)
{
	size_t kept = 0;

	VECTOR_EACH(path, plan->absent)
		if (!leads_to_grant(plan, *path))
			plan->absent.items[kept++] = *path;
	plan->absent.count = kept;
}

/* Nobody knows what a clone will hold, and its granted .git can do more than any file in it. */
static void find_new_repositories(struct plan *plan)
{
	VECTOR_EACH(grant, plan->rules.grants) {
		const char *folder = path_parent(plan->arena, grant->value);
		if (grant->kind == GRANT_WRITE && text_ends_with(grant->value, "/.git") &&
		    plan_follow(plan, "/", folder).kind == PLACE_ABSENT)
			VECTOR_PUSH(plan->arena, plan->new_repositories, folder);
	}
}

void plan_open_replaced_files(struct plan *plan)
{
	find_new_repositories(plan);
	if (!plan->rules.git_commits)
		return;
	VECTOR_EACH(grant, plan->rules.grants) {
		const char *folder =
			grant->kind == GRANT_WRITE ? closed_folder_above(plan, grant->value) : NULL;
		if (!folder)
			continue;
		VECTOR_PUSH(plan->arena, plan->replaced, grant->value);
		if (!text_is_one_of(folder, plan->opened_folders.items, plan->opened_folders.count))
			VECTOR_PUSH(plan->arena, plan->opened_folders, folder);
	}
	release_absent_names(plan);
	VECTOR_EACH(folder, plan->opened_folders)
		open_folder(plan, *folder);
}

bool plan_keeps_beside_replaced(const struct plan *plan, const char *path, bool is_link)
{
	bool inside = false;

	VECTOR_EACH(file, plan->replaced)
		if (path_is_within(path, *file))
			return false;
	if (leads_to_grant(plan, path))
		return is_link;
	VECTOR_EACH(folder, plan->opened_folders)
		inside |= path_is_within(path, *folder);
	return inside;
}
