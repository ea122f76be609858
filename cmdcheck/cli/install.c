/* cmdcheck install: tries the hook, and only then registers it. */
#include "cmdcheck/hosts/install.h"

#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/doctor_sandbox.h"
#include "cmdcheck/hosts/file_tools.h"
#include "cmdcheck/hosts/hook.h"
#include "cmdcheck/hosts/hook_try.h"
#include "policy/rules/layer_files.h"

#include <stdlib.h>

static const char help[] =
	"Usage: cmdcheck install HOST [--undo | --print] [--file-tools] [--settings FILE] [OPTIONS]\n"
	"Adds the hook to the settings of " HOST_NAMES ",\n"
	"and keeps the rest. The options below become the hook's.\n"
	"\n"
	"  --undo            take the hook out again\n"
	"  --print           only print the hook's entries, to merge by hand\n"
	"  --file-tools      also apply the policy's paths to the host's own tools for files\n"
	"  --settings FILE   a project's or managed settings, in place of your own\n"
	"\n"
	"Examples:\n"
	"  cmdcheck install claude\n"
	"  cmdcheck install codex --mode auto\n"
	"  cmdcheck install gemini --undo\n";

static void add_line(struct buffer *out, const char *label, const char *text)
{
	buffer_printf(out, "%s %s\n", label, text_visible(out->arena, text));
}

static void add_changes(struct buffer *out, const struct installation *installation)
{
	VECTOR_EACH(file, installation->changed)
		add_line(out, "changed", *file);
	if (!installation->changed.count)
		add_line(out, "nothing to change in", installation->file);
}

static void undo(struct buffer *out, struct installation *installation)
{
	const char *problem = install_remove(out->arena, installation);

	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s; it was left as it is", problem);
	add_changes(out, installation);
}

static void install(struct buffer *out, struct installation *installation, const char *cwd)
{
	struct arena *arena = out->arena;
	const struct path_roots *roots = installation->roots;
	const char *program = installation->wrapper.program;
	const char *problem = hook_try(arena, installation->host, installation->command, cwd);
	struct hook_state state;

	if (problem)
		cli_fail(EXIT_BAD_INPUT, "nothing was changed, because %s", problem);
	problem = install_add(arena, installation);
	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s; it was left as it is (--print shows what to add)",
		         problem);
	problem = install_inspect(arena, installation, &state);
	if (problem || !state.command)
		cli_fail(EXIT_BAD_INPUT, "%s", problem ? problem : "the hook is gone again");
	add_changes(out, installation);
	buffer_printf(out, "the hook answers; it applies once %s is restarted\n",
	              installation->host->title);
	if (!layer_file_exists(layer_user_file(arena, roots)))
		buffer_add_text(
			out,
			"next: `cmdcheck init` writes the recommended policy, which asks far less\n");
	if (!installation->file_tools && file_tools_names(arena, installation->host, true))
		buffer_printf(out,
		              "tip: add --file-tools to keep %s's own file tools away from secrets "
		              "and protected files too\n",
		              installation->host->title);
	if (state.obstacle || state.remark)
		add_line(out, "note:", state.obstacle ? state.obstacle : state.remark);
	if (path_is_within(program, roots->workspace) || path_is_within(program, roots->temp))
		add_line(out, "warning: an agent's commands could replace", program);
}

int cli_install_main(struct arena *arena, int argc, char **argv)
{
	bool undoes = false, prints = false, file_tools = false;
	const char *file = NULL;
	const struct cli_flag flags[] = {{"undo", .given = &undoes},
	                                 {"print", .given = &prints},
	                                 {"file-tools", .given = &file_tools},
	                                 {"settings", .value = &file}};
	struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){help, CLI_CHECKER, flags, COUNT_OF(flags), 1});
	const struct host *host = cli_host(&options);
	const struct checker *place = cli_locate_checker(arena, &options);
	const char *cwd = place->cwd;
	struct buffer out = {.arena = arena};
	struct installation installation;

	if (undoes && prints)
		cli_fail(EXIT_USAGE, "give --undo or --print, not both");
	const char *problem = hook_anchor_settings(arena, &options.settings);
	if (!problem)
		problem = install_plan(arena, host, &place->roots,
		                       file ? path_clean(arena, cwd, file) : NULL, options.settings,
		                       &installation);
	if (!problem && file_tools)
		problem = install_plan_file_tools(arena, &installation);
	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s", problem);
	if (prints)
		buffer_add_text(&out, install_snippet(arena, &installation));
	else if (undoes)
		undo(&out, &installation);
	else
		install(&out, &installation, cwd);
	if (!prints && !undoes)
		doctor_sandbox_warn(&out, options.checker);
	cli_print(&out);
	return EXIT_SUCCESS;
}
