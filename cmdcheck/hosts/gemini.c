/*
 * Gemini CLI. A hook's allow doesn't skip the prompt, and hooks aren't told the approval mode, so
 * policy rules on the wrapper approve: never in plan mode, and edits only where edits are approved.
 */
#include "base/json_text.h"
#include "cmdcheck/hosts/gemini_rules.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/wrapper.h"

static const char *read_request(struct arena *arena, struct host_request *request)
{
	struct host_call *call = &request->call;
	const char *folder = settings_text(request->input, "dir_path");

	request->shell_is_users = true;
	request->mode_is_presumed = call->asks_about_edits = true;
	call->project = host_path_variable("GEMINI_PROJECT_DIR");
	request->project_is_stated = call->project != NULL;
	if (!call->cwd || *call->cwd != '/')
		return NULL;
	if (!call->project)
		call->project = call->cwd;
	if (folder)
		call->cwd = path_clean(arena, path_clean(arena, "/", call->cwd), folder);
	return NULL;
}

/* Its dialog shows systemMessage, and the model is told the reason. */
static json_t *write_reply(const struct host_request *request, const struct host_reply *reply)
{
	if (!reply->command)
		return json_pack("{s:s, s:s}", "decision", reply->decision, "reason",
		                 reply->reason);
	return json_pack("{s:s, s:s, s:s*, s:{s:s, s:o}}", "decision", reply->decision, "reason",
	                 reply->reason, "systemMessage",
	                 text_equal(reply->decision, "ask") ? reply->reason : NULL,
	                 "hookSpecificOutput", "hookEventName", "BeforeTool", "tool_input",
	                 host_input_with(request, reply->command));
}

static void write_wrapper_rules(struct buffer *out, const struct wrapper *wrapper)
{
	static const struct {
		enum ticket_kind kind;
		const char *decision, *modes;
	} rules[] = {
		{TICKET_START, "allow", "\"default\", \"autoEdit\", \"yolo\""},
		{TICKET_EDIT, "allow", "\"autoEdit\", \"yolo\""},
		{TICKET_EDIT, "ask_user", "\"default\""},
		{TICKET_ASKED, "ask_user", "\"default\", \"autoEdit\", \"yolo\""},
	};

	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		buffer_add_text(out, "\n[[rule]]\ntoolName = \"" GEMINI_SHELL_TOOL
		                     "\"\ncommandPrefix = ");
		buffer_add_json(out, wrapper_prefix(out->arena, wrapper, rules[i].kind));
		buffer_printf(out, "\ndecision = \"%s\"\npriority = 999\nmodes = [%s]\n",
		              rules[i].decision, rules[i].modes);
	}
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *settings)
{
	const json_t *config = json_object_get(settings, "hooksConfig"), *name;

	(void)arena, (void)folder;
	if (json_is_false(json_object_get(config, "enabled")))
		return "hooksConfig.enabled is false";
	SETTINGS_EACH(name, json_object_get(config, "disabled"))
		if (json_is_string(name) && text_equal(json_string_value(name), "cmdcheck"))
			return "hooksConfig.disabled names it";
	if (!json_is_true(json_object_get(json_object_get(settings, host_gemini.needs[0]),
	                                  host_gemini.needs[1])))
		return "advanced.ignoreLocalEnv is not true, so a .env that a command writes can undo the sandbox";
	if (json_array_size(json_object_get(settings, "policyPaths")))
		return "policyPaths hides the wrapper's rules, so every command will ask";
	return NULL;
}

static const char *remark(struct arena *arena)
{
	(void)arena;
	return "Gemini CLI won't load a project's .env, which commands can write. Keep its own variables in .gemini/.env";
}

static const char *const environment[] = {
	"GEMINI_CLI=1",
	"PAGER=cat",
	"GIT_PAGER=cat",
	"GIT_TERMINAL_PROMPT=0",
	"GH_PROMPT_DISABLED=1",
	"GIT_ASKPASS=",
	"SSH_ASKPASS=",
	"DISPLAY=",
	"DBUS_SESSION_BUS_ADDRESS=",
	("GIT_CONFIG_PARAMETERS='credential.helper=' 'core.fsmonitor=' 'core.hooksPath=' "
         "'core.sshCommand=' 'core.pager=cat' 'core.editor=' 'sequence.editor='"),
	NULL,
};

const struct host host_gemini = {
	.name = "gemini",
	.title = "Gemini CLI",
	.traits = HOST_APPROVES_BY_RULE,
	.folder = ".gemini",
	.folder_variable = "GEMINI_CLI_HOME",
	.folder_below_variable = ".gemini",
	.settings_file = "settings.json",
	.command_key = "command",
	/* A command can write a .env, whose variables the hook and its shell would then obey. */
	.needs = {"advanced", "ignoreLocalEnv"},
	.background_key = "is_background",
	.events = {{"BeforeTool", GEMINI_SHELL_TOOL, false,
                    "{\"matcher\":\"" GEMINI_SHELL_TOOL "\",\"hooks\":"
                    "[{\"name\":\"cmdcheck\",\"type\":\"command\",\"timeout\":30000}]}"}},
	.environment = environment,
	.end_event =
		{"SessionEnd",
                 .entry =
                         "{\"hooks\":[{\"name\":\"cmdcheck\",\"type\":\"command\",\"timeout\":30000}]}"},
	.read = read_request,
	.add_rules = gemini_add_rules,
	.reply = write_reply,
	.wrapper_rules_file = "policies/cmdcheck.toml",
	.write_wrapper_rules = write_wrapper_rules,
	.obstacle = obstacle,
	.remark = remark,
};
