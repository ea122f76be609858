/* Package caches: the user's own, one set for each workspace, or none. */
#include "runtime/plan/plan.h"

#include "base/sha256.h"
#include "runtime/plan/home.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define USER_CACHES "Library/Caches"
#else
#define USER_CACHES ".cache"
#endif

/* A tool's cache is where `variable` says; else at `usual`, below the folder that `base` names. */
static const struct cache {
	const char *name, *variable;
	const char *base, *usual_base, *usual;
	const char *parts[2]; /* if the place also holds programs or settings: what is cache */
	bool needed;          /* without a network, nothing builds unless it is there */
} caches[] = {
	{"npm", "npm_config_cache", "HOME", "", ".npm", {""}, false},
	{"pnpm", "PNPM_HOME", "XDG_DATA_HOME", ".local/share", "pnpm", {"store"}, false},
	{"node-gyp",
         "npm_package_config_node_gyp_devdir",
         "XDG_CACHE_HOME",
         USER_CACHES,
         "node-gyp",
         {""},
         true},
	{"yarn", "YARN_CACHE_FOLDER", "XDG_CACHE_HOME", USER_CACHES, "yarn", {""}, false},
	{"yarn-berry", "YARN_GLOBAL_FOLDER", "HOME", "", ".yarn/berry", {""}, false},
	{"bun", "BUN_INSTALL_CACHE_DIR", "BUN_INSTALL", ".bun", "install/cache", {""}, false},
	{"deno", "DENO_DIR", "XDG_CACHE_HOME", USER_CACHES, "deno", {""}, false},
	{"pip", "PIP_CACHE_DIR", "XDG_CACHE_HOME", USER_CACHES, "pip", {""}, false},
	{"uv", "UV_CACHE_DIR", "XDG_CACHE_HOME", USER_CACHES, "uv", {""}, false},
	{"go-build", "GOCACHE", "XDG_CACHE_HOME", USER_CACHES, "go-build", {""}, false},
	{"go-modules", "GOMODCACHE", "GOPATH", "go", "pkg/mod", {""}, true},
	{"cargo", "CARGO_HOME", "HOME", "", ".cargo", {"registry", "git"}, true},
	{"ccache", "CCACHE_DIR", "XDG_CACHE_HOME", USER_CACHES, "ccache", {""}, false},
};

void plan_point_caches_at(struct arena *arena, const char *folder, string_list *variables)
{
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		VECTOR_PUSH(arena, *variables,
		            arena_printf(arena, "%s=%s/%s", caches[i].variable, folder,
		                         caches[i].name));
}

/* Of a list such as GOPATH, the first. */
static const char *folder_from(struct plan *plan, const char *variable, const char *usual)
{
	const char *value = getenv(variable);

	if (value && *value == '/')
		return arena_strndup(plan->arena, value, strcspn(value, ":"));
	return *usual == '/' ? usual : path_join(plan->arena, plan->roots->home, usual);
}

static const char *users_cache(struct plan *plan, const struct cache *cache)
{
	const char *base = folder_from(plan, cache->base, cache->usual_base);

	return folder_from(plan, cache->variable, path_join(plan->arena, base, cache->usual));
}

/* Makes the folder and grants it; NULL if it can't be, or would grant more than a cache. */
static const char *grant_cache(struct plan *plan, const char *path)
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
static void lend(struct plan *plan, const char *users, const char *folder, const char *name,
                 bool wanted)
{
	wanted = wanted && access(users, R_OK) == 0 &&
	         (access_to_read(&plan->rules, plan->roots, users).outcome == ACCESS_GRANTED ||
	          plan_home_masks(plan, users));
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
static void lend_downloads(struct plan *plan, const struct cache *cache, const char *folder)
{
	struct arena *arena = plan->arena;
	const char *users = users_cache(plan, cache), *own = path_join(arena, folder, cache->name);

	if (!*cache->parts[0]) {
		lend(plan, users, folder, cache->name, plan->offline);
		return;
	}
	/* cargo has one variable for its cache and its settings. */
	lend(plan, path_join(arena, users, "config.toml"), own, "config.toml", true);
	for (size_t i = 0; i < COUNT_OF(cache->parts); i++)
		lend(plan, path_join(arena, users, cache->parts[i]), own, cache->parts[i],
		     plan->offline);
}

static bool grant_private_caches(struct plan *plan)
{
	const char *workspace = plan->roots->workspace;

	if (!workspace)
		return false;
	const char *name = digest_hex(plan->arena, sha256(workspace, strlen(workspace)));
	const char *folder = grant_cache(
		plan, arena_printf(plan->arena, "%s/polrun/%.32s",
	                           folder_from(plan, "XDG_CACHE_HOME", USER_CACHES), name));
	if (!folder)
		return false;
	plan_point_caches_at(plan->arena, folder, &plan->variables);
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		if (caches[i].needed)
			lend_downloads(plan, &caches[i], folder);
	return true;
}

void plan_mark_caches(struct plan *plan)
{
	if (plan->rules.disabled || plan->rules.caches == CACHES_NONE)
		return;
	if (plan->read_only || plan->rules.caches == CACHES_PRIVATE) {
		plan->caches_in_temp = plan->read_only || !grant_private_caches(plan);
		return;
	}
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		for (size_t part = 0; part < COUNT_OF(caches[i].parts) && caches[i].parts[part];
		     part++)
			grant_cache(plan, path_join(plan->arena, users_cache(plan, &caches[i]),
			                            caches[i].parts[part]));
}
