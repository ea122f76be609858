/* cmdcheck without a subcommand: -c, -f and --batch. */
#include "cmdcheck/cli/checkers.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/library/cmdcheck.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char help[] =
	"Usage: cmdcheck [OPTIONS] -c 'COMMAND' | -f FILE | --batch\n"
	"       cmdcheck SUBCOMMAND [--help]\n"
	"\n"
	"Decides whether a shell command may start: allow, sandbox, ask or deny.\n"
	"Exit status: 0 allow, 1 ask, 2 deny, 3 sandbox, 64 usage, 65 bad policy or input.\n"
	"To set it up, run `cmdcheck install HOST`, `cmdcheck init` and `cmdcheck doctor`.\n"
	"\n"
	"Subcommands:\n"
	"  run           decide, ask if need be, and run the command\n"
	"  parse         check the syntax only, and print the tree\n"
	"  hook HOST     answer an agent's hook\n"
	"  install HOST  add the hook to an agent's settings\n"
	"  init          write the recommended policy\n"
	"  trust         trust this folder, and accept its policy file\n"
	"  rules         list, add and remove saved answers\n"
	"  ps            list the commands that keep running in chats\n"
	"  stop          end them\n"
	"  changes       list what recent commands changed here\n"
	"  undo          take a command's changes back\n"
	"  replay        count the questions that a policy would save\n"
	"  log           show the audit log\n"
	"  doctor        check the policy, the sandbox, the hooks and this project\n"
	"\n"
	"Examples:\n"
	"  cmdcheck -c 'git log --oneline | head'\n"
	"  cmdcheck --mode auto --json -c 'npm test'\n"
	"  echo '{\"command\": \"ls\", \"id\": 1}' | cmdcheck --batch\n"
	"  cmdcheck --no-disk --workspace /srv/app -f deploy.sh\n"
	"\n"
	"With --batch, --trial trusted|untrusted answers from the named policy files alone, for polc test.\n";

static void answer_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                        void *checkers)
{
	struct line_settings settings;
	struct line_checker found = {.problem = line->error};

	/* A host keeps one process for hours; whatever changed meanwhile must count. */
	if (line->fresh)
		checkers_forget(checkers);
	if (!found.problem)
		found.problem = line_settings_read(arena, line->object, &settings);
	if (!found.problem)
		found = checkers_get(checkers, arena, &settings);
	if (found.problem) {
		answer_add_error_json(out, found.problem, line->number, line->id);
		return;
	}
	const struct question question = {.command = line->command,
	                                  .length = line->length,
	                                  .cwd = line->cwd,
	                                  .disk_cache = found.disk_cache};
	answer_add_json(out, checker_answer(arena, found.checker, &question), line->id);
}

static int serve_batch(struct arena *arena, const struct cli_options *options)
{
	struct checkers *checkers = checkers_new(arena, &options->checker);

	checkers_get_first(checkers, arena);
	batch_serve(STDIN_FILENO, answer_line, checkers);
	return EXIT_SUCCESS;
}

int cli_check_main(struct arena *arena, int argc, char **argv)
{
	static const int statuses[] = {[DECISION_ALLOW] = CMDCHECK_ALLOW,
	                               [DECISION_ASK] = CMDCHECK_ASK,
	                               [DECISION_DENY] = CMDCHECK_DENY,
	                               [DECISION_SANDBOX] = CMDCHECK_SANDBOX};
	const char *trial = NULL;
	const struct cli_flag flags[] = {{.name = "trial", .value = &trial}};
	struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){.help = help,
	                                       .flags = flags,
	                                       .flag_count = COUNT_OF(flags),
	                                       .groups = CLI_COMMAND | CLI_BATCH | CLI_JSON |
	                                                 CLI_CHECKER | CLI_NO_DISK});
	struct buffer out = {.arena = arena};

	if (trial &&
	    (!options.batch || !(text_equal(trial, "trusted") || text_equal(trial, "untrusted"))))
		cli_fail(EXIT_USAGE, "--trial is trusted or untrusted, and goes with --batch");
	if (trial)
		options.checker.trial =
			text_equal(trial, "trusted") ? TRIAL_TRUSTED : TRIAL_UNTRUSTED;
	if (options.batch)
		return serve_batch(arena, &options);
	struct buffer command = cli_command_text(arena, &options);
	const struct question question = {.command = buffer_text(&command),
	                                  .length = command.length,
	                                  .is_script = options.file != NULL};
	const struct answer *answer =
		checker_answer(arena, cli_open_checker(arena, &options), &question);
	if (options.json) {
		answer_add_json(&out, answer, NULL);
		buffer_add_char(&out, '\n');
	} else {
		answer_add_text(&out, answer, diagnostic_wants_colour(STDOUT_FILENO));
	}
	cli_print(&out);
	return statuses[answer->decision];
}
