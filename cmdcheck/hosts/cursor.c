/*
 * Cursor, from its documentation. It takes two hooks: preToolUse rewrites but can't ask, and
 * beforeShellExecution asks but can't rewrite.
 */
#include "cmdcheck/hosts/permissions.h"
#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

static const char *read_request(struct arena *arena, struct host_request *request)
{
	struct host_call *call = &request->call;
	const char *root = json_string_value(
		json_array_get(json_object_get(request->body, "workspace_roots"), 0));
	const char *folder = settings_text(request->input, "working_directory");

	if (request->event->is_gate)
		request->input = request->body;
	request->shell = host_shell_of(getenv("SHELL"));
	call->project = root && *root == '/' ? root : NULL;
	request->project_is_stated = call->project != NULL;
	if (!call->cwd || !*call->cwd)
		call->cwd = call->project;
	if (folder && *folder && call->cwd && *call->cwd == '/')
		call->cwd = path_clean(arena, path_clean(arena, "/", call->cwd), folder);
	return NULL;
}

static const char *add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits)
{
	static const struct permissions_dialect dialect = {"Shell", "Read", "Write", true};
	const char *folder = host_folder(arena, &host_cursor, checker->roots.home);
	const struct permissions_file user = {path_join(arena, folder, "cli-config.json"), "/",
	                                      NULL};
	const struct permissions_file project = {
		path_join(arena, call->project, ".cursor/cli.json"), "/", NULL};
	const char *problem = permissions_add(arena, &dialect, &user, call, limits);

	return problem ? problem : permissions_add(arena, &dialect, &project, call, limits);
}

static json_t *write_reply(const struct host_request *request, const struct host_reply *reply)
{
	if (!reply->command)
		return json_pack("{s:s, s:s, s:s}", "permission", reply->decision, "user_message",
		                 reply->reason, "agent_message", reply->reason);
	return json_pack("{s:s, s:s, s:o}", "permission", reply->decision, "user_message",
	                 reply->reason, "updated_input", host_input_with(request, reply->command));
}

const struct host host_cursor = {
	.name = "cursor",
	.title = "Cursor",
	.marker = "cursor_version",
	.traits = HOST_ASKS_AT_GATE | HOST_MAY_SKIP_QUESTIONS | HOST_KEEPS_FOLDER,
	.folder = ".cursor",
	.settings_file = "hooks.json",
	.settings_have_version = true,
	.command_key = "command",
	.events = {{"preToolUse", "Shell", false,
                    "{\"matcher\":\"Shell\",\"timeout\":30,\"failClosed\":true}"},
                   {"beforeShellExecution", NULL, true, "{\"timeout\":30,\"failClosed\":true}"}},
	.end_event = {"sessionEnd", .entry = "{\"timeout\":30}"},
	.read = read_request,
	.add_rules = add_rules,
	.reply = write_reply,
};
