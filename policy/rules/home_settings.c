/* Tools' settings that may share a file with a credential, and the files that they name. */
#include "policy/rules/home_survey.h"

#include "base/file.h"
#include "policy/rules/settings_copy.h"

#include <dirent.h>
#include <strings.h>

enum { SETTINGS_LIMIT = 1 << 20, INCLUDE_DEPTH = 10 /* git's own */, MOST_INCLUDES = 100 };

/* `variables` name another file for the tool to read instead. */
static const struct settings_file {
	const char *name;
	enum settings_format format;
	const char *variables;
} files[] = {
	{".gitconfig", SETTINGS_GIT, "GIT_CONFIG_GLOBAL"},
	{".config/git/config", SETTINGS_GIT, "GIT_CONFIG_GLOBAL"},
	{".npmrc", SETTINGS_LINES, HOME_NPM_VARIABLES},
	{".config/pnpm/rc", SETTINGS_LINES, ""},
	{".config/pnpm/auth.ini", SETTINGS_LINES, ""},
	{".config/pnpm/config.yaml", SETTINGS_YAML, ""},
	{"Library/Preferences/pnpm/rc", SETTINGS_LINES, ""},
	{"Library/Preferences/pnpm/config.yaml", SETTINGS_YAML, ""},
	{".yarnrc", SETTINGS_LINES, ""},
	{".yarnrc.yml", SETTINGS_YAML, ""},
	{".bunfig.toml", SETTINGS_LINES, ""},
	{".config/.bunfig.toml", SETTINGS_LINES, ""},
	{".config/pip/pip.conf", SETTINGS_LINES, "PIP_CONFIG_FILE"},
	{".pip/pip.conf", SETTINGS_LINES, "PIP_CONFIG_FILE"},
	{"Library/Application Support/pip/pip.conf", SETTINGS_LINES, "PIP_CONFIG_FILE"},
	{".config/uv/uv.toml", SETTINGS_LINES, "UV_CONFIG_FILE"},
	{".config/pypoetry/config.toml", SETTINGS_LINES, ""},
	{".config/pdm/config.toml", SETTINGS_LINES, ""},
	{".condarc", SETTINGS_YAML, "CONDARC"},
	{".conda/.condarc", SETTINGS_YAML, ""},
	{".config/conda/.condarc", SETTINGS_YAML, ""},
	{".mambarc", SETTINGS_YAML, "MAMBARC"},
	{".config/mise/config.toml", SETTINGS_LINES, "MISE_GLOBAL_CONFIG_FILE"},
	{".config/mise/settings.toml", SETTINGS_LINES, ""},
	{".config/mise.toml", SETTINGS_LINES, ""},
	{".mise.toml", SETTINGS_LINES, ""},
	{".cargo/config.toml", SETTINGS_LINES, ""},
	{".cargo/config", SETTINGS_LINES, ""},
	{".config/go/env", SETTINGS_LINES, "GOENV"},
	{"Library/Application Support/go/env", SETTINGS_LINES, "GOENV"},
	{".m2/settings.xml", SETTINGS_XML, ""},
	{".gradle/gradle.properties", SETTINGS_PROPERTIES, ""},
	{".nuget/NuGet/NuGet.Config", SETTINGS_XML, ""},
	{".gemrc", SETTINGS_YAML, ""},
};

/* Keys whose value is a file or folder that the tool reads. `path` is git's include. */
static const char *const file_keys[] = {
	"path",      "excludesfile",       "attributesfile", "hookspath", "template", "templatedir",
	"sslcainfo", "allowedsignersfile", "ignorerevsfile", "cafile",    "cert",     "cainfo",
};

static void add_file(struct survey *survey, struct settings_file file, int depth);

static const char *value_as_path(struct survey *survey, const char *value, const char *folder)
{
	struct arena *arena = survey->arena;

	value += strspn(value, " \t");
	const bool quoted = *value == '"' || *value == '\'';
	size_t length = strcspn(value + quoted, quoted ? "\"'\r\n" : "#;\r\n");
	while (!quoted && length && strchr(" \t", value[length - 1]))
		length--;
	value = arena_strndup(arena, value + quoted, length);
	if (text_starts_with(value, "~/"))
		return path_join(arena, survey->roots->home, value + 2);
	return *value == '/' ? value : *value && folder ? path_join(arena, folder, value) : NULL;
}

static void open_named_files(struct survey *survey, const struct settings_file *file,
                             const char *text, int depth)
{
	for (const char *at = text; *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\r\n")) {
		if (*at == '[')
			at += strcspn(at, "]\r\n");
		at += strspn(at, "] \t");
		const size_t length = strcspn(at, " \t=\r\n");
		const char *sign = at + length + strspn(at + length, " \t");
		for (size_t i = 0; i < COUNT_OF(file_keys) && *sign == '='; i++) {
			const bool includes = i == 0;
			if (strlen(file_keys[i]) != length ||
			    strncasecmp(at, file_keys[i], length) != 0 ||
			    (includes && file->format != SETTINGS_GIT))
				continue;
			const char *path = value_as_path(
				survey, sign + 1,
				includes ? path_parent(survey->arena, file->name) : NULL);
			if (path && includes) {
				add_file(survey, (struct settings_file){path, SETTINGS_GIT, ""},
				         depth + 1);
			} else if (path) {
				const struct survey_end end = survey_follow(survey, path);
				survey_open(survey, &end);
			}
		}
	}
}

/* A secret needs to be named exactly. For other settings, any rule or grant around them will do. */
static bool is_opened_whole(const struct survey *survey, const char *name, const char *path,
                            bool is_secret)
{
	VECTOR_EACH(grant, survey->rules.grants)
		if (text_equal(grant->value, path))
			return true;
	return !is_secret && (access_is_named(&survey->rules, survey->roots, name) ||
	                      access_is_named(&survey->rules, survey->roots, path));
}

static void add_file(struct survey *survey, struct settings_file file, int depth)
{
	struct arena *arena = survey->arena;
	const struct survey_end end = survey_follow(survey, file.name);
	struct buffer text = {.arena = arena};

	if (end.type != DT_REG || depth > INCLUDE_DEPTH || survey->scanned.count > MOST_INCLUDES)
		return;
	const char *folder =
		survey_follow(survey,
	                      path_parent(arena, path_clean(arena, survey->roots->home, file.name)))
			.path;
	if (!folder)
		return;
	const char *name = file.name = path_join(arena, folder, path_last_name(file.name));
	void **seen = table_slot(arena, &survey->scanned, name, strlen(name));
	if (*seen)
		return;
	*seen = survey;
	if (path_is_within(name, survey->roots->workspace))
		return;
	const struct access access = access_to_read(&survey->rules, survey->roots, name);
	const bool is_secret = access.outcome == ACCESS_SECRET;
	const struct access target = access_to_read(&survey->rules, survey->roots, end.path);
	if (access.outcome == ACCESS_DENIED || target.outcome == ACCESS_DENIED ||
	    (is_secret && (depth || !path_name_matches(path_last_name(access.builtin->text),
	                                               path_last_name(name), CASE_FOLDED))) ||
	    (target.outcome == ACCESS_SECRET && !is_secret) ||
	    (access.outcome == ACCESS_OUTSIDE && survey->rules.home == HOME_HIDDEN))
		return;
	/* A command that could write the file must not choose what the next one may read. */
	const bool is_trusted =
		!survey_is_writable(survey, end.path) ||
		access_to_write(&survey->rules, survey->roots, name).outcome == ACCESS_PROTECTED;
	if (file_read(end.path, SETTINGS_LIMIT, &text) != 0)
		return;
	const char *copy = settings_copy(arena, file.format, &text, is_secret);
	if (copy && !is_opened_whole(survey, name, end.path, is_secret))
		VECTOR_PUSH(arena, survey->view->copies,
		            (struct home_copy){
				    name, end.path, copy, file.variables, {ANCHOR_ROOT, name + 1}});
	survey_open(survey, &end);
	if (is_trusted)
		open_named_files(survey, &file, buffer_text(&text), depth);
}

void survey_settings(struct survey *survey)
{
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		struct settings_file file = files[i];
		string_list names = survey_spellings(survey, file.name);
		for (const char *at = file.variables; *at; at += strspn(at, " ")) {
			const size_t length = strcspn(at, " ");
			const char *moved =
				survey_variable(arena_strndup(survey->arena, at, length));
			if (moved)
				VECTOR_PUSH(survey->arena, names, moved);
			at += length;
		}
		VECTOR_EACH(name, names) {
			file.name = *name;
			add_file(survey, file, 0);
		}
	}
}
