/* Package managers are asked outside the walls, so none may be a program that a command wrote. */
#include "runtime/network/managers.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* pip has no command that prints its default index, or the host that serves that index's files. */
#define PIP_QUERY                                                                                  \
	"from pip._internal.commands import create_command\n"                                      \
	"from pip._internal.models.index import PyPI\n"                                            \
	"options = create_command('install').parse_args([])[0]\n"                                  \
	"urls = [options.index_url, *options.extra_index_urls]\n"                                  \
	"if PyPI.simple_url in [url.rstrip('/') for url in urls]:\n"                               \
	"    urls.append('https://' + PyPI.file_storage_domain)\n"                                 \
	"print(*urls)\n"

const struct package_manager package_managers[MANAGER_COUNT] = {
	{"npm", {"config", "list", "--json"}, {"registry\":"}},
	{"pnpm", {"config", "get", "registry"}, {""}},
	{"yarn", {"config", "get", "registry"}, {""}},
	{"python3", {"-I", "-c", PIP_QUERY}, {""}},
	{"cargo", {"-Zunstable-options", "config", "get"}, {".index = ", ".registry = "}},
	{"go", {"env", "GOPROXY"}, {""}},
	{"gem", {"sources", "--list"}, {""}},
};

static bool is_out_of_reach(const struct filesystem_rules *rules, const struct path_roots *roots,
                            const char *path)
{
	char real[PATH_MAX];

	return path[0] == '/' && !path_is_within(path, roots->workspace) && realpath(path, real) &&
	       !path_is_within(real, roots->workspace) && !path_is_within(real, roots->temp) &&
	       access_to_write(rules, roots, real).outcome != ACCESS_GRANTED;
}

static string_list split_folders(struct arena *arena, const char *path)
{
	string_list folders = {0};

	while (path && *path) {
		size_t length = strcspn(path, ":");

		VECTOR_PUSH(arena, folders, arena_strndup(arena, path, length));
		path += length + (path[length] == ':');
	}
	return folders;
}

const char *managers_search_path(struct arena *arena, const struct filesystem_rules *rules,
                                 const struct path_roots *roots)
{
	string_list folders = split_folders(arena, getenv("PATH"));
	struct buffer kept = {.arena = arena};
	char real[PATH_MAX];

	/* Resolved, so that a link on the way can't be turned elsewhere after this look. */
	VECTOR_EACH(folder, folders)
		if (**folder == '/' && realpath(*folder, real) && !strchr(real, ':') &&
		    is_out_of_reach(rules, roots, real))
			buffer_printf(&kept, "%s%s", kept.length ? ":" : "", real);
	return buffer_text(&kept);
}

const char *managers_find(struct arena *arena, const struct filesystem_rules *rules,
                          const struct path_roots *roots, const char *search_path, const char *name)
{
	string_list folders = split_folders(arena, search_path);

	VECTOR_EACH(folder, folders) {
		const char *program = path_join(arena, *folder, name);

		if (access(program, X_OK) == 0 && is_out_of_reach(rules, roots, program))
			return program;
	}
	return NULL;
}
