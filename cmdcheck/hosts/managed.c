#include "cmdcheck/hosts/managed.h"

#include <glob.h>

#ifdef __APPLE__
#define BY_SYSTEM(on_linux, on_macos) "/Library/Application Support/" on_macos
#else
#define BY_SYSTEM(on_linux, on_macos) "/etc/" on_linux
#endif

static const struct {
	const char *host, *pattern;
} managed_files[] = {
	{"claude", BY_SYSTEM("claude-code", "ClaudeCode") "/managed-settings.json"},
	{"claude", BY_SYSTEM("claude-code", "ClaudeCode") "/managed-settings.d/*.json"},
	{"codex", "/etc/codex/hooks.json"},
	{"gemini", BY_SYSTEM("gemini-cli", "GeminiCli") "/settings.json"},
	{"cursor", BY_SYSTEM("cursor", "Cursor") "/hooks.json"},
	{"copilot", "/etc/github-copilot/policy.d/*.json"},
};

string_list host_managed_files(struct arena *arena, const struct host *host)
{
	string_list files = {0};
	glob_t found;

	for (size_t i = 0; i < COUNT_OF(managed_files); i++) {
		if (!text_equal(managed_files[i].host, host->name) ||
		    glob(managed_files[i].pattern, 0, NULL, &found) != 0)
			continue;
		for (size_t k = 0; k < found.gl_pathc; k++)
			VECTOR_PUSH(arena, files, arena_strdup(arena, found.gl_pathv[k]));
		globfree(&found);
	}
	return files;
}
