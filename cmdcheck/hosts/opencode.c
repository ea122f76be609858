/*
 * OpenCode. Its requests come from our own plugin, opencode_plugin.js, which leaves the command
 * where OpenCode's rules still see it. So no rules are read here.
 */
#include "cmdcheck/hosts/host.h"
#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

static const unsigned char plugin[] = {
#include "cmdcheck/hosts/opencode_plugin.h"
	0};

static const char *read_request(struct arena *arena, struct host_request *request)
{
	struct host_call *call = &request->call;
	const char *project = settings_text(request->body, "opencode_project");
	const char *folder = settings_text(request->input, "workdir");

	request->shell = host_shell_of(settings_text(request->body, "shell"));
	request->shell_is_users = true;
	request->cannot_ask = settings_text(request->body, "cannot_ask");
	call->project = project && *project == '/' ? project : NULL;
	request->project_is_stated = call->project != NULL;
	if (folder && call->cwd && *call->cwd == '/')
		call->cwd = path_clean(arena, path_clean(arena, "/", call->cwd), folder);
	return NULL;
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *settings)
{
	const char *pure = getenv("OPENCODE_PURE");

	(void)arena, (void)folder, (void)settings;
	return pure && (text_equal(pure, "1") || strcasecmp(pure, "true") == 0)
	               ? "OPENCODE_PURE is set, so it loads no plugins"
	               : NULL;
}

const struct host host_opencode = {
	.name = "opencode",
	.title = "OpenCode",
	.marker = "opencode_project",
	.traits = HOST_DROPS_UNREAD,
	.folder = ".config/opencode",
	.folder_variable = "XDG_CONFIG_HOME",
	.folder_below_variable = "opencode",
	.settings_file = "plugins/cmdcheck.js",
	.plugin = (const char *)plugin,
	.events = {{.name = "PreToolUse", .tool = "bash"}},
	.end_event = {.name = "SessionEnd"},
	.read = read_request,
	.reply = host_reply_as_claude,
	.obstacle = obstacle,
};
