#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_is_within(const char *path, const char *folder)
{
	if (!folder)
		return false;
	const size_t length = strlen(folder);
	return length == 1 ||
	       (strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]));
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
	if (!*name)
		return folder;
	const size_t tail = strlen(name) + 1;
	size_t head = strlen(folder);
	if (head && folder[head - 1] == '/')
		head--;
	char *path = arena_alloc(arena, head + 1 + tail, 1);
	memcpy(path, folder, head); /* NOLINT(bugprone-not-null-terminated-result): name follows */
	path[head] = '/';
	memcpy(path + head + 1, name, tail);
	return path;
}

const char *path_parent(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash != path ? arena_strndup(arena, path, (size_t)(slash - path)) : "/";
}

const char *path_last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_name_is_dots(const char *name)
{
	return *name == '.' && (!name[1] || text_equal(name, ".."));
}

const char *path_clean(struct arena *arena, const char *folder, const char *path)
{
	struct buffer out = {.arena = arena};

	if (*path != '/' && folder[1])
		buffer_add_text(&out, folder);
	while (*path) {
		const size_t length = strcspn(path, "/");
		if (length == 2 && path[0] == '.' && path[1] == '.') {
			while (out.length && out.bytes[--out.length] != '/')
				;
		} else if (length && !(length == 1 && path[0] == '.')) {
			buffer_add_char(&out, '/');
			buffer_add(&out, path, length);
		}
		path += length + (path[length] == '/');
	}
	return out.length ? buffer_text(&out) : "/";
}

/* A folder that doesn't exist yet is resolved as far as it does. */
static const char *resolved(struct arena *arena, const char *path)
{
	char real[PATH_MAX];

	if (realpath(path, real))
		return arena_strdup(arena, real);
	if (!path[1])
		return path;
	return path_join(arena, resolved(arena, path_parent(arena, path)), path_last_name(path));
}

/* The working folder's own path holds no link, which spares a look at each folder on the way. */
static const char *resolved_home(struct arena *arena, const char *home)
{
	char here[256];

	return getcwd(here, sizeof here) && path_is_within(here, home) ? home
	                                                               : resolved(arena, home);
}

static const char *xdg_folder(struct arena *arena, const char *variable, const char *home,
                              const char *fallback)
{
	const char *value = getenv(variable);
	const char *path = path_clean(arena, home, value && *value == '/' ? value : fallback);
	struct stat status;

	if (!path_is_within(path, home))
		return resolved(arena, path);
	/* HOME is resolved already, and what is below it seldom holds a link. */
	for (const char *at = path; !text_equal(at, home); at = path_parent(arena, at))
		if (lstat(at, &status) == 0 && S_ISLNK(status.st_mode))
			return resolved(arena, path);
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

const char *path_roots_find(struct arena *arena, const char *workspace, const char *cwd,
                            struct path_roots *roots)
{
	const char *home = getenv("HOME");
	char real[PATH_MAX];
	struct stat status;

	if (!home || *home != '/')
		return "HOME is not set to an absolute path";
	roots->home = resolved_home(arena, path_clean(arena, "/", home));
	roots->temp = lstat("/tmp", &status) == 0 && S_ISDIR(status.st_mode)
	                      ? "/tmp"
	                      : resolved(arena, "/tmp");
	roots->config = xdg_folder(arena, "XDG_CONFIG_HOME", roots->home, ".config");
	roots->state = xdg_folder(arena, "XDG_STATE_HOME", roots->home, ".local/state");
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
	if (path_is_within(roots->home, real))
		return arena_printf(arena,
		                    "workspace %s is HOME or holds it: name a project folder",
		                    workspace);
	roots->workspace = arena_strdup(arena, real);
	return NULL;
}
