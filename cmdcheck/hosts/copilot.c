/* GitHub Copilot CLI, from its documentation. Its deny rules are flags, which no hook can see. */
#include "cmdcheck/hosts/host.h"
#include "cmdcheck/hosts/settings.h"

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const json_t *arguments = json_object_get(request->body, "toolArgs");

	if (json_is_string(arguments))
		arguments = json_hold(arena, json_loads(json_string_value(arguments),
		                                        JSON_REJECT_DUPLICATES, NULL));
	if (arguments)
		request->input = arguments;
	host_read_permission_mode(request);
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

const struct host host_copilot = {
	.name = "copilot",
	.title = "Copilot CLI",
	.marker = "toolName",
	.traits = HOST_KEEPS_FOLDER,
	.folder = ".copilot",
	.folder_variable = "COPILOT_HOME",
	.settings_file = "hooks/cmdcheck.json",
	.settings_have_version = true,
	.command_key = "bash",
	.events = {{"preToolUse", "bash", false,
                    "{\"type\":\"command\",\"matcher\":\"bash\",\"timeoutSec\":30}"}},
	.end_event = {"sessionEnd", .entry = "{\"type\":\"command\",\"timeoutSec\":30}"},
	.read = read_request,
	.reply = write_reply,
};
