#include "policy/rules/roots.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *roots_resolve(struct arena *arena, const char *path)
{
	char real[PATH_MAX];

	if (realpath(path, real))
		return arena_strdup(arena, real);
	if (!path[1])
		return path;
	return path_join(arena, roots_resolve(arena, path_parent(arena, path)),
	                 path_last_name(path));
}

/* The working folder's own path holds no link, which spares a look at each folder on the way. */
static const char *resolved_home(struct arena *arena, const char *home)
{
	char here[256];

	return getcwd(here, sizeof here) && path_is_within(here, home) ? home
	                                                               : roots_resolve(arena, home);
}

static const char *xdg_folder(struct arena *arena, const char *variable, const char *home,
                              const char *fallback)
{
	const char *value = getenv(variable);
	const char *path = path_clean(arena, home, value && *value == '/' ? value : fallback);
	struct stat status;

	if (!path_is_within(path, home))
		return roots_resolve(arena, path);
	/* HOME is resolved already, and what is below it seldom holds a link. */
	for (const char *at = path; !text_equal(at, home); at = path_parent(arena, at))
		if (lstat(at, &status) == 0 && S_ISLNK(status.st_mode))
			return roots_resolve(arena, path);
	return path;
}

static const char *enclosing_repository(struct arena *arena, const char *cwd, const char *home)
{
	struct stat status;

	for (const char *at = cwd; !path_is_within(home, at); at = path_parent(arena, at))
		if (lstat(path_join(arena, at, ".git"), &status) == 0)
			return at;
	return cwd;
}

static const char *find_own_folders(struct arena *arena, struct path_roots *roots)
{
	const char *home = getenv("HOME");
	struct stat status;

	if (!home || *home != '/')
		return "HOME is not set to an absolute path";
	*roots = (struct path_roots){.home = resolved_home(arena, path_clean(arena, "/", home))};
	roots->temp = lstat("/tmp", &status) == 0 && S_ISDIR(status.st_mode)
	                      ? "/tmp"
	                      : roots_resolve(arena, "/tmp");
	roots->config = xdg_folder(arena, "XDG_CONFIG_HOME", roots->home, ".config");
	roots->state = xdg_folder(arena, "XDG_STATE_HOME", roots->home, ".local/state");
	return NULL;
}

static const char *take_workspace(struct arena *arena, const char *written, const char *path,
                                  struct path_roots *roots)
{
	if (path_is_within(roots->home, path))
		return arena_printf(
			arena, "workspace %s is HOME or holds it: name a project folder", written);
	roots->workspace = arena_strdup(arena, path);
	return NULL;
}

const char *path_roots_assume(struct arena *arena, const char *workspace, struct path_roots *roots)
{
	const char *problem = find_own_folders(arena, roots);

	roots->no_disk = true;
	return problem ? problem : take_workspace(arena, workspace, workspace, roots);
}

const char *path_roots_find(struct arena *arena, const char *workspace, const char *cwd,
                            struct path_roots *roots)
{
	const char *problem = find_own_folders(arena, roots);
	char real[PATH_MAX];
	struct stat status;

	if (problem)
		return problem;
	if (!workspace) {
		const char *found = enclosing_repository(arena, cwd, roots->home);
		roots->workspace = path_is_within(roots->home, found) ? NULL : found;
		return NULL;
	}
	if (text_equal(workspace, cwd) && !path_is_within(roots->home, cwd)) {
		roots->workspace = cwd;
		return NULL;
	}
	if (!realpath(workspace, real) || stat(real, &status) != 0)
		return arena_printf(arena, "workspace %s: %s", workspace, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		return arena_printf(arena, "workspace %s is not a folder", workspace);
	return take_workspace(arena, workspace, real, roots);
}

bool roots_is_in_project(const struct path_roots *roots, const char *path)
{
	return path_is_within(path, roots->workspace) || path_is_within(path, roots->main_tree);
}

bool roots_is_temp(const struct path_roots *roots, const char *path)
{
	return text_equal(path, roots->temp) ||
	       (roots->chat_temp && text_equal(path, roots->chat_temp));
}

const char *roots_short_path(struct arena *arena, const struct path_roots *roots, const char *path)
{
	if (path_is_within(path, roots->workspace) && path[strlen(roots->workspace)])
		return path + strlen(roots->workspace) + 1;
	if (roots->home[1] && path_is_within(path, roots->home))
		return arena_printf(arena, "~%s", path + strlen(roots->home));
	return path;
}
