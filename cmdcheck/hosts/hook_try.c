#include "cmdcheck/hosts/hook_try.h"

#include "analyzer/decision/child.h"
#include "cmdcheck/hosts/hook.h"
#include "cmdcheck/hosts/settings.h"

enum { REPLY_LIMIT = 1 << 20, TRIAL_SECONDS = 30 };

/* Has the fields of every host's request. */
static const char *trial_request(struct arena *arena, const struct host_event *event,
                                 const char *folder)
{
	const char *cwd = utf8_is_valid(folder, strlen(folder)) ? folder : "/";
	json_t *request =
		json_pack("{s:s, s:s, s:s, s:s, s:s*, s:s, s:{s:s}}", "hook_event_name",
	                  event->name, "session_id", HOOK_TRIAL_CHAT, "conversation_id",
	                  HOOK_TRIAL_CHAT, "cwd", cwd, "tool_name", event->tool, "command",
	                  HOOK_TRIAL_COMMAND, "tool_input", "command", HOOK_TRIAL_COMMAND);

	return settings_dump(arena, json_hold(arena, request), JSON_COMPACT);
}

static const char *try_event(struct arena *arena, const struct host_event *event,
                             const char *command, const char *folder)
{
	struct child_request shell = {
		.with_errors = true, .seconds = TRIAL_SECONDS, .limit = REPLY_LIMIT};
	struct buffer output = {.arena = arena};

	VECTOR_PUSH(arena, shell.arguments, "/bin/sh");
	VECTOR_PUSH(arena, shell.arguments, "-c");
	VECTOR_PUSH(arena, shell.arguments,
	            arena_printf(arena, "printf %%s %s | (\n%s\n)",
	                         text_shell_quoted(arena, trial_request(arena, event, folder)),
	                         command));
	const bool succeeded = child_capture(shell, &output) == 0;
	const char *text = buffer_text(&output);
	if (succeeded && json_object_size(json_hold(arena, json_loads(text, 0, NULL))))
		return NULL;
	return arena_printf(arena, "the hook doesn't answer: %.*s", (int)strcspn(text, "\n"), text);
}

const char *hook_try(struct arena *arena, const struct host *host, const char *command,
                     const char *folder)
{
	const char *problem = NULL;

	HOST_EACH_EVENT(event, host)
		if (!problem)
			problem = try_event(arena, event, command, folder);
	return problem;
}
