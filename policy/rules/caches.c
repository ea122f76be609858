#include "policy/rules/caches.h"

#include "base/sha256.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define USER_CACHES "Library/Caches"
#define USER_DATA "Library"
#define HAS_LAYERS false
#else
#define USER_CACHES ".cache"
#define USER_DATA ".local/share"
#define HAS_LAYERS true
#endif

enum { STORE_DIGITS = 32, LAYER_DIGITS = 16, PACKAGES = CACHE_PROVIDED | CACHE_SHARABLE };

static const struct {
	const char *variable, *usual;
} bases[] = {
	[CACHE_IN_HOME] = {NULL, ""},
	[CACHE_IN_XDG_CACHE] = {"XDG_CACHE_HOME", USER_CACHES},
	[CACHE_IN_DOT_CACHE] = {"XDG_CACHE_HOME", ".cache"},
	[CACHE_IN_XDG_DATA] = {"XDG_DATA_HOME", USER_DATA},
	[CACHE_IN_GOPATH] = {"GOPATH", "go"},
	[CACHE_IN_BUN] = {"BUN_INSTALL", ".bun"},
	[CACHE_IN_ROOT] = {NULL, "/"},
};

/* clang-format off */
const struct cache caches[] = {
	{CACHE_IN_ROOT, "var/tmp", NULL, "", CACHE_SCRATCH, NULL, NULL},
	{CACHE_IN_XDG_CACHE, "", NULL, "", CACHE_PROVIDED, NULL, NULL},
	/* Some tools ignore XDG_CACHE_HOME. */
	{CACHE_IN_HOME, ".cache", NULL, "", 0, NULL, NULL},
	{CACHE_IN_XDG_CACHE, "ccache", "CCACHE_DIR", "", PACKAGES, "ccache", "ccache"},
	{CACHE_IN_DOT_CACHE, "pre-commit", "PRE_COMMIT_HOME", "", CACHE_PROVIDED, "pre-commit",
	 "pre-commit"},
	/* JavaScript */
	{CACHE_IN_HOME, ".npm", "npm_config_cache", "", PACKAGES | CACHE_MIXED, "npm", "npm"},
	{CACHE_IN_HOME, ".npm", "npm_config_cache", "_cacache", 0, NULL, NULL},
	{CACHE_IN_HOME, ".npm", "npm_config_cache", "_npx", 0, NULL, NULL},
	{CACHE_IN_XDG_DATA, "pnpm", "PNPM_HOME", "store", PACKAGES, "pnpm", "pnpm"},
	{CACHE_IN_XDG_DATA, "pnpm", "PNPM_HOME", ".tools", CACHE_PROVIDED, "pnpm", NULL},
	{CACHE_IN_HOME, ".pnpm-store", NULL, "", 0, NULL, NULL},
	{CACHE_IN_XDG_CACHE, "node-gyp", "npm_package_config_node_gyp_devdir", "",
	 PACKAGES | CACHE_NEEDED, "npm", "node-gyp"},
	{CACHE_IN_HOME, ".node-gyp", NULL, "", 0, NULL, NULL},
	{CACHE_IN_XDG_CACHE, "yarn", "YARN_CACHE_FOLDER", "", PACKAGES, "yarn", "yarn"},
	{CACHE_IN_HOME, ".yarn/berry", "YARN_GLOBAL_FOLDER", "", PACKAGES, "yarn", "yarn-berry"},
	{CACHE_IN_BUN, "install/cache", "BUN_INSTALL_CACHE_DIR", "", PACKAGES, "bun", "bun"},
	{CACHE_IN_XDG_CACHE, "deno", "DENO_DIR", "", PACKAGES, "deno", "deno"},
	/* Python */
	{CACHE_IN_XDG_CACHE, "pip", "PIP_CACHE_DIR", "", PACKAGES, "python3", "pip"},
	{CACHE_IN_DOT_CACHE, "uv", "UV_CACHE_DIR", "", PACKAGES, "uv", "uv"},
	/* Go and Rust */
	{CACHE_IN_XDG_CACHE, "go-build", "GOCACHE", "", PACKAGES, "go", "go-build"},
	{CACHE_IN_GOPATH, "pkg", NULL, "", CACHE_PROVIDED, "go", NULL},
	{CACHE_IN_GOPATH, "pkg/mod", "GOMODCACHE", "", PACKAGES | CACHE_NEEDED, "go", "go-modules"},
	{CACHE_IN_HOME, ".cargo", "CARGO_HOME", "registry", PACKAGES | CACHE_NEEDED, "cargo", "cargo"},
	{CACHE_IN_HOME, ".cargo", "CARGO_HOME", "git", PACKAGES | CACHE_NEEDED, "cargo", "cargo"},
	/* The JVM */
	{CACHE_IN_HOME, ".m2", NULL, "repository", PACKAGES, "java", NULL},
	{CACHE_IN_HOME, ".m2", NULL, "wrapper", PACKAGES, "java", NULL},
	{CACHE_IN_HOME, ".gradle", "GRADLE_USER_HOME", "", CACHE_PROVIDED | CACHE_MIXED, "java", NULL},
	{CACHE_IN_HOME, ".gradle", "GRADLE_USER_HOME", "caches", CACHE_SHARABLE, NULL, NULL},
	{CACHE_IN_HOME, ".gradle", "GRADLE_USER_HOME", "wrapper", CACHE_SHARABLE, NULL, NULL},
	{CACHE_IN_HOME, ".gradle", "GRADLE_USER_HOME", "jdks", 0, NULL, NULL},
	{CACHE_IN_HOME, ".gradle", "GRADLE_USER_HOME", "native", 0, NULL, NULL},
	{CACHE_IN_HOME, ".ivy2", NULL, "cache", 0, NULL, NULL},
	{CACHE_IN_HOME, ".ivy2", NULL, "local", 0, NULL, NULL},
	{CACHE_IN_HOME, ".sbt", NULL, "boot", 0, NULL, NULL},
	/* Others */
	{CACHE_IN_HOME, ".nuget/packages", "NUGET_PACKAGES", "", 0, NULL, NULL},
	{CACHE_IN_HOME, ".pub-cache", "PUB_CACHE", "hosted", 0, NULL, NULL},
	{CACHE_IN_HOME, ".pub-cache", "PUB_CACHE", "git", 0, NULL, NULL},
	{CACHE_IN_HOME, ".hex", "HEX_HOME", "packages", 0, NULL, NULL},
	{CACHE_IN_HOME, ".cabal", NULL, "packages", 0, NULL, NULL},
	{CACHE_IN_HOME, ".ccache", NULL, "", 0, NULL, NULL},
	{CACHE_IN_HOME, ".terraform.d", NULL, "plugin-cache", 0, NULL, NULL},
};
/* clang-format on */

const size_t cache_count = COUNT_OF(caches);
_Static_assert(COUNT_OF(caches) < 64, "a set of caches is one word");

/* NULL unless it is an absolute path. Of GOPATH, which is a list, the first. */
static const char *folder_named(struct arena *arena, const char *variable)
{
	const char *value = variable ? getenv(variable) : NULL;

	if (!value || *value != '/')
		return NULL;
	const size_t length = strcspn(value, text_equal(variable, "GOPATH") ? ":" : "");
	return path_clean(arena, "/", arena_strndup(arena, value, length));
}

static const char *base_folder(struct arena *arena, const struct path_roots *roots,
                               enum cache_base base)
{
	const char *named = folder_named(arena, bases[base].variable);

	return named ? named : path_clean(arena, roots->home, bases[base].usual);
}

const char *cache_path(struct arena *arena, const struct path_roots *roots,
                       const struct cache *cache)
{
	const char *folder = folder_named(arena, cache->variable);

	if (!folder)
		folder = path_clean(arena, base_folder(arena, roots, cache->base), cache->usual);
	return *cache->part ? path_join(arena, folder, cache->part) : folder;
}

static bool gives_layers(const struct filesystem_rules *rules, const struct path_roots *roots)
{
	return HAS_LAYERS && roots->workspace && !rules->disabled && rules->caches != CACHES_NONE;
}

bool cache_can_be_layered(const struct filesystem_rules *rules, const struct path_roots *roots,
                          const char *folder)
{
	const char *const real[] = {roots->workspace, roots->home, roots->config, roots->state,
	                            roots->temp};

	if (!gives_layers(rules, roots) || path_is_within(folder, roots->workspace))
		return false;
	for (size_t i = 0; i < COUNT_OF(real); i++)
		if (path_is_within(real[i], folder))
			return false;
	return access_to_write(rules, roots, folder).outcome == ACCESS_OUTSIDE;
}

static const char *hash_of(struct arena *arena, const char *path, size_t digits)
{
	return arena_strndup(arena, digest_hex(arena, sha256(path, strlen(path))), digits);
}

const char *cache_store(struct arena *arena, const struct path_roots *roots)
{
	return arena_printf(arena, "%s/" CACHE_STORE "/%s", roots->state,
	                    hash_of(arena, roots->workspace, STORE_DIGITS));
}

const char *cache_substitutes(struct arena *arena, const struct path_roots *roots,
                              const char *store)
{
	return arena_printf(arena, "%s/polrun/%s", base_folder(arena, roots, CACHE_IN_XDG_CACHE),
	                    path_last_name(store));
}

const char *cache_layer_name(struct arena *arena, const char *folder)
{
	return hash_of(arena, folder, LAYER_DIGITS);
}

bool cache_layer_has_entries(const char *upper)
{
	DIR *listing = opendir(upper);
	const struct dirent *entry = NULL;

	if (!listing)
		return errno != ENOENT;
	while ((entry = readdir(listing)) && path_name_is_dots(entry->d_name))
		;
	closedir(listing);
	return entry;
}

/* False if there is no such slot. */
static bool add_copies(struct arena *arena, const char *slot, struct cache_copies *copies)
{
	DIR *listing = opendir(slot);
	char real[PATH_MAX];

	if (!listing)
		return false;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (strlen(entry->d_name) < LAYER_DIGITS)
			continue;
		const char *layer = path_join(arena, slot, entry->d_name);
		const ssize_t length = readlink(path_join(arena, layer, "real"), real, sizeof real);
		if (length > 0)
			VECTOR_PUSH(
				arena, copies->list,
				(struct cache_copy){path_join(arena, layer, "upper"),
			                            arena_strndup(arena, real, (size_t)length)});
	}
	closedir(listing);
	return true;
}

const struct cache_copies *cache_find_copies(struct arena *arena,
                                             const struct filesystem_rules *rules,
                                             const struct path_roots *roots)
{
	struct cache_copies *copies = ARENA_NEW(arena, struct cache_copies);

	if (!gives_layers(rules, roots))
		return copies;
	const char *store = cache_store(arena, roots);
	for (int slot = 0; add_copies(arena, arena_printf(arena, "%s/%d", store, slot), copies);)
		slot++;
	return copies;
}

/* A file, a link or a mark of deletion on the way there hides the real path just as well. */
static bool layer_holds(struct arena *arena, const char *upper, const char *rest)
{
	struct stat status;

	for (const char *end = rest; *end;) {
		end += 1 + strcspn(end + 1, "/");
		if (lstat(arena_printf(arena, "%s%.*s", upper, (int)(end - rest), rest), &status) !=
		    0)
			return errno != ENOENT;
		if (!S_ISDIR(status.st_mode))
			break;
	}
	return *rest || cache_layer_has_entries(upper);
}

bool cache_differs(struct arena *arena, const struct cache_copies *copies, const char *path)
{
	VECTOR_EACH(copy, copies->list)
		if (path_is_within(path, copy->real) &&
		    layer_holds(arena, copy->upper, path + strlen(copy->real)))
			return true;
	return false;
}

/* Whether the path, or the outermost of its folders that the real disk lacks, is in a layer. */
static bool builds_on_layer(struct arena *arena, const struct cache_copies *copies,
                            const char *path)
{
	while (access(path_parent(arena, path), F_OK) != 0 && path_depth(path) > 1)
		path = path_parent(arena, path);
	return cache_differs(arena, copies, path);
}

/*
 * Whoever clears a cache, or puts a file in /var/tmp or beside a tool's settings, means the real
 * one, unless the command goes on with what the sandbox has put there.
 */
bool cache_takes_change(struct arena *arena, const struct filesystem_rules *rules,
                        const struct path_roots *roots, string_list *folders, const char *path,
                        bool deletes)
{
	bool inside = false, only_cache = false;

	for (size_t i = 0; i < cache_count && rules->caches == CACHES_PRIVATE; i++) {
		if (folders->count == i)
			VECTOR_PUSH(arena, *folders,
			            roots_resolve(arena, cache_path(arena, roots, &caches[i])));
		const char *folder = folders->items[i];
		if (!path_is_within(path, folder) || (deletes && text_equal(path, folder)) ||
		    !cache_can_be_layered(rules, roots, folder))
			continue;
		inside = true;
		only_cache |= !(caches[i].traits & (CACHE_MIXED | CACHE_SCRATCH)) &&
		              (caches[i].traits & CACHE_PROVIDED || access(folder, F_OK) == 0);
	}
	return inside && ((only_cache && !deletes) ||
	                  builds_on_layer(arena, cache_find_copies(arena, rules, roots), path));
}
