#include "runtime/plan/masks.h"

#include "runtime/plan/home.h"

static struct access access_without_grants(const struct plan *plan, const char *path)
{
	struct filesystem_rules rules = plan->rules;

	rules.grants.count = 0;
	return access_to_read(&rules, plan->roots, path);
}

/* A secret's name is judged as if the search had found it, so a grant or git can still exempt it.
 */
static void mark_mask(struct plan *plan, const char *path)
{
	const struct trail folder = plan_follow(plan, "/", path_parent(plan->arena, path));
	const char *name = path_last_name(path);

	if (folder.kind != PLACE_FOLDER)
		return;
	const struct trail trail = plan_follow(plan, folder.path, name);
	if (trail.kind == PLACE_ABSENT)
		return;
	const enum access_outcome outcome =
		access_without_grants(plan, path_join(plan->arena, folder.path, name)).outcome;
	if (outcome == ACCESS_SECRET) {
		plan_hide(plan, folder.path, name);
		return;
	}
	if (outcome == ACCESS_GRANTED)
		plan_add_rule(plan, &plan->rules.deny_read, trail.path);
	plan_guard(plan, &trail);
}

void plan_mark_masks(struct plan *plan, const string_list *paths)
{
	VECTOR_EACH(path, *paths)
		mark_mask(plan, *path);
}

/*
 * A command that can write could copy an empty mask into a backup, a commit or a move, and report
 * success. Tools look into HOME's key folders and settings as they start, so those look empty.
 *
 * Otherwise a mask is empty only so that a search can pass over it. A caller that settles for a
 * partial search expects no secret to be opened, and `ls -l` or `test -s` must not call one empty.
 */
bool plan_mask_is_closed(const struct plan *plan, const struct step *step)
{
	if ((plan->read_only && !plan->partial_search) ||
	    (step->kind != PLACE_FILE && step->kind != PLACE_FOLDER))
		return false;
	const bool in_writable_place =
		step->outer == VIEW_WRITABLE || path_is_within(step->path, plan->roots->workspace);
	const struct access access = access_to_read(&plan->rules, plan->roots, step->path);
	const bool is_secret = access.outcome == ACCESS_SECRET;
	if ((step->kind == PLACE_FILE || access.outcome == ACCESS_OUTSIDE) &&
	    plan_home_masks(plan, step->path))
		return true;
	if (step->kind == PLACE_FOLDER)
		return in_writable_place && !is_secret && access.outcome != ACCESS_OUTSIDE;
	/* plan_hide() names a target's rule after the link, such as a .env that worktrees share. */
	const bool linked_from_workspace =
		access.outcome == ACCESS_DENIED && !access.rule->origin.file &&
		path_is_within(access.rule->written, plan->roots->workspace);
	return in_writable_place || linked_from_workspace ||
	       (is_secret && access.builtin->anchor == ANCHOR_ANYWHERE &&
	        !text_equal(path_parent(plan->arena, step->path), plan->roots->home));
}
