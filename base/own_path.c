#include "base/own_path.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>

const char *path_of_own_program(struct arena *arena)
{
	char started_as[PATH_MAX], real[PATH_MAX];
	uint32_t size = sizeof started_as;

	if (_NSGetExecutablePath(started_as, &size) != 0 || !realpath(started_as, real))
		return NULL;
	return arena_strdup(arena, real);
}
#else
const char *path_of_own_program(struct arena *arena)
{
	char real[PATH_MAX];
	const ssize_t length = readlink("/proc/self/exe", real, sizeof real);

	if (length <= 0 || (size_t)length == sizeof real)
		return NULL;
	return arena_strndup(arena, real, (size_t)length);
}
#endif

/* PREFIX/Cellar/NAME/VERSION/bin/PROGRAM is also PREFIX/opt/NAME/bin/PROGRAM. */
const char *path_of_own_program_to_keep(struct arena *arena)
{
	const char *path = path_of_own_program(arena);
	const char *cellar = path ? strstr(path, "/Cellar/") : NULL;
	const char *name = cellar ? cellar + strlen("/Cellar/") : NULL;
	const char *version = name ? strchr(name, '/') : NULL;
	const char *rest = version ? strchr(version + 1, '/') : NULL;
	char real[PATH_MAX];

	if (!rest)
		return path;
	const char *linked = arena_printf(arena, "%.*s/opt/%.*s%s", (int)(cellar - path), path,
	                                  (int)(version - name), name, rest);
	return realpath(linked, real) && text_equal(real, path) ? linked : path;
}
