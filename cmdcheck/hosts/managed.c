#include "cmdcheck/hosts/managed.h"

#include "cmdcheck/hosts/settings.h"

#include <glob.h>

static const struct {
	const char *host, *pattern;
} managed_files[] = {
	{"claude", MANAGED_CLAUDE_FILE},
	{"claude", MANAGED_CLAUDE_PARTS "/*.json"},
	{"codex", MANAGED_CODEX "/hooks.json"},
	{"gemini", MANAGED_GEMINI_FILE},
	{"cursor", MANAGED_CURSOR "/hooks.json"},
	{"copilot", MANAGED_COPILOT "/policy.d/*.json"},
	{"opencode", MANAGED_OPENCODE "/opencode.json"},
	{"opencode", MANAGED_OPENCODE "/opencode.jsonc"},
};

/* No plugin is loaded from the managed folder unless its settings list it, alone or with options.
 */
static void add_listed_plugins(struct arena *arena, const char *file, string_list *files)
{
	static const char scheme[] = "file://";
	const char *text;
	const json_t *entry;
	json_t *settings;

	if (settings_read(arena, file, &text, &settings))
		return;
	SETTINGS_EACH(entry, json_object_get(settings, "plugin")) {
		const char *name =
			json_string_value(json_is_array(entry) ? json_array_get(entry, 0) : entry);
		if (name && text_starts_with(name, scheme))
			name += strlen(scheme);
		if (name && (*name == '/' || *name == '.'))
			VECTOR_PUSH(arena, *files,
			            path_clean(arena, path_parent(arena, file), name));
	}
}

string_list host_managed_files(struct arena *arena, const struct host *host)
{
	string_list files = {0};
	glob_t found;

	for (size_t i = 0; i < COUNT_OF(managed_files); i++) {
		if (!text_equal(managed_files[i].host, host->name) ||
		    glob(managed_files[i].pattern, 0, NULL, &found) != 0)
			continue;
		for (size_t k = 0; k < found.gl_pathc; k++) {
			const char *file = arena_strdup(arena, found.gl_pathv[k]);
			if (host->plugin)
				add_listed_plugins(arena, file, &files);
			else
				VECTOR_PUSH(arena, files, file);
		}
		globfree(&found);
	}
	return files;
}
