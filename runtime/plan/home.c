/*
 * A guarded HOME is an empty folder through which the open entries are let, so that a dot-name
 * which is made later is absent too. Settings with a credential get a copy in their place.
 */
#include "runtime/plan/home.h"

#include "base/file.h"
#include "policy/rules/home.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* For a copy that can't stand in the original's place. */
#define SPARE_COPIES "/dev/settings"
#define NPM_SETTINGS "project.npmrc"

enum { LISTED_DEPTH = 3 }; /* down to ~/.local/share/NAME */

static const char reopening_key[] = "sandbox.filesystem.allowRead";

static const struct home_view *view_of(const struct plan *plan)
{
	return plan->rules.home_guard ? plan->rules.home_guard->view : NULL;
}

static enum access_outcome reading(const struct plan *plan, const char *path)
{
	return access_to_read(&plan->rules, plan->roots, path).outcome;
}

static bool is_guarded(const struct plan *plan)
{
	const struct path_roots *roots = plan->roots;

	return plan->rules.home == HOME_GUARDED && roots->home[1] &&
	       !access_is_named(&plan->rules, roots, roots->home) &&
	       (plan->rules.shared_temp || !text_equal(roots->home, roots->temp));
}

static void mark_entry(struct plan *plan, const struct listed_name *name)
{
	const char *path = path_join(plan->arena, plan->roots->home, name->text);
	const enum place_kind kind = name->type == DT_DIR   ? PLACE_FOLDER
	                             : name->type == DT_LNK ? PLACE_LINK
	                                                    : PLACE_FILE;

	if (name->type == DT_SOCK)
		return;
	if (!home_closes_by_name(plan->roots, path)) {
		if (kind != PLACE_LINK || reading(plan, path) != ACCESS_DENIED)
			plan_mark(plan, (struct step){path, kind, .grant = true});
		return;
	}
	/* Tools that keep keys expect their folder. */
	const struct access access = kind == PLACE_FOLDER
	                                     ? access_to_read(&plan->rules, plan->roots, path)
	                                     : (struct access){0};
	if (access.outcome == ACCESS_SECRET && access.builtin->anchor != ANCHOR_ANYWHERE)
		plan_mark(plan, (struct step){path, kind, VIEW_EMPTY, .setting = reopening_key,
		                              .stand_in = ""});
}

/* Elsewhere a mark would open nothing, and would pin a name that the command may remove. */
static bool needs_letting_through(const struct plan *plan, const char *path)
{
	bool covered = home_closes_by_name(plan->roots, path);

	VECTOR_EACH(closed, view_of(plan)->closed)
		covered |= path_is_within(path, *closed);
	return covered && !path_is_within(path, plan->roots->workspace);
}

static void mark_link(struct plan *plan, const char *path)
{
	if (needs_letting_through(plan, path) && reading(plan, path) != ACCESS_DENIED)
		plan_mark(plan, (struct step){path, PLACE_LINK, .grant = true});
}

static bool holds_grant(const struct plan *plan, const char *folder)
{
	VECTOR_EACH(grant, plan->rules.grants)
		if (path_is_within(grant->value, folder))
			return true;
	return false;
}

static void mark_view(struct plan *plan, const struct home_view *view)
{
	VECTOR_EACH(path, view->opened) {
		if (!needs_letting_through(plan, *path))
			continue;
		const struct trail trail = plan_follow(plan, "/", *path);
		if (!trail.links.count)
			plan_grant(plan, &trail, VIEW_JUDGED);
	}
	VECTOR_EACH(path, view->links)
		mark_link(plan, *path);
	VECTOR_EACH(path, view->closed) {
		const struct trail trail = plan_follow(plan, "/", *path);
		plan_guard(plan, &trail);
	}
	/* A command names the link, and a yes or the workspace opens its target. */
	VECTOR_EACH(link, view->closed_links)
		if (reading(plan, link->target) == ACCESS_GRANTED ||
		    holds_grant(plan, link->target))
			mark_link(plan, link->name);
}

bool plan_is_in_emptied_folder(const struct plan *plan, const char *path)
{
	const char *folder = path_parent(plan->arena, path);

	return reading(plan, folder) == ACCESS_OUTSIDE ||
	       (text_equal(folder, plan->roots->home) && is_guarded(plan));
}

/* Where a command was let in to copy or move files, it must get the original or fail. */
static bool could_pass_for_original(const struct plan *plan, const char *path)
{
	const char *folder = path_parent(plan->arena, path);

	VECTOR_EACH(grant, plan->rules.grants)
		if (path_is_within(folder, grant->value) && !plan->read_only)
			return true;
	return !plan->read_only &&
	       access_to_write(&plan->rules, plan->roots, folder).outcome == ACCESS_GRANTED;
}

/* A link's target is masked, and its copy replaces the link, unless the link has to stay. */
static const char *place_of_copy(const struct plan *plan, const struct home_copy *copy)
{
	const char *path = plan_is_in_emptied_folder(plan, copy->name) ? copy->name : copy->path;

	return could_pass_for_original(plan, path) ? NULL : path;
}

static const char *spare_name(const struct plan *plan, const struct home_copy *copy)
{
	return arena_printf(plan->arena, SPARE_COPIES "/%td-%s", copy - view_of(plan)->copies.items,
	                    path_last_name(copy->name));
}

static void mark_copy(struct plan *plan, const struct home_copy *copy)
{
	const char *path = place_of_copy(plan, copy);

	plan_mark(plan, (struct step){copy->path, PLACE_FILE, .view = VIEW_JUDGED});
	plan_mark(plan,
	          (struct step){path ? path : spare_name(plan, copy), PLACE_FILE, VIEW_EMPTY,
	                        .setting = path ? reopening_key : NULL, .stand_in = copy->text});
}

void plan_mark_home(struct plan *plan)
{
	struct home_guard *guard = ARENA_NEW(plan->arena, struct home_guard);

	*guard = (struct home_guard){plan->arena,
	                             home_survey(plan->arena, &plan->rules, plan->roots)};
	plan->rules.home_guard = guard;
	if (is_guarded(plan)) {
		const struct listing listing = plan_read_folder(plan, plan->roots->home, SIZE_MAX);
		plan_mark(plan, (struct step){.path = plan->roots->home, .view = VIEW_EMPTY});
		VECTOR_EACH(name, listing.names)
			mark_entry(plan, name);
	}
	if (plan->rules.home == HOME_GUARDED)
		mark_view(plan, guard->view);
	VECTOR_EACH(copy, guard->view->copies)
		mark_copy(plan, copy);
}

static void add_closed_names(const struct plan *plan, const char *path, int depth,
                             string_list *closed)
{
	bool has_inner = false;

	VECTOR_EACH(step, plan->steps) {
		if (text_equal(step->path, path))
			return;
		has_inner |= path_is_within(step->path, path);
	}
	DIR *folder = has_inner && depth < LISTED_DEPTH ? opendir(path) : NULL;
	if (!has_inner)
		VECTOR_PUSH(plan->arena, *closed, path);
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (!path_name_is_dots(entry->d_name))
			add_closed_names(plan, path_join(plan->arena, path, entry->d_name),
			                 depth + 1, closed);
	closedir(folder);
}

string_list plan_closed_names(const struct plan *plan)
{
	string_list closed = {0};

	if (view_of(plan) && is_guarded(plan))
		VECTOR_EACH(path, view_of(plan)->entries)
			add_closed_names(plan, *path, 1, &closed);
	return closed;
}

bool plan_home_masks(const struct plan *plan, const char *path)
{
	const struct home_view *view = view_of(plan);

	if (!view)
		return false;
	/* Tools look into XDG folders as they start, so those look empty. */
	return home_copy_at(view, path) ||
	       (text_is_one_of(path, view->closed.items, view->closed.count) &&
	        !text_is_one_of(path, view->shared.items, view->shared.count));
}

/* The commands of a chat share their temp folder, so each needs a name of its own. */
static const char *write_new_file(const struct plan *plan, const char *temp, const char *name,
                                  const char *text)
{
	char *path = arena_printf(plan->arena, "%s/XXXXXX-%s", temp, name);
	const int file = mkostemps(path, (int)strlen(name) + 1, O_CLOEXEC);

	if (file < 0)
		return NULL;
	const int error = file_write_all(file, text, strlen(text));
	close(file);
	return error ? NULL : path;
}

void plan_show_npm_settings(struct plan *plan, const char *text)
{
	plan_mark(plan, (struct step){SPARE_COPIES "/" NPM_SETTINGS, PLACE_FILE, VIEW_EMPTY,
	                              .stand_in = text});
}

static void point_at(const struct plan *plan, const char *names, const char *path,
                     string_list *variables)
{
	for (const char *at = names; path && *at; at += strspn(at, " ")) {
		const int length = (int)strcspn(at, " ");
		VECTOR_PUSH(plan->arena, *variables,
		            arena_printf(plan->arena, "%.*s=%s", length, at, path));
		at += length;
	}
}

void plan_point_at_copies(const struct plan *plan, const char *temp, bool has_mounts,
                          string_list *variables)
{
	if (!view_of(plan))
		return;
	VECTOR_EACH(copy, view_of(plan)->copies) {
		if (!*copy->variables || (has_mounts && place_of_copy(plan, copy)))
			continue;
		point_at(plan, copy->variables,
		         has_mounts ? spare_name(plan, copy)
		                    : write_new_file(plan, temp, path_last_name(copy->name),
		                                     copy->text),
		         variables);
	}
	VECTOR_EACH(step, plan->steps)
		if (text_equal(step->path, SPARE_COPIES "/" NPM_SETTINGS))
			point_at(plan, HOME_NPM_VARIABLES,
			         has_mounts
			                 ? step->path
			                 : write_new_file(plan, temp, NPM_SETTINGS, step->stand_in),
			         variables);
}
