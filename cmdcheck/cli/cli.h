/* What cmdcheck's subcommands share: options, the command's text, output and exit codes. */
#pragma once

#include "analyzer/decision/checker.h"

enum { EXIT_USAGE = 64, EXIT_BAD_INPUT = 65, EXIT_CANNOT_WRITE = 74 };

/* The groups of shared flags that a subcommand takes. */
enum cli_group {
	CLI_COMMAND = 1 << 0, /* -c, -f */
	CLI_BATCH = 1 << 1,   /* --batch */
	CLI_JSON = 1 << 2,    /* --json */
	CLI_SHELL = 1 << 3,   /* --shell */
	CLI_CHECKER = 1 << 4, /* --workspace, --cwd, --mode, --shell, --chat and the layer flags */
	CLI_NO_DISK = 1 << 5, /* --no-disk, for those that start no command */
};

/* A subcommand's own long flag. One of the pointers is set, and says what it takes. */
struct cli_flag {
	const char *name;
	bool *given;
	const char **value;
	string_list *values;
};

struct cli_syntax {
	const char *help; /* usage, own flags and examples; the shared flags are added to it */
	unsigned groups;
	const struct cli_flag *flags;
	size_t flag_count;
	size_t most_operands;
};

struct cli_options {
	struct checker_options checker;
	string_list settings; /* the same flags as names and values in turn */
	const char *command, *file;
	bool batch, json;
	string_list operands;
};

/* Exits after --help and --version, and on wrong usage. argv[0] is the subcommand. */
struct cli_options cli_parse(struct arena *arena, int argc, char **argv,
                             const struct cli_syntax *syntax);
/* The text of -c or -f. Exits if there is none, or it can't be read, or it holds a NUL. */
struct buffer cli_command_text(struct arena *arena, const struct cli_options *options);
/* Prints the policy's warnings. Exits on its errors. */
const struct checker *cli_open_checker(struct arena *arena, const struct cli_options *options);
const struct checker *cli_locate_checker(struct arena *arena, const struct cli_options *options);
/* The host that the operand names. Exits if there is none. */
const struct host *cli_host(const struct cli_options *options);
/* Writes to standard output and empties the buffer. Exits if that fails. */
void cli_print(struct buffer *out);
/* Prints "cmdcheck: …", escaped, and exits. */
_Noreturn void cli_fail(int status, const char *format, ...) PRINTF_LIKE(2, 3);

/* The subcommands. Each runs inside arena_try() and returns the exit status. */
typedef int cli_main(struct arena *arena, int argc, char **argv);
cli_main cli_parse_main;
cli_main cli_check_main, cli_run_main, cli_rules_main, cli_trust_main, cli_ps_main, cli_stop_main;
cli_main cli_hook_main, cli_exec_main, cli_install_main;
cli_main cli_init_main, cli_changes_main, cli_undo_main;
cli_main cli_log_main, cli_replay_main, cli_doctor_main;
