/* cmdcheck without a subcommand: -c, -f and --batch, as a client of the library. */
#include "cmdcheck/cli/batch.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/library/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
	"Usage: cmdcheck [OPTIONS] -c 'COMMAND' | -f FILE | --batch\n"
	"       cmdcheck SUBCOMMAND [--help]\n"
	"\n"
	"Decides whether a shell command may start: allow, sandbox, ask or deny.\n"
	"Exit status: 0 allow, 1 ask, 2 deny, 3 sandbox, 64 usage, 65 bad policy or input.\n"
	"\n"
	"Subcommands:\n"
	"  run           decide, ask if need be, and run the command\n"
	"  parse         check the syntax only, and print the tree\n"
	"  hook HOST     answer an agent's hook\n"
	"  install HOST  add the hook to an agent's settings\n"
	"  init          write the recommended policy\n"
	"  trust         trust this folder, and pin its policy\n"
	"  rules         list and remove saved answers\n"
	"  ps            list the commands that keep running in chats\n"
	"  stop          end them\n"
	"  changes       list what recent commands changed here\n"
	"  undo          take a command's changes back\n"
	"  replay        count the questions that a policy would save\n"
	"  log           show the audit log\n"
	"  doctor        show the layers, the sandbox and the hooks\n"
	"\n"
	"Examples:\n"
	"  cmdcheck -c 'git log --oneline | head'\n"
	"  cmdcheck --mode auto --json -c 'npm test'\n"
	"  echo '{\"command\": \"ls\", \"id\": 1}' | cmdcheck --batch\n";

struct service {
	struct cmdcheck *checker;
	struct disk_cache disk_cache; /* of the lines that arrived together */
};

static void close_checker(void *checker)
{
	cmdcheck_close(checker);
}

static void free_answer(void *answer)
{
	cmdcheck_answer_free(answer);
}

static void answer_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                        void *data)
{
	struct service *service = data;
	struct cmdcheck *checker = service->checker;

	/* A host keeps one process for hours; whatever changed meanwhile must count. */
	if (line->fresh) {
		cmdcheck_reload(checker);
		disk_cache_clear(&service->disk_cache);
	}
	if (line->error || !cmdcheck_is_ready(checker)) {
		answer_add_error_json(out, line->error ? line->error : cmdcheck_messages(checker),
		                      line->number, line->id);
		return;
	}
	struct cmdcheck_answer *answer =
		library_check(checker, (struct question){.command = line->command,
	                                                 .length = line->length,
	                                                 .cwd = line->cwd,
	                                                 .disk_cache = &service->disk_cache});
	arena_defer(arena, free_answer, answer);
	const char *json = cmdcheck_answer_json(answer, line->id);
	if (json)
		buffer_add_text(out, json);
	else
		answer_add_error_json(out, "out of memory", line->number, line->id);
}

int cli_check_main(struct arena *arena, int argc, char **argv)
{
	struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){.help = help,
	                             .groups = CLI_COMMAND | CLI_BATCH | CLI_JSON | CLI_CHECKER});
	struct buffer command =
		options.batch ? (struct buffer){0} : cli_command_text(arena, &options);
	struct buffer out = {.arena = arena};

	VECTOR_PUSH(arena, options.settings, NULL);
	struct cmdcheck *checker = cmdcheck_open(options.settings.items);
	arena_defer(arena, close_checker, checker);
	fputs(cmdcheck_messages(checker), stderr);
	if (!cmdcheck_is_ready(checker))
		return EXIT_BAD_INPUT;
	if (options.batch) {
		struct service service = {.checker = checker};
		batch_serve(STDIN_FILENO, answer_line, &service);
		disk_cache_clear(&service.disk_cache);
		return EXIT_SUCCESS;
	}

	struct cmdcheck_answer *answer =
		cmdcheck_check(checker, buffer_text(&command), command.length, NULL);
	arena_defer(arena, free_answer, answer);
	const char *text =
		options.json ? cmdcheck_answer_json(answer, NULL)
			     : cmdcheck_answer_text(answer, diagnostic_wants_colour(STDOUT_FILENO));
	if (!text)
		arena_fail(arena);
	buffer_add_text(&out, text);
	buffer_add_text(&out, options.json ? "\n" : "");
	cli_print(&out);
	return (int)cmdcheck_answer_decision(answer);
}
