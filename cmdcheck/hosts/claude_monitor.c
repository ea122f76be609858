#include "cmdcheck/hosts/claude_monitor.h"

#include "cmdcheck/hosts/install.h"
#include "cmdcheck/hosts/settings.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* The transcript is written in batches, up to a tenth of a second after the hook starts. */
enum { TAIL_SIZE = 1 << 20, PAUSE_MS = 10, MOST_PAUSES = 100 };

enum claude_hook claude_hook_in(const json_t *settings)
{
	static const char *const any_tool[] = {"", "*", ".*"};
	enum claude_hook found = CLAUDE_HOOK_NONE;
	const json_t *group;

	SETTINGS_EACH(group, json_object_get(json_object_get(settings, "hooks"), "PreToolUse")) {
		const char *matcher = settings_text(group, "matcher");

		if (!install_find_hook(&host_claude, json_object_get(group, "hooks")))
			continue;
		if (!matcher || TEXT_IN(matcher, any_tool) || strstr(matcher, "Monitor"))
			return CLAUDE_HOOK_MONITOR;
		found = CLAUDE_HOOK_BASH_ONLY;
	}
	return found;
}

bool claude_may_be_monitor(const struct host_request *request)
{
	return settings_has(request->body, "tool_name", "Bash") &&
	       settings_text(request->body, "tool_use_id") &&
	       settings_text(request->body, "transcript_path") &&
	       settings_text(request->input, "description") &&
	       json_object_size(request->input) == 2;
}

static const char *tool_in_line(struct arena *arena, const char *line, size_t length,
                                const char *id)
{
	if (!memmem(line, length, id, strlen(id)))
		return NULL;
	const json_t *entry = json_hold(arena, json_loadb(line, length, 0, NULL)), *block;

	SETTINGS_EACH(block, json_object_get(json_object_get(entry, "message"), "content"))
		if (settings_has(block, "type", "tool_use") && settings_has(block, "id", id))
			return settings_text(block, "name");
	return NULL;
}

/* The name of the tool, or NULL if the call isn't near the transcript's end. */
static const char *tool_in_file(struct arena *arena, const char *path, const char *id, char *tail)
{
	const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *tool = NULL;

	if (file < 0)
		return NULL;
	const off_t size = lseek(file, 0, SEEK_END);
	const ssize_t count = pread(file, tail, TAIL_SIZE, size > TAIL_SIZE ? size - TAIL_SIZE : 0);

	close(file);
	for (const char *line = tail, *end;
	     !tool && count > 0 && (end = memchr(line, '\n', (size_t)(tail + count - line)));
	     line = end + 1)
		tool = tool_in_line(arena, line, (size_t)(end - line), id);
	return tool;
}

bool claude_called_bash(struct arena *arena, const struct host_request *request)
{
	const char *path = settings_text(request->body, "transcript_path");
	const char *id = settings_text(request->body, "tool_use_id");
	const char *agent = settings_text(request->body, "agent_id"), *tool;
	char *tail = arena_reserve(arena, TAIL_SIZE);

	if (agent && text_ends_with(path, ".jsonl"))
		path = arena_printf(arena, "%.*s/subagents/agent-%s.jsonl",
		                    (int)(strlen(path) - strlen(".jsonl")), path, agent);
	for (int pauses = 0; !(tool = tool_in_file(arena, path, id, tail)) && pauses < MOST_PAUSES;
	     pauses++)
		poll(NULL, 0, PAUSE_MS);
	return tool && text_equal(tool, "Bash");
}
