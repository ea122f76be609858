/* Package caches: the user's own, one set for each workspace, or none. */
#include "runtime/plan.h"

#include "base/file.h"
#include "base/sha256.h"

#include <fcntl.h>
#include <stdlib.h>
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
} caches[] = {
	{"npm", "npm_config_cache", "HOME", "", ".npm", {""}},
	{"pnpm", "npm_config_store_dir", "XDG_DATA_HOME", ".local/share", "pnpm/store", {""}},
	{"node-gyp", "npm_config_devdir", "XDG_CACHE_HOME", USER_CACHES, "node-gyp", {""}},
	{"yarn", "YARN_CACHE_FOLDER", "XDG_CACHE_HOME", USER_CACHES, "yarn", {""}},
	{"bun", "BUN_INSTALL_CACHE_DIR", "BUN_INSTALL", ".bun", "install/cache", {""}},
	{"deno", "DENO_DIR", "XDG_CACHE_HOME", USER_CACHES, "deno", {""}},
	{"pip", "PIP_CACHE_DIR", "XDG_CACHE_HOME", USER_CACHES, "pip", {""}},
	{"uv", "UV_CACHE_DIR", "XDG_CACHE_HOME", USER_CACHES, "uv", {""}},
	{"go-build", "GOCACHE", "XDG_CACHE_HOME", USER_CACHES, "go-build", {""}},
	{"go-modules", "GOMODCACHE", "GOPATH", "go", "pkg/mod", {""}},
	{"cargo", "CARGO_HOME", "HOME", "", ".cargo", {"registry", "git"}},
	{"ccache", "CCACHE_DIR", "XDG_CACHE_HOME", USER_CACHES, "ccache", {""}},
};

void caches_point_at(struct arena *arena, const char *folder, string_list *variables)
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

/* cargo has one variable for its cache and its settings, so the settings are linked in. */
static void link_settings(struct plan *plan, const struct cache *cache, const char *folder)
{
	const char *settings = path_join(plan->arena, users_cache(plan, cache), "config.toml");
	const char *own = path_join(plan->arena, folder, cache->name);

	if (access(settings, R_OK) != 0 || file_make_folders(own, 0700) != 0)
		return;
	/* An earlier command may have left a link here. */
	const int inside = open(own, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (inside >= 0) {
		(void)!symlinkat(settings, inside, "config.toml");
		close(inside);
	}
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
	caches_point_at(plan->arena, folder, &plan->variables);
	for (size_t i = 0; i < COUNT_OF(caches); i++)
		if (*caches[i].parts[0])
			link_settings(plan, &caches[i], folder);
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
