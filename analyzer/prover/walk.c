#include "analyzer/prover/walk.h"

#include "analyzer/prover/bounds.h"
#include "analyzer/prover/resolve.h"

struct trail {
	const struct visit *folder;
	const struct trail *above;
};

struct progress {
	struct tree *tree;
	const struct walker *walker;
	bool stopped, failed;
};

static void enter(struct progress *progress, const struct trail *trail);

static bool is_on_trail(const struct trail *trail, const char *path)
{
	for (; trail; trail = trail->above)
		if (text_equal(trail->folder->path, path))
			return true;
	return false;
}

static enum walk_step meet(struct progress *progress, const struct trail *trail,
                           const struct visit *visit)
{
	const enum walk_step step = progress->walker->visit(progress->walker->data, visit);

	progress->stopped |= step == WALK_STOP;
	/* Programs that follow links notice a circle and don't go round it. */
	if (step == WALK_ON && (visit->kinds & KIND_FOLDER) &&
	    !(visit->link && is_on_trail(trail, visit->path)))
		enter(progress, &(struct trail){visit, trail});
	return step;
}

static void meet_targets(struct progress *progress, const struct trail *trail, struct visit visit)
{
	const struct resolution targets = resolve_path(progress->tree, "/", visit.path, true);

	progress->failed |= targets.problem != NULL;
	visit.link = visit.path;
	VECTOR_EACH(place, targets.places) {
		visit.path = place->path;
		visit.kinds = place->entry.kinds & ~(unsigned)KIND_LINK;
		if (!progress->stopped && !text_equal(visit.path, visit.link))
			meet(progress, trail, &visit);
	}
}

static void enter(struct progress *progress, const struct trail *trail)
{
	struct arena *arena = progress->tree->arena;
	const struct visit *folder = trail->folder;
	child_list children;

	if (folder->depth > MAX_NESTING || !tree_list(progress->tree, folder->path, &children)) {
		progress->failed = progress->stopped = true;
		return;
	}
	progress->failed |=
		progress->walker->needs_all && tree_list_is_partial(progress->tree, folder->path);
	VECTOR_EACH(child, children) {
		const struct visit visit = {
			.path = path_join(arena, folder->path, child->name),
			.relative = folder->depth ? path_join(arena, folder->relative, child->name)
		                                  : child->name,
			.name = child->name,
			.kinds = child->kinds,
			.depth = folder->depth + 1,
		};
		if (tree_passed_limit(progress->tree)) {
			progress->failed = progress->stopped = true;
			return;
		}
		progress->failed |= (child->kinds & KIND_UNKNOWN) != 0;
		meet(progress, trail, &visit);
		if (progress->walker->follow_links && (child->kinds & KIND_LINK))
			meet_targets(progress, trail, visit);
		if (progress->stopped)
			return;
	}
}

bool walk_tree(struct tree *tree, const char *folder, const struct walker *walker)
{
	struct progress progress = {.tree = tree, .walker = walker};

	enter(&progress, &(struct trail){&(struct visit){.path = folder}, NULL});
	return !progress.failed;
}
