/*
 * Opens what PATH leads to: its folders, the programs behind their links and shims, and the
 * installation around each. A tool's own folder, such as ~/.fly, often holds a login beside its
 * bin folder, so there only the usual parts of an installation are opened.
 */
#include "policy/rules/home_survey.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHIM_SIZE = 4096, MOST_SCANNED = 1000 };

static const char *const program_folders[] = {"bin", "sbin", "shims", "condabin", ".bin"};
/* clang-format off */
static const char *const installed_parts[] = {
	"bin", "sbin", "shims", "lib", "lib32", "lib64", "libs", "libexec", "share", "include", "man",
	"node_modules", "vendor", "dist", "src", "pkg", "pkgs", "packages", "plugins", "modules",
	"versions", "installs", "toolchains", "releases", "current", "runtime", "runtimes", "sdk",
	"jre", "jdk", "venv", "envs", "tools", "assets", "resources", "templates", "package.json",
	"VERSION", "version", "release",
};
/* clang-format on */
/* A folder with one of these is an environment, and nothing else. */
static const char *const environment_marks[] = {"pyvenv.cfg", "conda-meta"};
static const char *const script_endings[] = {".js", ".mjs", ".cjs", ".py", ".rb", ".jar", ".phar"};

static void open_program(struct survey *survey, const char *path);

static bool is_new(struct survey *survey, const char *path)
{
	void **slot = table_slot(survey->arena, &survey->scanned, path, strlen(path));
	const bool fresh = !*slot;

	*slot = survey;
	return fresh && survey->scanned.count < MOST_SCANNED;
}

static bool is_closed(const struct survey *survey, const char *path)
{
	return home_closes(survey->view, survey->roots, path);
}

static void open_path(struct survey *survey, const char *path)
{
	const struct survey_end end = survey_follow(survey, path);

	survey_open(survey, &end);
}

static bool is_environment(struct survey *survey, const char *folder)
{
	for (size_t i = 0; i < COUNT_OF(environment_marks); i++)
		if (survey_type(survey, path_join(survey->arena, folder, environment_marks[i])))
			return true;
	return false;
}

/* Opens the installation around a folder of programs. */
static void open_installation(struct survey *survey, const char *folder)
{
	struct arena *arena = survey->arena;

	if (!is_closed(survey, folder) || survey_is_shared(survey, folder))
		return;
	const char *own = folder;
	while (!survey_is_shared(survey, path_parent(arena, own)))
		own = path_parent(arena, own);
	const char *packages = strstr(folder, "/node_modules/");
	const char *top =
		packages
			? arena_printf(arena, "%.*s/node_modules", (int)(packages - folder), folder)
		: TEXT_IN(path_last_name(folder), program_folders) ? path_parent(arena, folder)
								   : folder;
	if (survey_is_shared(survey, top)) {
		open_path(survey, folder);
		return;
	}
	VECTOR_EACH(path, *survey_list(survey, own))
		if (TEXT_IN(path_last_name(*path), installed_parts))
			open_path(survey, *path);
	if (!text_equal(top, own) || is_environment(survey, top))
		open_path(survey, top);
}

static bool is_program(const char *path)
{
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(script_endings); i++)
		if (text_ends_with(path, script_endings[i]))
			return true;
	return stat(path, &status) == 0 && (status.st_mode & S_IXUSR);
}

/* The rest of a path that starts with one of HOME's spellings; else NULL. */
static const char *below_home(const struct survey *survey, const char *word)
{
	const char *const spellings[] = {survey->roots->home, getenv("HOME"), "$HOME", "${HOME}",
	                                 "~"};

	for (size_t i = 0; i < COUNT_OF(spellings); i++)
		if (spellings[i] && text_starts_with(word, spellings[i])) {
			const char *rest = word + strlen(spellings[i]);
			rest += *rest == '"';
			if (*rest == '/')
				return rest + 1;
		}
	return NULL;
}

/* A shim starts its interpreter, what it passes its arguments to, and what lies in a bin folder. */
static void follow_shim_line(struct survey *survey, const char *line)
{
	const bool starts = text_starts_with(line, "#!") || strstr(line, "exec") ||
	                    strstr(line, "$@") || strstr(line, "$*");

	if (*line == '#' && line[1] != '!')
		return;
	for (const char *at = line; (at = strpbrk(at, "/$~")); at++) {
		const char *rest = below_home(survey, at);
		if (!rest)
			continue;
		const char *path = arena_strndup(survey->arena, rest, strcspn(rest, " \t\"';)"));
		if (starts || strstr(path, "/bin/"))
			open_program(survey, path);
	}
}

static void follow_shim(struct survey *survey, const char *path)
{
	char text[SHIM_SIZE + 1];
	const int file = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);

	if (file < 0)
		return;
	const ssize_t size = read(file, text, SHIM_SIZE);
	close(file);
	if (size < 2 || text[0] != '#' || text[1] != '!' || survey_is_writable(survey, path))
		return;
	text[size] = '\0';
	for (char *state, *line = strtok_r(text, "\r\n", &state); line;
	     line = strtok_r(NULL, "\r\n", &state))
		follow_shim_line(survey, line);
}

static void open_program(struct survey *survey, const char *path)
{
	struct arena *arena = survey->arena;
	const struct survey_end end = survey_follow(survey, path);

	if (end.type != DT_REG)
		return;
	bool needs_opening = is_closed(survey, end.path);
	VECTOR_EACH(link, end.links)
		needs_opening |= is_closed(survey, *link);
	if (needs_opening) {
		/* An executable ~/.zshrc is still no program. */
		const char *folder = path_parent(arena, end.path);
		if (!is_program(end.path) || text_equal(folder, survey->roots->home))
			return;
		/* A virtual environment's python is a link out of it. */
		VECTOR_EACH(link, end.links)
			open_installation(survey, path_parent(arena, *link));
		open_installation(survey, folder);
		survey_open(survey, &end);
	}
	if (path_is_within(end.path, survey->roots->home) && is_new(survey, end.path))
		follow_shim(survey, end.path);
}

/* The programs of a toolchain lead nowhere else, and reading them all would slow each launch. */
static bool is_in_toolchain(const struct survey *survey, const char *folder, size_t known)
{
	if (survey_is_shared(survey, path_parent(survey->arena, folder)))
		return false;
	for (size_t i = 0; i < known; i++)
		if (path_is_within(folder, survey->view->opened.items[i]))
			return true;
	return false;
}

static void open_path_entry(struct survey *survey, const char *entry, size_t known)
{
	const struct survey_end end = survey_follow(survey, entry);

	if (end.type != DT_DIR)
		return;
	VECTOR_EACH(link, end.links)
		if (is_closed(survey, *link))
			VECTOR_PUSH(survey->arena, survey->view->links, *link);
	const bool in_home =
		path_is_within(end.path, survey->roots->home) || is_closed(survey, end.path);
	/* Of the system's folders, this is the one that people put links in. */
	if ((!in_home && !text_equal(end.path, "/usr/local/bin")) || !is_new(survey, end.path) ||
	    is_in_toolchain(survey, end.path, known) || survey_is_writable(survey, end.path))
		return;
	open_installation(survey, end.path);
	VECTOR_EACH(path, *survey_list(survey, end.path))
		if (in_home || survey_type(survey, *path) == DT_LNK)
			open_program(survey, *path);
}

void survey_open_programs(struct survey *survey)
{
	const size_t known = survey->view->opened.count;
	const char *list = getenv("PATH");

	for (size_t length; list && *list; list += length + (list[length] == ':')) {
		length = strcspn(list, ":");
		if (*list == '/')
			open_path_entry(survey, arena_strndup(survey->arena, list, length), known);
	}
}
