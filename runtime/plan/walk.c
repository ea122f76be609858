/*
 * One bounded breadth-first walk, for all patterns at once: nested repositories, .env files, the
 * policy's globs and the host's sockets. The bound counts work, not time, so that the same tree
 * always gets the same walls.
 */
#include "runtime/plan/plan.h"

#include "policy/rules/name_filter.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>

/* In units of one name read. A policy that has globs has asked for a search, and gets more. */
enum { FOLDER_COST = 12, BUDGET = 3000, BUDGET_WITH_GLOBS = 400000 };

enum reach {
	REACH_ALL,
	REACH_TOP,     /* the folder itself, and below it only where a glob may match */
	REACH_GLOBS,   /* the policy's globs alone */
	REACH_PACKAGES /* installed packages: the settings and .env files they ship are nobody's */
};

struct stop {
	const char *path;
	enum reach reach;
};

struct glob {
	struct path_pattern pattern;
	const char *last_name;
	bool grant;
};

struct walk {
	struct plan *plan;
	VECTOR(struct stop) queue, later;
	VECTOR(struct glob) globs;
	string_list starts;
	struct name_filter name_filter;
	size_t spent, budget;
};

void plan_hide_socket(struct plan *plan, const char *folder, const char *name)
{
	plan_mark(plan, (struct step){.path = path_join(plan->arena, folder, name),
	                              .kind = PLACE_SOCKET,
	                              .view = VIEW_EMPTY,
	                              .setting = "sandbox.network.allowUnixSockets"});
}

static void visit_guarded(struct plan *plan, const struct stop *stop, const char *name,
                          unsigned char type)
{
	const char *path = path_join(plan->arena, stop->path, name);
	const bool repository = path_name_matches(".git", name, CASE_FOLDED);

	/* A wall in there would keep `npm ci` from clearing the folder. */
	if (stop->reach == REACH_PACKAGES && !repository && !plan->read_only)
		return;
	if (type != DT_DIR &&
	    access_to_read(&plan->rules, plan->roots, path).outcome == ACCESS_SECRET)
		plan_hide(plan, stop->path, name);
	else if (plan->read_only)
		return;
	else if (repository)
		plan_mark_repository(plan, stop->path);
	else if (access_to_write(&plan->rules, plan->roots, path).outcome == ACCESS_PROTECTED)
		plan_protect(plan, stop->path, name);
}

static void visit_match(struct plan *plan, const struct glob *glob, const char *folder,
                        const char *name)
{
	if (path_pattern_depth(glob->pattern, plan->roots, path_join(plan->arena, folder, name),
	                       CASE_FOLDED) < 0)
		return;
	const struct trail trail = plan_follow(plan, folder, name);
	if (glob->grant) {
		if (!trail.links.count)
			plan_grant(plan, &trail, VIEW_JUDGED);
		return;
	}
	/* A link that matches a denial is denied as a name; its target answers for itself. */
	if (trail.kind != PLACE_ABSENT)
		plan_guard(plan, &trail);
}

static void queue_folder(struct walk *walk, const struct stop *parent, const char *name)
{
	struct plan *plan = walk->plan;
	struct stop stop = {path_join(plan->arena, parent->path, name), parent->reach};

	if (text_is_one_of(stop.path, walk->starts.items, walk->starts.count))
		return;
	if (stop.reach == REACH_TOP || stop.reach == REACH_GLOBS || text_equal(name, ".git")) {
		bool wanted = false;
		VECTOR_EACH(glob, walk->globs)
			wanted |= glob->pattern.anchor != ANCHOR_ANYWHERE &&
			          path_pattern_reaches_below(glob->pattern, plan->roots, stop.path,
			                                     CASE_FOLDED);
		stop.reach = REACH_GLOBS;
		if (wanted)
			VECTOR_PUSH(plan->arena, walk->later, stop);
	} else if (text_equal(name, "node_modules") || text_equal(name, "site-packages")) {
		stop.reach = REACH_PACKAGES;
		VECTOR_PUSH(plan->arena, walk->later, stop);
	} else {
		VECTOR_PUSH(plan->arena, walk->queue, stop);
	}
}

static void visit_name(struct walk *walk, const struct stop *stop, const char *name,
                       unsigned char type)
{
	if (stop->reach != REACH_GLOBS) {
		if (type == DT_SOCK)
			plan_hide_socket(walk->plan, stop->path, name);
		else if (name_filter_passes(&walk->name_filter, name))
			visit_guarded(walk->plan, stop, name, type);
	}
	VECTOR_EACH(glob, walk->globs)
		if (path_name_matches(glob->last_name, name, CASE_FOLDED))
			visit_match(walk->plan, glob, stop->path, name);
	if (type == DT_DIR)
		queue_folder(walk, stop, name);
}

/*
 * HOME and the temp folder get a glance, which is free: what others leave there must not change
 * how far the workspace is searched.
 */
static void visit_folder(struct walk *walk, struct stop stop)
{
	const bool glance = stop.reach == REACH_TOP && !walk->globs.count;
	const struct listing listing =
		plan_read_folder(walk->plan, stop.path, glance ? LISTING_LIMIT : walk->budget);

	if (listing.error == EACCES)
		plan_hide_closed_folder(walk->plan, stop.path);
	else if (listing.error && listing.error != ENOENT && listing.error != ENOTDIR)
		walk->plan->walk_stopped_early |= !glance;
	if (!glance)
		walk->spent += FOLDER_COST + listing.names.count;
	walk->plan->walked += listing.names.count;
	VECTOR_EACH(name, listing.names)
		visit_name(walk, &stop, name->text, name->type);
}

static void start_at(struct walk *walk, const char *path, enum reach reach)
{
	if (!path || text_is_one_of(path, walk->starts.items, walk->starts.count))
		return;
	VECTOR_PUSH(walk->plan->arena, walk->starts, path);
	VECTOR_PUSH(walk->plan->arena, walk->queue, (struct stop){path, reach});
}

/* Starts only where there is no link on the way: mark_rules() has repeated the rule for those. */
static void start_at_base(struct walk *walk, struct path_pattern pattern, enum reach reach)
{
	const char *base = path_pattern_base(walk->plan->arena, pattern, walk->plan->roots);

	if (!base)
		return;
	const struct trail trail = plan_follow(walk->plan, "/", base);
	if (trail.kind == PLACE_FOLDER && !trail.links.count)
		start_at(walk, base, reach);
}

static void add_globs(struct walk *walk, const path_rules *rules, bool grant)
{
	struct arena *arena = walk->plan->arena;

	VECTOR_EACH(rule, *rules) {
		struct path_pattern pattern = rule->pattern;
		/* A pattern covers what is below its matches already. */
		while (text_ends_with(pattern.text, "/**"))
			pattern.text = arena_strndup(arena, pattern.text, strlen(pattern.text) - 3);
		if (path_pattern_is_literal(pattern) || text_equal(pattern.text, "**")) {
			if (grant)
				start_at_base(walk, pattern, REACH_ALL);
			continue;
		}
		VECTOR_PUSH(arena, walk->globs,
		            (struct glob){pattern, path_last_name(pattern.text), grant});
	}
}

void plan_walk(struct plan *plan)
{
	struct walk walk = {.plan = plan};

	if (plan->rules.disabled)
		return;
	walk.name_filter = name_filter_new(plan->arena);
	start_at(&walk, plan->roots->workspace, REACH_ALL);
	add_globs(&walk, &plan->rules.allow_write, true);
	add_globs(&walk, &plan->rules.allow_read, true);
	add_globs(&walk, &plan->rules.deny_write, false);
	add_globs(&walk, &plan->rules.deny_read, false);
	start_at(&walk, plan->roots->home, REACH_TOP);
	if (plan->rules.shared_temp)
		start_at(&walk, plan->roots->temp, REACH_TOP);
	VECTOR_EACH(glob, walk.globs)
		start_at_base(&walk, glob->pattern, REACH_GLOBS);

	walk.budget = walk.globs.count ? BUDGET_WITH_GLOBS : BUDGET;
	/* The commonest secret of all is covered even where a huge folder ends the walk. */
	if (plan->roots->workspace &&
	    plan_follow(plan, plan->roots->workspace, ".env").kind == PLACE_FILE)
		plan_hide(plan, plan->roots->workspace, ".env");
	for (size_t next = 0, late = 0; next < walk.queue.count || late < walk.later.count;) {
		if (walk.spent >= walk.budget && next >= walk.starts.count) {
			plan->walk_stopped_early = true;
			break;
		}
		visit_folder(&walk, next < walk.queue.count ? walk.queue.items[next++]
		                                            : walk.later.items[late++]);
	}
	if (plan->walk_stopped_early && walk.globs.count)
		VECTOR_PUSH(
			plan->arena, plan->warnings,
			arena_printf(
				plan->arena,
				"the search for the policy's globs stopped after %zu names; deeper matches are not covered",
				plan->walked));
}
