#include "cmdcheck/hosts/stateless.h"

#include "analyzer/catalogue/tables.h"

static void add_flag(struct buffer *line, const char *name, const char *value)
{
	buffer_printf(line, " --%s %s", name, text_shell_quoted(line->arena, value));
}

const char *stateless_line(struct arena *arena, const char *program, const struct host_call *call,
                           const struct answer *answer, const char *why)
{
	const char *workspace = answer->checker->roots.workspace;
	struct buffer line = {.arena = arena};

	if (answer->row != ROW_PROVEN || answer->steps)
		return NULL;
	buffer_printf(&line, "echo %s >&2; %s run",
	              text_shell_quoted(arena, arena_printf(arena, "cmdcheck: %s", why)),
	              text_shell_quoted(arena, program));
	if (workspace)
		add_flag(&line, "workspace", workspace);
	/* A chat's sandbox keeps its files in the state folder too. */
	for (size_t i = 0; i < call->settings.count; i += 2)
		if (!words_contain("chat cwd", call->settings.items[i]))
			add_flag(&line, call->settings.items[i], call->settings.items[i + 1]);
	buffer_printf(&line, " -c %s", text_shell_quoted(arena, call->command));
	return buffer_text(&line);
}
