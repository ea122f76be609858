/* The files and variables that can send an install elsewhere, or make it run code after all. */
#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/child.h"
#include "analyzer/decision/installs/managers.h"
#include "base/file.h"
#include "policy/layers/json_hold.h"
#include "policy/rules/domain.h"
#include "policy/rules/layer_files.h"

#include <dirent.h>
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>

enum { FILE_LIMIT = 32 << 20, MEMBER_DEPTH = 3, MOST_FOLDERS = 5000 };

/* What makes cargo fetch from elsewhere, or start a program of the project's choice. */
#define CARGO_SETTINGS " source registr rustc credential git patch include env \\u "

struct install_file;
typedef const char *file_check(struct evaluation *eval, const struct install_file *file,
                               struct buffer *text);
static file_check check_manifest, check_settings, check_words, check_keys, check_lock, check_absent;

static const struct install_file {
	const char *name;
	file_check *check;
	const char *words; /* check_settings: the harmless keys; others: the harmful ones */
} install_files[] = {
	{"package.json", check_manifest, NULL},
	{".npmrc", check_settings,
         " save-exact save-prefix save engine-strict legacy-peer-deps strict-peer-dependencies auto-install-peers fund "
         "audit audit-level loglevel progress package-lock lockfile-version shamefully-hoist node-linker hoist "
         "public-hoist-pattern[] hoist-pattern[] link-workspace-packages prefer-workspace-packages resolution-mode "
         "update-notifier prefer-offline min-release-age "},
	{".yarnrc", check_settings, " save-prefix save-exact network-timeout ignore-engines "},
	{".yarnrc.yml", check_settings,
         " nodeLinker enableTelemetry enableGlobalCache compressionLevel "},
	{"bunfig.toml", check_words, " registry scopes scanner ignoreScripts \\u "},
	{"pnpm-workspace.yaml", check_words,
         " registr :// configDependencies ignoreScripts pnpmfile git+ github: "},
	{"package-lock.json", check_lock, "\"resolved\""},
	{"npm-shrinkwrap.json", check_lock, "\"resolved\""},
	{"yarn.lock", check_lock, "  resol"},
	{"pnpm-lock.yaml", check_lock, " resolution:"},
	{"bun.lock", check_lock, "\": [\""},
	{"pip.conf", check_absent, NULL},
	{".venv/pip.conf", check_absent, NULL},
	{"venv/pip.conf", check_absent, NULL},
	{"pip.py", check_absent, NULL},
	{"pip/__init__.py", check_absent, NULL},
	{"uv.toml", check_words, " index find-links build binary python \\u "},
	{"pyproject.toml", check_words,
         " uv.index uv.sources uv.pip index-url find-links no-build no-binary git+ file: backend-path "},
	{"setup.py", check_absent, NULL},
	{"hatch_build.py", check_absent, NULL},
	{"uv.lock", check_words, " git+ ?rev= ?branch= ?tag= .git# "},
	{"Cargo.toml", check_keys, " git registry registry-index "},
	{"Cargo.lock", check_words, " \"git+ "},
	{".cargo/config.toml", check_words, CARGO_SETTINGS},
	{".cargo/config", check_words, CARGO_SETTINGS},
	{"rust-toolchain.toml", check_keys, " path "},
	{"rust-toolchain", check_words, " path / "},
};

bool install_file_is_known(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(install_files); i++)
		if (strcasecmp(path_last_name(install_files[i].name), name) == 0)
			return true;
	return false;
}

/* If it doesn't, the registries are those that the user's own configuration names. */
static bool lists_registries(const struct evaluation *eval)
{
	return eval->policy->sandbox.network.registries.count > 0;
}

static bool is_listed_registry(const struct evaluation *eval, const char *url)
{
	struct endpoint endpoint;

	return text_starts_with(url, "http") && endpoint_from_url(url, &endpoint) &&
	       domain_judge(&eval->policy->sandbox.network, NETWORK_REGISTRIES, &endpoint)
	                       .outcome == DOMAIN_ALLOWED;
}

static const char *elsewhere(struct evaluation *eval, const char *url)
{
	return is_listed_registry(eval, url)
	               ? NULL
	               : arena_printf(eval->arena, "names %s, which is not one of the registries",
	                              url_without_login(eval->arena, url));
}

static const char *foreign_dependency(struct evaluation *eval, json_t *group)
{
	const char *name;
	json_t *value;

	json_object_foreach(group, name, value)
	{
		const char *version = json_string_value(value);
		const char *nested = json_is_object(value) ? foreign_dependency(eval, value) : NULL;
		if (nested)
			return nested;
		if (version && !install_version_is_plain(version + (*version == '$')) &&
		    !text_starts_with(version, "workspace:") &&
		    !text_starts_with(version, "catalog:"))
			return arena_printf(eval->arena, "takes %s from %s, not from a registry",
			                    name, url_without_login(eval->arena, version));
	}
	return NULL;
}

static const char *check_manifest(struct evaluation *eval, const struct install_file *file,
                                  struct buffer *text)
{
	static const char *const groups[] = {
		"dependencies",     "devDependencies", "optionalDependencies",
		"peerDependencies", "overrides",       "resolutions"};
	const char *json = buffer_text(text);
	json_t *root =
		json_loads(text_starts_with(json, "\xef\xbb\xbf") ? json + 3 : json, 0, NULL);

	(void)file;
	if (!root)
		return "is not valid JSON";
	json_hold(eval->arena, root);
	const char *problem = foreign_dependency(
		eval, json_object_get(json_object_get(root, "pnpm"), "overrides"));
	for (size_t i = 0; i < COUNT_OF(groups) && !problem; i++)
		problem = foreign_dependency(eval, json_object_get(root, groups[i]));
	const char *manager = json_string_value(json_object_get(root, "packageManager"));
	if (!problem && manager && strchr(manager, ':'))
		return "takes its package manager from an address";
	/* Yarn builds a package that is marked so, whatever enableScripts says. */
	return problem || !json_object_get(root, "dependenciesMeta") || !strstr(json, "\"built\"")
	               ? problem
	               : "turns a package's scripts back on";
}

/* Lines of `key=value`, `key value` or `key: value`. A key that isn't known is a problem. */
static const char *check_settings(struct evaluation *eval, const struct install_file *file,
                                  struct buffer *text)
{
	const char *line = buffer_text(text);

	for (line += text_starts_with(line, "\xef\xbb\xbf") ? 3 : 0;
	     *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\r\n")) {
		const size_t length = strcspn(line, *line == '@' ? "= \t\r\n" : "=: \t\r\n");
		const char *key = arena_strndup(eval->arena, line, length);
		const char *value = line + length + strspn(line + length, "=: \t\"'");
		value = arena_strndup(eval->arena, value, strcspn(value, "\"'\r\n"));
		if (*line == '#' || *line == ';' ||
		    install_word_is_listed(key, length, file->words) ||
		    (text_equal(key, "ignore-scripts") && text_equal(value, "true")) ||
		    (text_equal(key, "enableScripts") && text_equal(value, "false")))
			continue;
		/* A registry's token changes nothing about what is installed. */
		if (text_starts_with(key, "//") && line[strcspn(line, "_=\r\n")] == '_')
			continue;
		if (!text_ends_with(key, "registry") && !text_equal(key, "npmRegistryServer"))
			return arena_printf(eval->arena, "sets %s", key);
		if (!is_listed_registry(eval, value))
			return elsewhere(eval, value);
	}
	return NULL;
}

static const char *check_words(struct evaluation *eval, const struct install_file *file,
                               struct buffer *text)
{
	for (const char *at = file->words + 1; *at; at += strcspn(at, " ") + 1) {
		const char *word = arena_strndup(eval->arena, at, strcspn(at, " "));
		if (strstr(buffer_text(text), word))
			return arena_printf(eval->arena, "mentions '%s'", word);
	}
	return NULL;
}

/* Finds `key =` anywhere in a TOML file. */
static const char *check_keys(struct evaluation *eval, const struct install_file *file,
                              struct buffer *text)
{
	const char *start = buffer_text(text);

	for (const char *sign = start; (sign = strchr(sign, '=')); sign++) {
		const char *end = sign, *key;
		while (end > start && strchr(" \t\"'", end[-1]))
			end--;
		for (key = end; key > start && !strchr(" \t\r\n\"'{,.=", key[-1]);)
			key--;
		if (install_word_is_listed(key, (size_t)(end - key), file->words))
			return arena_printf(eval->arena, "sets %.*s", (int)(end - key), key);
	}
	return NULL;
}

/* Looks at the addresses on the lines that say where a package comes from. */
static const char *check_lock(struct evaluation *eval, const struct install_file *file,
                              struct buffer *text)
{
	for (const char *at = buffer_text(text); (at = strstr(at, file->words));) {
		const size_t length = strcspn(at, "\n");
		const char *line = arena_strndup(eval->arena, at, length),
			   *url = strstr(line, "://");
		at += length;
		if (strstr(line, "github:") || strstr(line, "git+") || strstr(line, "file:"))
			return "takes a package from a repository or a path";
		/* Without a list only the proxy learns the hosts; the shape is a registry's. */
		if (!lists_registries(eval) && strstr(line, "/-/") && strstr(line, ".tgz"))
			continue;
		while (url && url > line && url[-1] >= 'a' && url[-1] <= 'z')
			url--;
		const char *problem = url ? elsewhere(eval, arena_strndup(eval->arena, url,
		                                                          strcspn(url, "\",} \r")))
		                          : NULL;
		if (problem)
			return problem;
	}
	return NULL;
}

static const char *check_absent(struct evaluation *eval, const struct install_file *file,
                                struct buffer *text)
{
	(void)eval;
	(void)file;
	(void)text;
	return "can change what the install does";
}

static const char *check_file(struct evaluation *eval, const struct install_file *file,
                              const char *folder)
{
	const char *path = path_join(eval->arena, folder, file->name);
	struct buffer text = {.arena = eval->arena};
	const int error = file_read(path, FILE_LIMIT, &text);

	if (error == ENOENT || error == ENOTDIR)
		return NULL;
	const bool readable = !error && strlen(buffer_text(&text)) == text.length;
	const char *problem = readable ? file->check(eval, file, &text) : "can't be read as text";
	return problem ? arena_printf(eval->arena, "%s %s", evaluation_shown_path(eval, path),
	                              problem)
	               : NULL;
}

static void close_folder(void *data)
{
	DIR **folder = data;

	if (*folder)
		closedir(*folder);
	*folder = NULL;
}

static void add_folders_in(struct arena *arena, const char *path, string_list *folders)
{
	DIR **folder = ARENA_NEW(arena, DIR *);

	arena_defer(arena, close_folder, folder);
	*folder = opendir(path);
	if (!*folder && errno == ENOMEM)
		arena_fail(arena);
	for (const struct dirent *entry; *folder && (entry = readdir(*folder));)
		if (entry->d_type != DT_REG && *entry->d_name != '.' &&
		    !text_equal(entry->d_name, "node_modules"))
			VECTOR_PUSH(arena, *folders, path_join(arena, path, entry->d_name));
	close_folder(folder);
}

static bool has_members(struct arena *arena, const char *folder)
{
	struct buffer manifest = {.arena = arena};

	file_read(path_join(arena, folder, "package.json"), FILE_LIMIT, &manifest);
	return strstr(buffer_text(&manifest), "\"workspaces\"") ||
	       layer_file_exists(path_join(arena, folder, "pnpm-workspace.yaml"));
}

/* The folders that may be members of a monorepo; more than MOST_FOLDERS if it is cut short. */
static string_list members_of(struct arena *arena, const char *root)
{
	string_list folders = {0};
	size_t next = 0;

	if (has_members(arena, root))
		add_folders_in(arena, root, &folders);
	for (unsigned depth = 1; depth < MEMBER_DEPTH; depth++)
		for (const size_t end = folders.count; next < end && folders.count <= MOST_FOLDERS;
		     next++)
			add_folders_in(arena, folders.items[next], &folders);
	return folders;
}

/* An install at the root of a monorepo also installs what its members' manifests name. */
static const char *check_members(struct evaluation *eval, const char *root)
{
	const string_list folders = members_of(eval->arena, root);
	const char *problem =
		folders.count > MOST_FOLDERS ? "the project has too many folders to check" : NULL;

	for (size_t i = 0; i < folders.count && !problem; i++)
		problem = check_file(eval, &install_files[0], folders.items[i]);
	return problem;
}

const char *install_member_with_programs(struct evaluation *eval, const struct invocation *command)
{
	struct arena *arena = eval->arena;
	const struct install_form form = install_form_of(command);

	/* A query has nothing to rebuild, and links nothing. */
	if (!command->cwd || !form.subcommand || !*form.manager.rebuild)
		return NULL;
	for (const char *root = roots_resolve(arena, command->cwd);
	     path_is_within(root, eval->checker->roots.workspace);
	     root = path_parent(arena, root)) {
		const string_list folders = members_of(arena, root);
		VECTOR_EACH(folder, folders) {
			struct buffer manifest = {.arena = arena};
			file_read(path_join(arena, *folder, "package.json"), FILE_LIMIT, &manifest);
			if (strstr(buffer_text(&manifest), "\"bin\""))
				return *folder;
		}
	}
	return NULL;
}

/* Even `npm view` parses it, and quotes what isn't JSON, such as the file with its token. */
static const char *check_linked_manifest(struct evaluation *eval, const char *folder)
{
	struct stat status;

	return lstat(path_join(eval->arena, folder, "package.json"), &status) == 0 &&
	                       S_ISLNK(status.st_mode)
	               ? check_file(eval, &install_files[0], folder)
	               : NULL;
}

/* The caller's own variables are trusted, but for those that outrank the install's. */
static const char *check_variable(struct evaluation *eval, enum ecosystem ecosystem,
                                  const char *variable)
{
	static const char *const sources[] = {
		[ECOSYSTEM_NODE] =
			" npm_config_registry pnpm_config_registry yarn_registry yarn_npm_registry_server bun_config_registry ",
		[ECOSYSTEM_PYTHON] =
			" pip_index_url pip_extra_index_url uv_index uv_index_url uv_default_index uv_extra_index_url ",
		[ECOSYSTEM_GO] = " ",
		[ECOSYSTEM_RUST] = " ",
	};
	static const char *const switches[] = {
		[ECOSYSTEM_NODE] = " npm_config_ignore_scripts npm_config_ignore-scripts ",
		[ECOSYSTEM_PYTHON] = " pip_no_binary uv_no_binary pip_requirement pip_editable ",
		[ECOSYSTEM_GO] = " ",
		[ECOSYSTEM_RUST] = " ",
	};
	const size_t length = strcspn(variable, "=");
	const char *value = variable + length + (variable[length] != '\0');
	char *name = arena_strndup(eval->arena, variable, length);

	for (char *letter = name; *letter; letter++)
		*letter = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
	const char *problem = NULL;
	if (*value && lists_registries(eval) &&
	    install_word_is_listed(name, length, sources[ecosystem]))
		problem = elsewhere(eval, value);
	else if (install_word_is_listed(name, length, switches[ecosystem]) &&
	         !text_equal(value, "true"))
		problem = "lets packages run code";
	return problem ? arena_printf(eval->arena, "the variable %.*s %s", (int)length, variable,
	                              problem)
	               : NULL;
}

const char *install_surroundings_problem(struct evaluation *eval, const struct manager *manager,
                                         const char *folder)
{
	const char *workspace = eval->checker->roots.workspace, *problem = NULL;

	for (const char *const *variable = child_own_environment(); *variable && !problem;
	     variable++)
		problem = check_variable(eval, manager->ecosystem, *variable);
	for (; !problem && path_is_within(folder, workspace);
	     folder = path_parent(eval->arena, folder)) {
		if (manager->ecosystem == ECOSYSTEM_NODE)
			problem = check_members(eval, folder);
		if (manager->ecosystem == ECOSYSTEM_NODE && !problem)
			problem = check_linked_manifest(eval, folder);
		for (size_t i = 0; i < COUNT_OF(install_files) && !problem; i++)
			if (words_contain(manager->files, install_files[i].name))
				problem = check_file(eval, &install_files[i], folder);
	}
	return problem;
}
