/* Package managers are asked outside the walls, so none may be a program that a command wrote. */
#include "runtime/network/managers.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

extern char **environ;

/* pip has no command that prints its default index, or the host that serves that index's files. */
#define PIP_QUERY                                                                                  \
	"from pip._internal.commands import create_command\n"                                      \
	"from pip._internal.models.index import PyPI\n"                                            \
	"options = create_command('install').parse_args([])[0]\n"                                  \
	"urls = [options.index_url, *options.extra_index_urls]\n"                                  \
	"if PyPI.simple_url in [url.rstrip('/') for url in urls]:\n"                               \
	"    urls.append('https://' + PyPI.file_storage_domain)\n"                                 \
	"print(*urls)\n"

const struct package_manager managers_table[MANAGER_COUNT] = {
	{"npm", {"config", "list", "--json"}, {"registry\":"}, NULL},
	{"pnpm", {"config", "get", "registry"}, {""}, NULL},
	{"yarn", {"config", "get", "registry"}, {""}, NULL},
	{"python3", {"-I", "-c", PIP_QUERY}, {""}, NULL},
	{"cargo",
         {"-Zunstable-options", "config", "get"},
         {".index = ", ".registry = "},
         "https://index.crates.io https://static.crates.io"},
	{"go", {"env", "GOPROXY"}, {""}, "https://sum.golang.org"},
	{"gem", {"sources", "--list"}, {""}, NULL},
};

/* What chooses a manager's version and settings. NODE_OPTIONS and its like could load any code. */
static const char *const passed_prefixes[] = {
	"XDG_",
	"npm_config_",
	"YARN_NPM_REGISTRY",
	"YARN_REGISTRY=",
	"PIP_",
	"PYENV_",
	"ASDF_",
	"VOLTA_HOME=",
	"CARGO_HOME=",
	"CARGO_REGISTRIES_",
	"RUSTUP_HOME=",
	"GOPROXY=",
	"GOENV=",
};

static const char *const added_variables[] = {
	"RUSTC_BOOTSTRAP=1", /* `cargo config get` is unstable */
	"COREPACK_ENABLE_NETWORK=0",
	"GOTOOLCHAIN=local",
	"npm_config_update_notifier=false",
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

void managers_add_variables(struct arena *arena, const struct filesystem_rules *rules,
                            const struct path_roots *roots, string_list *variables)
{
	for (char **variable = environ; *variable; variable++) {
		const char *value = strchr(*variable, '=');
		for (size_t i = 0; value && i < COUNT_OF(passed_prefixes); i++)
			if (strncasecmp(*variable, passed_prefixes[i],
			                strlen(passed_prefixes[i])) == 0 &&
			    (value[1] != '/' || is_out_of_reach(rules, roots, value + 1)))
				VECTOR_PUSH(arena, *variables, *variable);
	}
	for (size_t i = 0; i < COUNT_OF(added_variables); i++)
		VECTOR_PUSH(arena, *variables, added_variables[i]);
	VECTOR_PUSH(arena, *variables, arena_printf(arena, "HOME=%s", roots->home));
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
