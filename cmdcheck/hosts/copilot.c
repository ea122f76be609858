/* GitHub Copilot CLI. A hook's `allow` approves the rewritten command. */
#include "cmdcheck/hosts/copilot_process.h"
#include "cmdcheck/hosts/install.h"
#include "cmdcheck/hosts/settings.h"

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const json_t *arguments = json_object_get(request->body, "toolArgs");
	/* Text is the arguments as JSON, or a patch. */
	const json_t *parsed = json_is_string(arguments)
	                               ? json_hold(arena, json_loads(json_string_value(arguments),
	                                                             JSON_REJECT_DUPLICATES, NULL))
	                               : NULL;

	if (arguments)
		request->input = parsed ? parsed : arguments;
	host_read_permission_mode(request);
	request->shell_is_users = true;
	copilot_read_chat(arena, request);
	request->call.in_background = settings_has(request->input, "mode", "async");
	return NULL;
}

static json_t *write_reply(const struct host_request *request, const struct host_reply *reply)
{
	if (!reply->command)
		return json_pack("{s:s, s:s}", "permissionDecision", reply->decision,
		                 "permissionDecisionReason", reply->reason);
	return json_pack("{s:s, s:s, s:o}", "permissionDecision", reply->decision,
	                 "permissionDecisionReason", reply->reason, "modifiedArgs",
	                 host_input_with(request, reply->command));
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *hooks)
{
	const char *text;
	json_t *settings;
	const char *problem =
		settings_read(arena, path_join(arena, folder, "settings.json"), &text, &settings);
	json_t *entries =
		json_object_get(json_object_get(hooks, "hooks"), host_copilot.events->name);

	if (settings_has(install_find_hook(&host_copilot, entries), "matcher", "bash"))
		return "the model can edit its way out of plan mode until you run `cmdcheck install copilot`";
	return json_is_true(json_object_get(settings, "disableAllHooks")) ||
	                       json_is_true(json_object_get(hooks, "disableAllHooks"))
	               ? "disableAllHooks is set"
	               : problem;
}

const struct host host_copilot = {
	.name = "copilot",
	.title = "Copilot CLI",
	.marker = "toolName",
	.traits = HOST_HIDES_ERRORS,
	.folder = ".copilot",
	.folder_variable = "COPILOT_HOME",
	.settings_file = "hooks/cmdcheck.json",
	.settings_have_version = true,
	.mode_record = "session-state/*/events.jsonl",
	.command_key = "bash",
	.events = {{"preToolUse", "bash", false,
                    "{\"type\":\"command\",\"matcher\":\"bash\",\"timeoutSec\":30}"}},
	.end_event = {"sessionEnd", .entry = "{\"type\":\"command\",\"timeoutSec\":30}"},
	.read = read_request,
	.add_rules = copilot_add_rules,
	.reply = write_reply,
	.obstacle = obstacle,
};
