/* The list of hosts, and what their requests have in common. */
#include "cmdcheck/hosts/host.h"

#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

const struct host *const host_table[] = {&host_claude,  &host_codex,    &host_gemini, &host_cursor,
                                         &host_copilot, &host_opencode, NULL};

const struct host *host_find(const char *name)
{
	const struct host *const *host = host_table;

	while (*host && !text_equal((*host)->name, name))
		host++;
	return *host;
}

const char *host_path_variable(const char *name)
{
	const char *value = name ? getenv(name) : NULL;

	return value && *value == '/' ? value : NULL;
}

const char *host_folder(struct arena *arena, const struct host *host, const char *home)
{
	const char *moved = host_path_variable(host->folder_variable);

	if (!moved)
		return path_join(arena, home, host->folder);
	return path_clean(arena, path_clean(arena, "/", moved),
	                  host->folder_below_variable ? host->folder_below_variable : ".");
}

enum shell host_shell_of(const char *program)
{
	return program && strstr(path_last_name(program), "zsh") ? SHELL_ZSH : SHELL_BASH;
}

static const struct host *sender_of(const struct host *named, const json_t *body)
{
	for (const struct host *const *host = host_table; *host; host++)
		if ((*host)->marker && json_object_get(body, (*host)->marker))
			return *host;
	return named;
}

/* Copilot's own form names no event. Hosts differ in the case of the first letter. */
static const struct host_event *event_of(const struct host *host, const json_t *body)
{
	const char *name = settings_text(body, "hook_event_name");
	const char *tool = settings_text(body, "tool_name");

	if (!tool)
		tool = settings_text(body, "toolName");
	for (const char *const *other = host->other_tools; tool && other && *other; other++)
		if (text_equal(tool, *other))
			tool = host->events->tool;
	HOST_EACH_EVENT(event, host)
		if ((!name || strcasecmp(name, event->name) == 0) &&
		    (event->tool ? !tool || strcasecmp(tool, event->tool) == 0 : !tool) &&
		    (name || tool || !event->tool || !host->events[1].name))
			return event;
	return NULL;
}

static bool ends_chat(const struct host *host, const json_t *body)
{
	const char *name = settings_text(body, "hook_event_name");

	if (name)
		return strcasecmp(name, host->end_event.name) == 0;
	return settings_text(body, "sessionId") && json_object_get(body, "reason") &&
	       !json_object_get(body, "toolName") && !json_object_get(body, "toolArgs");
}

static const char *chat_of(const json_t *body)
{
	static const char *const keys[] = {"conversation_id", "session_id", "sessionId"};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (settings_text(body, keys[i]))
			return settings_text(body, keys[i]);
	return NULL;
}

const char *host_read_request(struct arena *arena, const struct host *host, const char *text,
                              size_t length, struct host_request *request)
{
	json_error_t error;
	const json_t *body =
		json_hold(arena, json_loadb(text, length, JSON_REJECT_DUPLICATES, &error));

	if (!json_is_object(body))
		return arena_printf(arena, "the request is not a JSON object: %s",
		                    body ? "it is a list" : error.text);
	host = sender_of(host, body);
	*request = (struct host_request){
		.body = body,
		.input = json_object_get(body, "tool_input"),
		.event = event_of(host, body),
		.chat = chat_of(body),
		.ends_chat = ends_chat(host, body),
		.call = {.host = host, .cwd = settings_text(body, "cwd")},
	};
	if (!request->event || request->ends_chat)
		return NULL;

	const char *problem = host->read(arena, request);
	if (problem)
		return problem;
	request->call.command = settings_text(request->input, "command");
	if (host->background_key &&
	    json_is_true(json_object_get(request->input, host->background_key)))
		request->call.in_background = true;
	if (!request->call.command && request->command_is_optional &&
	    !json_object_get(request->input, "command"))
		return NULL;
	if (!request->call.command)
		return "the request has no command";
	if (!request->call.cwd || *request->call.cwd != '/')
		return "the request has no absolute working folder";
	return NULL;
}

void host_read_permission_mode(struct host_request *request)
{
	static const char *const take_edits[] = {"acceptEdits", "auto", "bypassPermissions"};
	const char *mode = settings_text(request->body, "permission_mode");

	request->call.plan = mode && text_equal(mode, "plan");
	request->call.asks_about_edits = mode && !TEXT_IN(mode, take_edits);
}

json_t *host_input_with(const struct host_request *request, const char *command)
{
	json_t *input = json_deep_copy(request->input);

	if (json_object_set_new(input, "command", json_string(command)) == 0)
		return input;
	json_decref(input);
	return NULL;
}

json_t *host_reply_as_claude(const struct host_request *request, const struct host_reply *reply)
{
	if (!reply->command)
		return json_pack("{s:{s:s, s:s, s:s}}", "hookSpecificOutput", "hookEventName",
		                 "PreToolUse", "permissionDecision", reply->decision,
		                 "permissionDecisionReason", reply->reason);
	return json_pack("{s:{s:s, s:s, s:s, s:o}}", "hookSpecificOutput", "hookEventName",
	                 "PreToolUse", "permissionDecision", reply->decision,
	                 "permissionDecisionReason", reply->reason, "updatedInput",
	                 host_input_with(request, reply->command));
}
