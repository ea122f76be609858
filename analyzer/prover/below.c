/* What a recursive read, write or deletion meets below its folder. */
#include "analyzer/prover/ignore.h"
#include "analyzer/prover/match.h"
#include "analyzer/prover/touch.h"
#include "analyzer/prover/walk.h"

enum { MOST_PATTERNS = 100 };

struct descent {
	const struct touch *touch;
	const char *folder;
	int thorough; /* -1 until asked: whether every name must be judged, not only those that pass
	                 the name filter */
};

static bool any_matches(struct arena *arena, const string_list *patterns, const char *name,
                        enum truth at_least)
{
	VECTOR_EACH(pattern, *patterns)
		if (wildcard_match(arena, *pattern, name, CASE_EXACT) >= at_least)
			return true;
	return false;
}

static bool is_ignored_folder(const struct touch *touch, const struct visit *visit)
{
	const struct walk_filter *filter = touch->filter;

	return filter->obeys_ignores &&
	       ignore_files_surely_hide(touch->call->prover, touch->written, visit) &&
	       !any_matches(touch->call->arena, &filter->only_files, visit->name, TRUTH_MAYBE);
}

bool touch_passes_over(const struct touch *touch, const struct visit *visit)
{
	const struct walk_filter *filter = touch->filter;
	struct arena *arena = touch->call->arena;
	const unsigned kinds = visit->kinds & ~(unsigned)KIND_ABSENT;

	if ((touch->flags & TOUCH_SKIP_HIDDEN) && *visit->name == '.' &&
	    !ignore_files_may_reveal(touch->call->prover, visit->path))
		return true;
	if (!filter)
		return false;
	if (filter->max_depth && visit->depth > filter->max_depth)
		return true;
	/* Passing over nothing is safe, and quicker than so many matches for every name. */
	if (filter->skip_folders.count + filter->skip_files.count + filter->only_files.count >
	    MOST_PATTERNS)
		return false;
	touch->call->prover->tree.work +=
		COST_LOOKUP * (filter->skip_files.count + filter->only_files.count);
	if (kinds == KIND_FOLDER)
		return any_matches(arena, &filter->skip_folders, visit->name, TRUTH_YES) ||
		       is_ignored_folder(touch, visit);
	return kinds == KIND_FILE &&
	       (any_matches(arena, &filter->skip_files, visit->name, TRUTH_YES) ||
	        (filter->only_files.count &&
	         !any_matches(arena, &filter->only_files, visit->name, TRUTH_MAYBE)));
}

static bool needs_judging(struct descent *descent, const struct visit *visit)
{
	const struct touch *touch = descent->touch;

	if (visit->link || path_access_varies_by_name(touch->call->prover, visit->name) ||
	    !path_is_within(visit->path, descent->folder))
		return true;
	if (descent->thorough < 0)
		descent->thorough =
			path_access_varies_below(touch->call->prover, descent->folder, touch->kind);
	return descent->thorough;
}

static enum walk_step judge(struct descent *descent, const struct visit *visit)
{
	struct prover *prover = descent->touch->call->prover;
	struct touch met = *descent->touch;
	const struct entry entry = {.kinds = visit->kinds};
	const struct access access = path_access_of(prover, visit->path, &entry, met.kind);

	met.found = true;
	/* `gofmt -w .` changes some kinds of file, and a protected folder may hold none of them. */
	if (access.outcome == ACCESS_PROTECTED && visit->kinds == KIND_FOLDER && !visit->link &&
	    met.kind == EFFECT_WRITE && met.filter && met.filter->only_files.count) {
		descent->thorough = 1;
		return WALK_ON;
	}
	if (access.outcome == ACCESS_GRANTED) {
		if (visit->link)
			prover_effect(prover,
			              (struct effect){met.kind, visit->path,
			                              (visit->kinds & KIND_FOLDER) != 0, met.span,
			                              access, .by = met.call->invocation});
		return WALK_ON;
	}
	touch_refuse(&met, visit->path, access,
	             arena_printf(prover->arena, "%s holds %s, which %s %s", met.written,
	                          visit->relative, visit->link ? "leads to what is" : "is",
	                          path_access_text(prover, access, visit->path)));
	/* Where grants are being worked out, every closed name counts, not only the first. */
	if (access.outcome == ACCESS_SECRET ||
	    prover->request->policy->sandbox.filesystem.grants.count)
		return WALK_SKIP_BELOW;
	return effect_changes_tree(met.kind) || access.outcome == ACCESS_OUTSIDE ? WALK_STOP
	                                                                         : WALK_SKIP_BELOW;
}

static const char *const ignore_files[] = {".gitignore", ".ignore", ".rgignore", ".fdignore"};

/* The program shows a line that it can't parse, so what a link leads to must be readable. */
static void read_if_link(const struct touch *touch, const char *path)
{
	if (tree_entry(&touch->call->prover->tree, path).kinds & KIND_LINK)
		call_touch(touch->call, &(struct argument){.text = path, .span = touch->span},
		           EFFECT_READ, 0);
}

/* Those that a command could have made, in the folder and above it. */
static void read_outer_ignore_files(const struct touch *touch, const char *folder)
{
	const struct path_roots *roots = touch->call->request->roots;
	struct arena *arena = touch->call->arena;

	for (; folder[1] &&
	       (path_is_within(folder, roots->workspace) || path_is_within(folder, roots->temp));
	     folder = path_parent(arena, folder))
		for (size_t i = 0; i < COUNT_OF(ignore_files); i++)
			read_if_link(touch, path_join(arena, folder, ignore_files[i]));
}

static enum walk_step meet(void *data, const struct visit *visit)
{
	struct descent *descent = data;
	const struct touch *touch = descent->touch;
	struct call *call = touch->call;
	const bool alters_files = touch->kind == EFFECT_WRITE && !(touch->flags & TOUCH_REPLACE);
	const bool unfollowed_link =
		visit->kinds == KIND_LINK && !(touch->flags & TOUCH_FOLLOW_BELOW);

	if ((touch->flags & TOUCH_IGNORE_FILES) && (visit->kinds & KIND_LINK) &&
	    TEXT_IN(visit->name, ignore_files))
		read_if_link(touch, visit->path);
	if (touch_passes_over(touch, visit) ||
	    (unfollowed_link && !effect_changes_tree(touch->kind)))
		return WALK_SKIP_BELOW;
	if (alters_files && (visit->kinds & KIND_FILE) &&
	    tree_entry(&call->prover->tree, visit->path).hard_linked)
		call_unproven(call, touch->span, REASON_HARD_LINK,
		              "%s holds %s, which has a second hard link", touch->written,
		              visit->relative);
	if (alters_files && !(touch->flags & TOUCH_METADATA) && (visit->kinds & KIND_FILE))
		tree_write(&call->prover->tree, visit->path, KIND_FILE);
	const enum walk_step step = needs_judging(descent, visit) ? judge(descent, visit) : WALK_ON;
	const bool at_bottom = touch->filter && visit->depth == touch->filter->max_depth;
	return step == WALK_ON && at_bottom ? WALK_SKIP_BELOW : step;
}

void touch_below(const struct touch *touch, const char *folder)
{
	struct call *call = touch->call;
	const bool follows = (touch->flags & TOUCH_FOLLOW_BELOW) != 0;
	const bool names_only = touch->kind == EFFECT_LIST || touch->kind == EFFECT_INSPECT;
	struct descent descent = {.touch = touch, .folder = folder, .thorough = -1};

	if (touch->flags & TOUCH_IGNORE_FILES)
		read_outer_ignore_files(touch, folder);
	else if (names_only && !follows &&
	         !path_access_varies_below(call->prover, folder, touch->kind))
		return;
	const bool changes = effect_changes_tree(touch->kind);
	const bool needs_all = changes || (touch->flags & TOUCH_BY_NAME);
	if (walk_tree(&call->prover->tree, folder,
	              &(struct walker){meet, &descent, follows, needs_all}))
		return;
	const enum reason_code code = follows || changes ? REASON_LIMIT : REASON_LONG_WALK;
	const char *limit = tree_passed_limit(&call->prover->tree);
	if (limit)
		call_unproven(call, touch->span, code, "%s is too large to check: past %s",
		              touch->written, limit);
	else
		call_unproven(
			call, touch->span, code,
			"%s holds something that can't be looked at, such as a link loop or a closed folder",
			touch->written);
}
