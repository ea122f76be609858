/* Claude Code. A hook's `allow` approves the rewritten command. */
#include "cmdcheck/hosts/claude_monitor.h"
#include "cmdcheck/hosts/claude_places.h"
#include "cmdcheck/hosts/claude_skill.h"
#include "cmdcheck/hosts/claude_status.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/wrapper_form.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define INSTALL_AGAIN "run `cmdcheck install claude` again"
#define OUT_OF_DATE "the hook doesn't cover the Monitor tool: " INSTALL_AGAIN

static bool is_hooked_for_bash_only(const claude_sources *sources)
{
	enum claude_hook best = CLAUDE_HOOK_NONE;

	VECTOR_EACH(source, *sources) {
		const enum claude_hook hook = claude_hook_in(source->settings);
		best = hook > best ? hook : best;
	}
	return best == CLAUDE_HOOK_BASH_ONLY;
}

static bool lists_rule(const json_t *settings, const char *wanted)
{
	const json_t *rule;

	SETTINGS_EACH(rule, json_object_get(json_object_get(settings, "permissions"), "allow"))
		if (json_is_string(rule) && text_equal(json_string_value(rule), wanted))
			return true;
	return false;
}

/* The rule names a user's own tickets, so the one in shared settings may be somebody else's. */
static bool allows_wrapper(struct arena *arena, const claude_sources *sources)
{
	struct path_roots roots;
	struct wrapper wrapper;

	if (path_roots_find(arena, NULL, "/", &roots) || wrapper_find(arena, &roots, &wrapper))
		return false;
	const char *rule = wrapper_allow_rules(arena, &wrapper).items[0];
	VECTOR_EACH(source, *sources)
		if (source->allows_count && lists_rule(source->settings, rule))
			return true;
	return false;
}

static bool has_own_sandbox(const claude_sources *sources)
{
	return json_is_true(claude_setting(sources, "sandbox", "enabled"));
}

/* Such a script could put a folder on PATH that commands can write to. */
static bool has_environment_script(struct arena *arena, const struct host_request *request)
{
	const char *folder = host_folder(arena, &host_claude, host_path_variable("HOME"));
	string_list scripts = {0};

	return getenv("CLAUDE_ENV_FILE") || !request->chat ||
	       settings_list(arena, arena_printf(arena, "%s/session-env/%s", folder, request->chat),
	                     "", &scripts) ||
	       scripts.count;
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

/* A file that can't be read counts for nothing here: add_rules() reports it. */
static const char *read_settings(struct arena *arena, struct host_request *request)
{
	struct host_call *call = &request->call;
	const char *project = call->project ? call->project : call->cwd;
	const char *command = settings_text(request->input, "command");
	const bool is_bash = settings_has(request->body, "tool_name", "Bash");
	claude_sources sources = {0};

	if (!host_path_variable("HOME"))
		return NULL;
	claude_sources_read(arena, project, &sources);
	if (call->project && claude_may_be_monitor(request) && is_hooked_for_bash_only(&sources) &&
	    !claude_called_bash(arena, request))
		return OUT_OF_DATE ". Until then, use the Bash tool without a description";
	request->has_own_sandbox = is_bash && has_own_sandbox(&sources);
	/* Leaving that sandbox is a question of its own, and in these modes a model answers it. */
	if (request->has_own_sandbox &&
	    (call->plan || settings_has(request->body, "permission_mode", "auto")))
		request->cannot_ask =
			"with its own sandbox on, Claude Code would let a model answer "
			"in this mode. The person can switch to another permission "
			"mode, or set sandbox.enabled to false";
	request->forgives_status_one = command && claude_forgives_status_one(arena, command);
	request->rule_must_match =
		(call->plan || request->has_own_sandbox) && allows_wrapper(arena, &sources);
	request->may_go_unwrapped = call->plan && !request->rule_must_match &&
	                            request->shell_is_users &&
	                            !has_environment_script(arena, request);
	return claude_add_places(arena, &sources, has_own_sandbox(&sources), request);
}

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const char *shell = getenv("CLAUDE_CODE_SHELL");

	request->shell = host_shell_of(shell && *shell ? shell : getenv("SHELL"));
	request->call.project = host_path_variable("CLAUDE_PROJECT_DIR");
	/* Other programs send the same requests, and some keep one shell for all commands. */
	request->shell_is_users = getenv("CLAUDECODE") || getenv("CLAUDE_ENV_FILE");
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
	if (!request->call.cwd || *request->call.cwd != '/')
		return NULL;
	return read_settings(arena, request);
}

static const char *add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits)
{
	const char *project = path_clean(arena, "/", call->project);
	const char *workspace = checker->roots.workspace;
	const bool has_moved = workspace && !text_equal(workspace, roots_resolve(arena, project));
	claude_sources sources = {0};
	const char *problem = claude_sources_read(arena, project, &sources);

	VECTOR_EACH(source, sources) {
		const struct permissions_file files[] = {source->file,
		                                         claude_file_in(source, workspace)};

		for (size_t i = 0; i < (has_moved ? 2U : 1U); i++)
			permissions_take(arena, &claude_dialect, &files[i], call, source->text,
			                 source->settings, source->allows_count, limits);
	}
	return problem;
}

/* The wrapper can't start inside Claude Code's own sandbox, so ours takes the place of that. */
static json_t *reply(const struct host_request *request, const struct host_reply *given)
{
	json_t *whole = host_reply_as_claude(request, given);
	json_t *input =
		json_object_get(json_object_get(whole, "hookSpecificOutput"), "updatedInput");

	if (!request->has_own_sandbox || !input)
		return whole;
	json_object_set_new(input, "dangerouslyDisableSandbox", json_true());
	/* Its dialog then gives a reason of its own in place of ours. */
	if (text_equal(given->decision, "ask"))
		json_object_set_new(input, "description", json_string(given->reason));
	return whole;
}

static const char *file_with(const claude_sources *sources, const char *section, const char *key)
{
	const json_t *value = claude_setting(sources, section, key);
	const char *path = NULL;

	VECTOR_EACH(source, *sources)
		if (json_object_get(section ? json_object_get(source->settings, section)
		                            : source->settings,
		                    key) == value)
			path = source->file.path;
	return path;
}

/* The settings of the project in the current folder count too. */
static const char *read_sources_here(struct arena *arena, claude_sources *sources)
{
	char here[PATH_MAX];

	return claude_sources_read(arena, getcwd(here, sizeof here) ? here : "/", sources);
}

static const char *remark(struct arena *arena)
{
	claude_sources sources = {0};

	read_sources_here(arena, &sources);
	return has_own_sandbox(&sources)
	               ? "its own sandbox is turned on. Commands will run in cmdcheck's instead"
	               : NULL;
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *settings)
{
	claude_sources sources = {0};
	const char *problem = read_sources_here(arena, &sources);

	(void)folder;
	if (problem)
		return problem;
	if (json_is_true(claude_setting(&sources, NULL, "disableAllHooks")))
		return arena_printf(arena, "disableAllHooks is set in %s",
		                    file_with(&sources, NULL, "disableAllHooks"));
	if (json_is_true(json_object_get(settings, "disableAllHooks")))
		return "disableAllHooks is set";
	if (claude_hook_in(settings) == CLAUDE_HOOK_BASH_ONLY)
		return OUT_OF_DATE;
	if (!has_own_sandbox(&sources))
		return NULL;
	const char *opening = arena_printf(arena, "its own sandbox is turned on in %s",
	                                   file_with(&sources, "sandbox", "enabled"));
	if (json_is_false(claude_setting(&sources, "sandbox", "allowUnsandboxedCommands")))
		return arena_printf(arena,
		                    "%s, and no command can start inside that. Set sandbox.enabled "
		                    "to false, or sandbox.allowUnsandboxedCommands to true in %s",
		                    opening,
		                    file_with(&sources, "sandbox", "allowUnsandboxedCommands"));
	return allows_wrapper(arena, &sources)
	               ? NULL
	               : arena_printf(arena,
	                              "%s, so each command will ask. Set sandbox.enabled to false, "
	                              "or " INSTALL_AGAIN " for settings whose allow rules count",
	                              opening);
}

const struct host host_claude = {
	.name = "claude",
	.title = "Claude Code",
	.traits = HOST_PASSES_ALIASES | HOST_KEEPS_FOLDER | HOST_SHOWS_WRAPPER | HOST_LISTS_WRAPPER,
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
	.stand_ins = (const char *const[]){"grep", "find", "rg", "pkill", NULL},
	.end_event = {"SessionEnd", .entry = "{\"hooks\":[{\"type\":\"command\",\"timeout\":30}]}"},
	.read = read_request,
	.add_rules = add_rules,
	.reply = reply,
	.obstacle = obstacle,
	.remark = remark,
};
