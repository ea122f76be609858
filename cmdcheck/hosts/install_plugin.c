#include "cmdcheck/hosts/install_plugin.h"

#include "cmdcheck/hosts/settings.h"

#define HEAD "// Written by `cmdcheck install`, which replaces this file."
#define SETTINGS "\nconst HOOK = "

const char *plugin_text(struct arena *arena, const struct host *host, const char *command,
                        const char *tools)
{
	const json_t *settings =
		json_hold(arena, json_pack("{s:s, s:s}", "command", command, "tools", tools));

	return arena_printf(arena, HEAD SETTINGS "%s\n\n%s",
	                    settings_dump(arena, settings, JSON_ENSURE_ASCII), host->plugin);
}

/* A repository of dotfiles may have changed the line ends. */
static const char *without_returns(struct arena *arena, const char *text)
{
	struct buffer out = {.arena = arena};

	for (; *text; text++)
		if (*text != '\r')
			buffer_add_char(&out, *text);
	return buffer_text(&out);
}

const char *plugin_read(struct arena *arena, const struct installation *installation,
                        struct installed_plugin *plugin)
{
	*plugin = (struct installed_plugin){0};
	const char *problem = settings_read_text(arena, installation->file, &plugin->text);

	if (problem || !plugin->text)
		return problem;
	const char *text = without_returns(arena, plugin->text);
	const json_t *settings =
		text_starts_with(text, HEAD SETTINGS)
			? json_hold(arena, json_loads(text + strlen(HEAD SETTINGS),
	                                              JSON_DISABLE_EOF_CHECK, NULL))
			: NULL;
	const char *command = settings_text(settings, "command");
	const char *tools = settings_text(settings, "tools");

	if (!command || !tools)
		return arena_printf(arena, "%s is not a plugin that cmdcheck wrote",
		                    installation->file);
	plugin->command = command;
	plugin->is_current =
		text_equal(text, plugin_text(arena, installation->host, command, tools));
	return NULL;
}

const char *plugin_inspect(struct arena *arena, const struct installation *installation,
                           struct hook_state *state)
{
	const struct host *host = installation->host;
	struct installed_plugin plugin;
	const char *problem = plugin_read(arena, installation, &plugin);

	*state = (struct hook_state){.command = plugin.command};
	if (plugin.command && !plugin.is_current)
		state->obstacle = arena_printf(
			arena,
			"the plugin is changed or out of date: run `cmdcheck install %s` again",
			host->name);
	else if (plugin.command && host->obstacle)
		state->obstacle = host->obstacle(
			arena, host_folder(arena, host, installation->roots->home), NULL);
	return problem;
}
