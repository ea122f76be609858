/* cmdcheck ps and cmdcheck stop: the commands that keep running in chats. */
#include "base/file.h"
#include "base/json_text.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/chat.h"

#include <stdlib.h>

static const char ps_help[] =
	"Usage: cmdcheck ps [OPTIONS]\n"
	"Lists the commands that are running in your chats' sandboxes, with the ports that they\n"
	"have opened on this machine. --chat and --workspace narrow the list.\n"
	"\n"
	"Example:\n"
	"  cmdcheck ps --json\n";

static const char stop_help[] =
	"Usage: cmdcheck stop [OPTIONS] [ID...]\n"
	"Ends commands that `cmdcheck ps` lists, with every process that they started. Without an\n"
	"ID, it ends all those of the chat that --chat names, or else of this workspace.\n"
	"\n"
	"      --all             end those of every workspace\n"
	"\n"
	"Examples:\n"
	"  cmdcheck stop 4242\n"
	"  cmdcheck stop --all\n";

/* The list is hidden there, and would look empty. */
static bool is_inside_sandbox(struct arena *arena)
{
	struct buffer first = {.arena = arena};

	return file_read("/proc/1/comm", 64, &first) == 0 &&
	       text_equal(buffer_text(&first), "polrun\n");
}

/* `workspace` is NULL for all of them. */
static chat_commands find(struct arena *arena, const struct checker *checker, const char *workspace)
{
	chat_commands all = {0}, found = {0};
	const int error = chat_list(arena, &checker->roots, checker->options.chat, &all);

	if (is_inside_sandbox(arena))
		cli_fail(EXIT_FAILURE,
		         "the list of chats is hidden inside the sandbox: use ps and kill");
	if (error)
		cli_fail(EXIT_BAD_INPUT, "can't read the list of chats: %s", strerror(error));
	VECTOR_EACH(command, all)
		if (!workspace || text_equal(command->workspace, workspace))
			VECTOR_PUSH(arena, found, *command);
	return found;
}

static const char *ports_text(struct arena *arena, const struct chat_command *command)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(port, command->ports)
		buffer_printf(&out, "%s%u", out.length ? "," : "", *port);
	return buffer_text(&out);
}

static void add_json(struct buffer *out, const struct chat_command *command)
{
	const char *const fields[][2] = {{"chat", command->chat},
	                                 {"workspace", command->workspace},
	                                 {"folder", command->folder},
	                                 {"command", command->command}};

	buffer_printf(out, "{\"id\": %d, \"started\": %jd, \"ports\": [%s]", command->id,
	              (intmax_t)command->started, ports_text(out->arena, command));
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		buffer_printf(out, ", \"%s\": ", fields[i][0]);
		buffer_add_json(out, *fields[i][1] ? fields[i][1] : NULL);
	}
	buffer_add_char(out, '}');
}

#define ROW "%-8s %-9s %-12s %-8.8s %-20s %s\n"

static void add_row(struct buffer *out, const struct path_roots *roots,
                    const struct chat_command *command)
{
	struct arena *arena = out->arena;
	const struct path_roots from_home = {.home = roots->home};
	const intmax_t age = time(NULL) - command->started;

	buffer_printf(out, ROW, arena_printf(arena, "%d", command->id),
	              arena_printf(arena, "%jd:%02jd:%02jd", age / 3600, age / 60 % 60, age % 60),
	              command->ports.count ? ports_text(arena, command) : "-",
	              text_visible(arena, command->chat),
	              text_visible(arena, roots_short_path(arena, &from_home, command->folder)),
	              text_visible(arena, command->command));
}

int cli_ps_main(struct arena *arena, int argc, char **argv)
{
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){.help = ps_help, .groups = CLI_JSON | CLI_CHECKER});
	const struct checker *checker = cli_locate_checker(arena, &options);
	const chat_commands commands =
		find(arena, checker, options.checker.workspace ? checker->roots.workspace : NULL);
	struct buffer out = {.arena = arena};

	if (options.json) {
		buffer_add_text(&out, "{\"version\": 1, \"commands\": [");
		VECTOR_EACH(command, commands) {
			buffer_add_text(&out, command == commands.items ? "" : ", ");
			add_json(&out, command);
		}
		buffer_add_text(&out, "]}\n");
	} else if (commands.count) {
		buffer_printf(&out, ROW, "ID", "TIME", "PORTS", "CHAT", "FOLDER", "COMMAND");
		VECTOR_EACH(command, commands)
			add_row(&out, &checker->roots, command);
	} else {
		buffer_add_text(&out, "No command is running.\n");
	}
	cli_print(&out);
	return EXIT_SUCCESS;
}

static struct chat_command with_id(struct arena *arena, const chat_commands *commands,
                                   const char *id)
{
	VECTOR_EACH(command, *commands)
		if (text_equal(arena_printf(arena, "%d", command->id), id))
			return *command;
	cli_fail(EXIT_BAD_INPUT, "no running command has the id '%s' (see cmdcheck ps)", id);
}

int cli_stop_main(struct arena *arena, int argc, char **argv)
{
	bool all = false;
	const struct cli_flag flags[] = {{"all", .given = &all}};
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){.help = stop_help,
	                                       .groups = CLI_CHECKER,
	                                       .flags = flags,
	                                       .flag_count = COUNT_OF(flags),
	                                       .most_operands = SIZE_MAX});
	const struct checker *checker = cli_locate_checker(arena, &options);
	const char *here = checker->roots.workspace ? checker->roots.workspace : "";
	const bool anywhere = !options.checker.workspace &&
	                      (all || options.checker.chat || options.operands.count);
	const chat_commands found = find(arena, checker, anywhere ? NULL : here);
	chat_commands chosen = options.operands.count ? (chat_commands){0} : found;
	struct buffer out = {.arena = arena};

	VECTOR_EACH(id, options.operands)
		VECTOR_PUSH(arena, chosen, with_id(arena, &found, *id));
	if (!chat_stop(&chosen))
		cli_fail(EXIT_FAILURE, "some commands are still running (see cmdcheck ps)");
	VECTOR_EACH(command, chosen)
		buffer_printf(&out, "Stopped %d: %s\n", command->id,
		              text_visible(arena, command->command));
	if (!chosen.count)
		buffer_printf(&out, "No command is running%s.\n",
		              anywhere ? "" : " in this workspace");
	cli_print(&out);
	return EXIT_SUCCESS;
}
