/* Claude Code. A hook's `allow` approves the rewritten command. */
#include "base/file.h"
#include "cmdcheck/hosts/claude_monitor.h"
#include "cmdcheck/hosts/claude_skill.h"
#include "cmdcheck/hosts/permissions.h"
#include "cmdcheck/hosts/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#define CLAUDE_MANAGED "/Library/Application Support/ClaudeCode"
#else
#define CLAUDE_MANAGED "/etc/claude-code"
#endif

#define OUT_OF_DATE "the hook doesn't cover the Monitor tool: run `cmdcheck install claude` again"

typedef VECTOR(struct permissions_file) permissions_files;

/* The path in a file of git's, from `folder`; NULL if there is no such file. */
static const char *git_pointer(struct arena *arena, const char *folder, const char *name,
                               const char *label)
{
	struct buffer content = {.arena = arena};

	if (file_read(path_join(arena, folder, name), PATH_MAX, &content) != 0 ||
	    !text_starts_with(buffer_text(&content), label))
		return NULL;
	const char *path = buffer_text(&content) + strlen(label);
	return path_clean(arena, folder, arena_strndup(arena, path, strcspn(path, "\r\n")));
}

static const char *checkout_of(struct arena *arena, const char *folder)
{
	for (const char *at = folder; at[1]; at = path_parent(arena, at))
		if (access(path_join(arena, at, ".git"), F_OK) == 0)
			return at;
	return folder;
}

/* Of a linked worktree; otherwise the checkout itself. */
static const char *main_checkout_of(struct arena *arena, const char *checkout)
{
	const char *own = git_pointer(arena, checkout, ".git", "gitdir: ");
	const char *common = own ? git_pointer(arena, own, "commondir", "") : NULL;

	if (!common)
		return checkout;
	return text_equal(path_last_name(common), ".git") ? path_parent(arena, common) : common;
}

/*
 * Local settings count from the top of the main checkout too, wherever in the repository the chat
 * starts. A path such as /secret in them is taken from each of the places that it could mean.
 */
static void add_local_files(struct arena *arena, const char *project, permissions_files *files)
{
	const char *checkout = checkout_of(arena, project);
	const char *const places[] = {project, checkout, main_checkout_of(arena, checkout)};
	string_list roots = {0};

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (i && text_equal(places[i], places[i - 1]))
			continue;
		const char *path = path_join(arena, places[i], ".claude/settings.local.json");

		VECTOR_PUSH(arena, roots, places[i]);
		VECTOR_EACH(root, roots)
			VECTOR_PUSH(arena, *files, (struct permissions_file){path, *root, *root});
	}
}

static const char *find_settings(struct arena *arena, const char *home, const char *project,
                                 permissions_files *files)
{
	const char *folder = host_folder(arena, &host_claude, home);
	string_list managed = {0};

	VECTOR_PUSH(
		arena, *files,
		(struct permissions_file){path_join(arena, folder, "settings.json"), folder, NULL});
	VECTOR_PUSH(arena, *files,
	            (struct permissions_file){path_join(arena, project, ".claude/settings.json"),
	                                      project, NULL});
	add_local_files(arena, path_clean(arena, "/", project), files);
	VECTOR_PUSH(arena, managed, CLAUDE_MANAGED "/managed-settings.json");
	const char *problem =
		settings_list(arena, CLAUDE_MANAGED "/managed-settings.d", ".json", &managed);
	VECTOR_EACH(path, managed)
		VECTOR_PUSH(arena, *files, (struct permissions_file){*path, CLAUDE_MANAGED, NULL});
	return problem;
}

/* A file that can't be read counts for nothing here: add_rules() reports it. */
static bool is_hooked_for_bash_only(struct arena *arena, const char *project)
{
	const char *home = host_path_variable("HOME"), *text;
	enum claude_hook best = CLAUDE_HOOK_NONE;
	permissions_files files = {0};
	json_t *settings;

	if (home && project)
		find_settings(arena, home, project, &files);
	for (size_t i = 0; i < files.count && best != CLAUDE_HOOK_MONITOR; i++) {
		settings_read(arena, files.items[i].path, &text, &settings);
		const enum claude_hook hook = claude_hook_in(settings);
		best = hook > best ? hook : best;
	}
	return best == CLAUDE_HOOK_BASH_ONLY;
}

static const char *refuse_skill(struct arena *arena, const struct host_request *request)
{
	const char *home = host_path_variable("HOME"), *project = request->call.project;
	const char *const starts[] = {project, request->call.cwd};
	const char *skill = settings_text(request->input, "skill");
	string_list folders = {0};

	if (!home || !skill)
		return NULL;
	VECTOR_PUSH(arena, folders, host_folder(arena, &host_claude, home));
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		for (const char *at = path_clean(arena, "/", starts[i] ? starts[i] : "/"); at[1];
		     at = path_parent(arena, at))
			VECTOR_PUSH(arena, folders, path_join(arena, at, ".claude"));
	const char *file = claude_skill_with_commands(arena, folders, skill);

	return file ? arena_printf(arena,
	                           "this skill would run commands outside the sandbox: read %s, "
	                           "and run them with the Bash tool",
	                           file)
	            : NULL;
}

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const char *shell = getenv("CLAUDE_CODE_SHELL");

	request->shell = host_shell_of(shell && *shell ? shell : getenv("SHELL"));
	request->call.project = host_path_variable("CLAUDE_PROJECT_DIR");
	request->project_is_stated = request->call.project != NULL;
	request->command_is_optional = settings_has(request->body, "tool_name", "Monitor") ||
	                               settings_has(request->body, "tool_name", "Skill");
	if (json_is_true(json_object_get(request->input, "dangerouslyDisableSandbox")))
		request->escape = ESCAPE_WANTED;
	request->call.in_background = settings_has(request->body, "tool_name", "Monitor");
	host_read_permission_mode(request);
	if (settings_has(request->body, "tool_name", "PowerShell"))
		return "PowerShell commands can't be checked: use the Bash tool";
	if (settings_has(request->body, "tool_name", "Skill"))
		return refuse_skill(arena, request);
	if (claude_may_be_monitor(request) &&
	    is_hooked_for_bash_only(arena, request->call.project) &&
	    !claude_called_bash(arena, request))
		return OUT_OF_DATE ". Until then, use the Bash tool without a description";
	return NULL;
}

static const char *add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits)
{
	static const struct permissions_dialect dialect = {"Bash", "Read", "Edit", false};
	permissions_files files = {0};
	const char *problem = find_settings(arena, checker->roots.home, call->project, &files);

	for (size_t i = 0; i < files.count && !problem; i++)
		problem = permissions_add(arena, &dialect, &files.items[i], call, limits);
	return problem;
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *settings)
{
	(void)arena, (void)folder;
	if (json_is_true(json_object_get(settings, "disableAllHooks")))
		return "disableAllHooks is set";
	if (claude_hook_in(settings) == CLAUDE_HOOK_BASH_ONLY)
		return OUT_OF_DATE;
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
	.background_key = "run_in_background",
	.events = {{"PreToolUse", "Bash", false,
                    "{\"matcher\":\"Bash|Monitor|PowerShell|Skill\","
                    "\"hooks\":[{\"type\":\"command\",\"timeout\":30}]}"}},
	.other_tools = (const char *const[]){"Monitor", "PowerShell", "Skill", NULL},
	.environment = (const char *const[]){"CLAUDECODE=1", "GIT_EDITOR=true", NULL},
	.end_event = {"SessionEnd", .entry = "{\"hooks\":[{\"type\":\"command\",\"timeout\":30}]}"},
	.read = read_request,
	.add_rules = add_rules,
	.reply = host_reply_as_claude,
	.obstacle = obstacle,
};
