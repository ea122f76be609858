/*
 * Marks the caches. Each gets a private layer. Where that can't be, as on macOS, a variable leads
 * its tool to a substitute: a private folder that starts empty.
 */
#include "runtime/plan/caches.h"

#include "policy/rules/caches.h"
#include "policy/rules/home.h"
#include "runtime/plan/home.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A cache's folder as this launch finds it. */
struct place {
	const struct cache *cache;
	uint64_t bit;
	struct trail trail;
};

/* What is settled for a folder holds for the caches inside it. */
struct progress {
	string_list writable, unlayered;
};

static const char *pointing(struct arena *arena, const struct cache *cache, const char *folder)
{
	return arena_printf(arena, "%s=%s/%s", cache->variable, folder, cache->substitute);
}

void plan_point_caches_at(struct arena *arena, const char *folder, string_list *variables)
{
	for (size_t i = 0; i < cache_count; i++)
		if (caches[i].substitute)
			VECTOR_PUSH(arena, *variables, pointing(arena, &caches[i], folder));
}

/* Makes the real folder and grants it; NULL if it can't be, or would grant more than a cache. */
static const char *grant_folder(struct plan *plan, const char *path)
{
	struct trail trail = plan_follow(plan, "/", path);

	if (!trail.path || plan_distrusts(plan, &trail) ||
	    path_is_within(plan->roots->home, trail.path))
		return NULL;
	const enum access_outcome now =
		access_to_write(&plan->rules, plan->roots, trail.path).outcome;
	if (now != ACCESS_OUTSIDE && now != ACCESS_GRANTED)
		return NULL;
	if (trail.kind != PLACE_FOLDER && !plan_make_folders(plan, trail.path))
		return NULL;
	trail.kind = PLACE_FOLDER;
	plan_add_rule(plan, &plan->rules.allow_write, trail.path);
	plan_grant(plan, &trail, VIEW_JUDGED);
	return trail.path;
}

/* Links a name in `folder` to the user's own, which is read-only; or takes that link away. */
static void lend(struct plan *plan, const char *users, const char *folder, bool wanted,
                 const char *name)
{
	wanted = wanted && access(users, R_OK) == 0 &&
	         access_to_read(&plan->rules, plan->roots, users).outcome == ACCESS_GRANTED;
	if (wanted)
		mkdir(folder, 0700);
	/* An earlier command may have left a link here. */
	const int inside = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	char first;
	if (inside < 0)
		return;
	if (wanted)
		(void)!symlinkat(users, inside, name);
	else if (readlinkat(inside, name, &first, 1) == 1)
		unlinkat(inside, name, 0);
	close(inside);
}

/* Until the workspace has downloaded its own, a build without a network uses the user's. */
static void lend_downloads(struct plan *plan, const struct cache *cache, const char *substitutes)
{
	struct arena *arena = plan->arena;
	const char *users = cache_path(arena, plan->roots, cache);
	const char *own = path_join(arena, substitutes, cache->substitute);

	if (!*cache->part) {
		lend(plan, users, substitutes, plan->offline, cache->substitute);
		return;
	}
	/* cargo has one variable for its cache and its settings. */
	lend(plan, path_clean(arena, users, "../config.toml"), own, true, "config.toml");
	lend(plan, users, own, plan->offline, cache->part);
}

static void mark_substitutes(struct plan *plan, uint64_t wanted)
{
	struct arena *arena = plan->arena;
	const char *folder = grant_folder(
		plan, cache_substitutes(arena, plan->roots, cache_store(arena, plan->roots)));

	plan->caches_in_temp = !folder;
	cache_store_sweep(arena, plan->roots);
	for (size_t i = 0; i < cache_count && folder; i++) {
		if (!(wanted >> i & 1))
			continue;
		VECTOR_PUSH(arena, plan->variables, pointing(arena, &caches[i], folder));
		if (caches[i].traits & CACHE_NEEDED)
			lend_downloads(plan, &caches[i], folder);
	}
}

static bool is_installed(struct plan *plan, const char *program)
{
	for (const char *at = getenv("PATH"); program && at && *at; at += *at == ':') {
		const int length = (int)strcspn(at, ":");
		if (access(arena_printf(plan->arena, "%.*s/%s", length, at, program), X_OK) == 0)
			return true;
		at += length;
	}
	return !program;
}

static bool is_within_any(const char *path, const string_list *folders)
{
	VECTOR_EACH(folder, *folders)
		if (path_is_within(path, *folder))
			return true;
	return false;
}

/* The outermost name on the way to a path that isn't there. */
static const char *first_absent(struct plan *plan, const char *path)
{
	const char *folder = path_parent(plan->arena, path);

	return plan_follow(plan, "/", folder).kind == PLACE_ABSENT ? first_absent(plan, folder)
	                                                           : path;
}

/* A socket can't be reached through a layer. */
static bool holds_listed_socket(const struct plan *plan, const char *folder)
{
	VECTOR_EACH(socket, plan->sockets)
		if (path_is_within(*socket, folder) || path_is_within(folder, *socket))
			return true;
	return false;
}

/* The keeper masks a secret that appears later, but a layer keeps it from hearing of one. */
static string_list absent_secrets_in(struct plan *plan, const char *folder)
{
	string_list names = {0};

	VECTOR_EACH(path, plan->absent) {
		if (!path_is_within(*path, folder) || text_equal(*path, folder) ||
		    access_to_read(&plan->rules, plan->roots, *path).outcome == ACCESS_GRANTED)
			continue;
		const char *name = first_absent(plan, *path);
		if (strlen(name) > strlen(folder))
			VECTOR_PUSH(plan->arena, names, name + strlen(folder) + 1);
	}
	return names;
}

/*
 * Whether an absent cache can be mounted. Where HOME is emptied, the place is made in the sandbox
 * alone. A place that the user would notice is made only for a tool that is installed.
 */
static bool provide(struct plan *plan, struct place *place)
{
	const char *first = first_absent(plan, place->trail.path);
	const bool emptied = plan_is_in_emptied_folder(plan, first);

	if (emptied && (plan->rules.home == HOME_HIDDEN || home_closes_by_name(plan->roots, first)))
		return true;
	if (!is_installed(plan, place->cache->program))
		return false;
	if (!emptied && plan_make_folders(plan, place->trail.path))
		place->trail.kind = PLACE_FOLDER;
	return emptied || place->trail.kind == PLACE_FOLDER;
}

static void mark_layer(struct plan *plan, const struct place *place, struct progress *progress)
{
	struct arena *arena = plan->arena;
	const char *path = place->trail.path;
	const bool exists = place->trail.kind == PLACE_FOLDER;
	const bool open = access_to_read(&plan->rules, plan->roots, path).outcome == ACCESS_GRANTED;
	struct cache_layer *layer = ARENA_NEW(arena, struct cache_layer);

	*layer = (struct cache_layer){place->bit, cache_layer_name(arena, path), {0}};
	/* The mount points of what is open inside must never cover the real files. */
	if (!open && place->cache->traits & CACHE_MIXED)
		layer->name = arena_printf(arena, "%s.closed", layer->name);
	if (exists && open)
		layer->veiled = absent_secrets_in(plan, path);
	plan_grant(plan, &(struct trail){NULL, PLACE_FOLDER, place->trail.links}, VIEW_JUDGED);
	plan_mark(plan,
	          (struct step){path, PLACE_FOLDER, exists && open ? VIEW_READ_ONLY : VIEW_PRIVATE,
	                        .grant = true, .layer = layer});
	/* Of a closed folder, the caches inside are still to be made warm. */
	if (open || !exists || !(place->cache->traits & CACHE_MIXED))
		VECTOR_PUSH(arena, progress->writable, path);
}

/* Returns false if its tool needs a substitute. */
static bool mark_cache(struct plan *plan, struct place *place, uint64_t unlayered,
                       struct progress *progress)
{
	const char *path = place->trail.path;

	if (!path || plan_distrusts(plan, &place->trail))
		return false;
	if (place->trail.kind == PLACE_ABSENT && !(place->cache->traits & CACHE_PROVIDED))
		return true;
	if (is_within_any(path, &progress->writable) ||
	    access_to_write(&plan->rules, plan->roots, path).outcome == ACCESS_GRANTED)
		return true;
	if (unlayered & place->bit || is_within_any(path, &progress->unlayered) ||
	    holds_listed_socket(plan, path)) {
		VECTOR_PUSH(plan->arena, progress->unlayered, path);
		return false;
	}
	if (!cache_can_be_layered(&plan->rules, plan->roots, path))
		return false;
	if (place->trail.kind == PLACE_FOLDER ||
	    (place->trail.kind == PLACE_ABSENT && provide(plan, place)))
		mark_layer(plan, place, progress);
	return true;
}

static bool uses_pnpm(struct plan *plan, const struct place *store)
{
	return store->trail.kind == PLACE_FOLDER ||
	       plan_follow(plan, plan->roots->workspace, "pnpm-lock.yaml").kind == PLACE_FILE ||
	       is_installed(plan, store->cache->program);
}

static void share_caches(struct plan *plan)
{
	for (size_t i = 0; i < cache_count; i++) {
		const char *path = cache_path(plan->arena, plan->roots, &caches[i]);
		if (caches[i].traits & CACHE_SHARABLE &&
		    (caches[i].substitute || plan_follow(plan, "/", path).kind == PLACE_FOLDER ||
		     (caches[i].traits & CACHE_PROVIDED && is_installed(plan, caches[i].program))))
			grant_folder(plan, path);
	}
}

void plan_mark_caches(struct plan *plan, uint64_t unlayered)
{
	struct arena *arena = plan->arena;
	struct progress progress = {0};
	uint64_t substituted = 0;

	if (plan->rules.disabled || plan->rules.caches == CACHES_NONE)
		return;
	if (plan->rules.caches == CACHES_SHARED && !plan->read_only)
		share_caches(plan);
	if (plan->read_only || !plan->roots->workspace) {
		plan->caches_in_temp = plan->read_only || plan->rules.caches == CACHES_PRIVATE;
		return;
	}
	const char *store = cache_store_prepare(arena, plan->roots);
	if (store) /* It may be new, and then nothing hides it yet. */
		plan_mark(plan,
		          (struct step){.path = path_parent(arena, store), .view = VIEW_EMPTY});
	for (size_t i = 0; i < cache_count; i++) {
		const struct cache *cache = &caches[i];
		const bool is_pnpm = cache->substitute && text_equal(cache->substitute, "pnpm");
		const char *path = cache_path(arena, plan->roots, cache);
		if (is_pnpm)
			path = plan_find_pnpm_store(plan, path);
		struct place place = {cache, (uint64_t)1 << i, plan_follow(plan, "/", path)};
		const bool writable =
			mark_cache(plan, &place, store ? unlayered : ALL_CACHES, &progress);
		if (writable && is_pnpm && uses_pnpm(plan, &place))
			plan_keep_pnpm_store(plan, path);
		if (!writable && cache->substitute && plan->rules.caches == CACHES_PRIVATE)
			substituted |= place.bit;
	}
	if (substituted)
		mark_substitutes(plan, substituted);
}
