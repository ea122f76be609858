/* Claude Code, from its documentation. A hook's `allow` approves the rewritten command. */
#include "cmdcheck/hosts/permissions.h"
#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

#ifdef __APPLE__
#define CLAUDE_MANAGED "/Library/Application Support/ClaudeCode"
#else
#define CLAUDE_MANAGED "/etc/claude-code"
#endif

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const char *shell = getenv("CLAUDE_CODE_SHELL");

	(void)arena;
	request->shell = host_shell_of(shell && *shell ? shell : getenv("SHELL"));
	request->call.project = host_path_variable("CLAUDE_PROJECT_DIR");
	request->project_is_stated = request->call.project != NULL;
	host_read_permission_mode(request);
	return NULL;
}

static const char *add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits)
{
	static const struct permissions_dialect dialect = {"Bash", "Read", "Edit", false};
	const char *folder = host_folder(arena, &host_claude, checker->roots.home);
	const struct permissions_file files[] = {
		{path_join(arena, folder, "settings.json"), folder},
		{path_join(arena, call->project, ".claude/settings.json"), call->project},
		{path_join(arena, call->project, ".claude/settings.local.json"), call->project},
		{CLAUDE_MANAGED "/managed-settings.json", CLAUDE_MANAGED},
	};
	string_list more = {0};
	const char *problem =
		settings_list(arena, CLAUDE_MANAGED "/managed-settings.d", ".json", &more);

	for (size_t i = 0; i < COUNT_OF(files) && !problem; i++)
		problem = permissions_add(arena, &dialect, &files[i], call, limits);
	for (size_t i = 0; i < more.count && !problem; i++)
		problem = permissions_add(arena, &dialect,
		                          &(struct permissions_file){more.items[i], CLAUDE_MANAGED},
		                          call, limits);
	return problem;
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *settings)
{
	(void)arena, (void)folder;
	if (json_is_true(json_object_get(settings, "disableAllHooks")))
		return "disableAllHooks is set";
	if (json_is_true(json_object_get(json_object_get(settings, "sandbox"), "enabled")))
		return "its own sandbox is on, and wrapped commands can't start inside that";
	return NULL;
}

const struct host host_claude = {
	.name = "claude",
	.title = "Claude Code",
	.traits = HOST_KEEPS_FOLDER,
	.folder = ".claude",
	.folder_variable = "CLAUDE_CONFIG_DIR",
	.settings_file = "settings.json",
	.command_key = "command",
	.events = {{"PreToolUse", "Bash", false,
                    "{\"matcher\":\"Bash\",\"hooks\":[{\"type\":\"command\",\"timeout\":30}]}"}},
	.environment = (const char *const[]){"CLAUDECODE=1", "GIT_EDITOR=true", NULL},
	.read = read_request,
	.add_rules = add_rules,
	.reply = host_reply_as_claude,
	.obstacle = obstacle,
};
