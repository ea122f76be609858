/* The shared flags, and the input and output of a subcommand. */
#include "cmdcheck/cli/cli.h"

#include "base/file.h"
#include "base/version.h"
#include "cmdcheck/hosts/host.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FILE_LIMIT = 4 << 20, OPERAND = 1, FIRST_SHARED = 256, FIRST_OWN = 512 };

static const struct shared_flag {
	const char *name, *value;
	unsigned groups;
	const char *help;
} shared_flags[] = {
	{"batch", NULL, CLI_BATCH,
         "read one JSON object with a \"command\" from each line, and answer each"},
	{"json", NULL, CLI_JSON, "print JSON"},
	{"workspace", "DIR", CLI_CHECKER,
         "default: the enclosing repository, else the current folder"},
	{"cwd", "DIR", CLI_CHECKER, "where the command starts; default: the current folder"},
	{"no-disk", NULL, CLI_NO_DISK, "judge without looking at the workspace"},
	{"mode", "MODE", CLI_CHECKER, "plan, manual, smart, auto or full"},
	{"shell", "SHELL", CLI_CHECKER | CLI_SHELL, "bash (the default), sh or zsh"},
	{"chat", "ID", CLI_CHECKER, "the chat whose grants count"},
	{"managed", "FILE", CLI_CHECKER, "add a managed policy layer"},
	{"policy", "FILE", CLI_CHECKER, "add a user policy layer"},
	{"project", "FILE", CLI_CHECKER, "add a project policy layer, taken as trusted"},
	{"help", NULL, ~0U, "show this text"},
	{"version", NULL, ~0U, "show the version"},
};

_Noreturn void cli_fail(int status, const char *format, ...)
{
	struct arena arena = {0};
	va_list values;

	va_start(values, format);
	const char *message = text_visible(&arena, arena_vprintf(&arena, format, values));
	va_end(values);
	fprintf(stderr, "cmdcheck: %s%s\n", message, status == EXIT_USAGE ? " (see --help)" : "");
	arena_free(&arena);
	exit(status);
}

void cli_print(struct buffer *out)
{
	const int error = file_write_all(STDOUT_FILENO, out->bytes, out->length);

	if (error)
		cli_fail(EXIT_CANNOT_WRITE, "standard output: %s", strerror(error));
	out->length = 0;
}

static bool takes(const struct cli_syntax *syntax, const struct shared_flag *flag)
{
	return flag->groups == ~0U || (flag->groups & syntax->groups);
}

static _Noreturn void show_help(struct arena *arena, const struct cli_syntax *syntax)
{
	struct buffer out = {.arena = arena};

	buffer_printf(&out, "%s\nOptions:\n", syntax->help);
	if (syntax->groups & CLI_COMMAND)
		buffer_add_text(&out,
		                "  -c COMMAND        the command\n"
		                "  -f FILE           read the command from a file, or from -\n");
	for (size_t i = 0; i < COUNT_OF(shared_flags); i++) {
		const struct shared_flag *flag = &shared_flags[i];
		if (takes(syntax, flag))
			buffer_printf(&out, "  --%s %-*s%s\n", flag->name,
			              15 - (int)strlen(flag->name), flag->value ? flag->value : "",
			              flag->help);
	}
	cli_print(&out);
	exit(EXIT_SUCCESS);
}

static _Noreturn void show_version(struct arena *arena)
{
	struct buffer out = {.arena = arena};

	buffer_add_text(&out, "cmdcheck " CMDCHECK_VERSION "\n");
	cli_print(&out);
	exit(EXIT_SUCCESS);
}

static const struct option *long_options(struct arena *arena, const struct cli_syntax *syntax)
{
	struct option *table =
		ARENA_ARRAY(arena, struct option, COUNT_OF(shared_flags) + syntax->flag_count + 1);
	struct option *next = table;

	for (size_t i = 0; i < COUNT_OF(shared_flags); i++)
		if (takes(syntax, &shared_flags[i]))
			*next++ =
				(struct option){shared_flags[i].name, shared_flags[i].value != NULL,
			                        NULL, FIRST_SHARED + (int)i};
	for (size_t i = 0; i < syntax->flag_count; i++)
		*next++ = (struct option){syntax->flags[i].name, !syntax->flags[i].given, NULL,
		                          FIRST_OWN + (int)i};
	return table;
}

static void take_shared(struct arena *arena, const struct cli_syntax *syntax, const char *name,
                        struct cli_options *options)
{
	if (text_equal(name, "help"))
		show_help(arena, syntax);
	if (text_equal(name, "version"))
		show_version(arena);
	if (text_equal(name, "batch")) {
		options->batch = true;
	} else if (text_equal(name, "json")) {
		options->json = true;
	} else {
		const char *value = text_equal(name, "no-disk") ? "true" : optarg;
		const char *problem = checker_option_set(arena, &options->checker, name, value);
		if (problem)
			cli_fail(EXIT_USAGE, "--%s", problem);
		VECTOR_PUSH(arena, options->settings, name);
		VECTOR_PUSH(arena, options->settings, value);
	}
}

static void take_own(struct arena *arena, const struct cli_flag *flag)
{
	if (flag->given)
		*flag->given = true;
	else if (flag->value)
		*flag->value = optarg;
	else
		VECTOR_PUSH(arena, *flag->values, optarg);
}

static int next_option(int argc, char **argv, const char *letters, const struct option *table)
{
	/* Alpine's C library takes a lone dash for the end of the options. */
	if (optind < argc && text_equal(argv[optind], "-")) {
		optarg = argv[optind++];
		return OPERAND;
	}
	return getopt_long(argc, argv, letters, table, NULL);
}

/* One word is taken for a whole line, as in `cmdcheck 'ls -la'`. */
static _Noreturn void suggest_command(struct arena *arena, const string_list *words)
{
	struct buffer line = {.arena = arena};

	VECTOR_EACH(word, *words)
		buffer_printf(&line, "%s%s", line.length ? " " : "",
		              words->count > 1 ? text_shell_quoted(arena, *word) : *word);
	cli_fail(EXIT_USAGE, "unexpected argument '%s'. A command goes after -c, as in: -c %s",
	         words->items[0], text_shell_quoted(arena, buffer_text(&line)));
}

struct cli_options cli_parse(struct arena *arena, int argc, char **argv,
                             const struct cli_syntax *syntax)
{
	const struct option *table = long_options(arena, syntax);
	/* The dash keeps the words in order, so that `at` is the one being read. */
	const char *letters = syntax->groups & CLI_COMMAND ? "-:hc:f:" : "-:h";
	struct cli_options options = {0};
	unsigned inputs = 0;

	for (int found, at = 1; (found = next_option(argc, argv, letters, table)) != -1;
	     at = optind) {
		/* The rest is the command's own, as in `cmdcheck ls -la`. */
		if (found == OPERAND && syntax->groups & CLI_COMMAND && !inputs && !options.batch) {
			optind = at;
			break;
		}
		if (found == OPERAND) {
			VECTOR_PUSH(arena, options.operands, optarg);
		} else if (found >= FIRST_OWN) {
			take_own(arena, &syntax->flags[found - FIRST_OWN]);
		} else if (found >= FIRST_SHARED) {
			take_shared(arena, syntax, shared_flags[found - FIRST_SHARED].name,
			            &options);
		} else if (found == 'c' || found == 'f') {
			*(found == 'c' ? &options.command : &options.file) = optarg;
			inputs++;
		} else if (found == 'h') {
			show_help(arena, syntax);
		} else if (found == ':') {
			cli_fail(EXIT_USAGE, "%s needs a value", argv[at]);
		} else if (optopt > 0 && optopt < FIRST_SHARED) {
			cli_fail(EXIT_USAGE, "unknown option -%c", optopt);
		} else {
			cli_fail(EXIT_USAGE, "unknown option %s", argv[at]);
		}
	}
	if (inputs + options.batch > 1)
		cli_fail(EXIT_USAGE, "give one of -c, -f and --batch, once");
	for (int i = optind; i < argc; i++)
		VECTOR_PUSH(arena, options.operands, argv[i]);
	if (options.operands.count && syntax->groups & CLI_COMMAND && !inputs && !options.batch)
		suggest_command(arena, &options.operands);
	if (options.operands.count > syntax->most_operands)
		cli_fail(EXIT_USAGE, "unexpected argument '%s'%s",
		         options.operands.items[syntax->most_operands],
		         options.command ? ". Put quotes around the whole command" : "");
	return options;
}

/* Not file_read(): the file may well be a pipe. */
static void read_command(const char *file, struct buffer *text)
{
	const bool standard = text_equal(file, "-");
	const int descriptor = standard ? STDIN_FILENO : open(file, O_RDONLY | O_CLOEXEC);
	const int error =
		descriptor < 0 ? errno : file_read_descriptor(descriptor, FILE_LIMIT, text);

	if (error == EFBIG)
		cli_fail(EXIT_BAD_INPUT, "%s: longer than the limit of %d MiB", file,
		         FILE_LIMIT >> 20);
	if (error)
		cli_fail(EXIT_BAD_INPUT, "%s: %s", file, strerror(error));
	if (!standard)
		close(descriptor);
	if (strlen(buffer_text(text)) != text->length)
		cli_fail(EXIT_BAD_INPUT, "%s: holds a NUL byte, which no command can", file);
}

struct buffer cli_command_text(struct arena *arena, const struct cli_options *options)
{
	struct buffer text = {.arena = arena};

	if (!options->command && !options->file)
		cli_fail(EXIT_USAGE, "no command: give -c COMMAND or -f FILE");
	buffer_add_text(&text, options->command ? options->command : "");
	if (options->file)
		read_command(options->file, &text);
	buffer_text(&text);
	return text;
}

static const struct checker *or_exit(const struct checker *checker, struct buffer *messages)
{
	fputs(buffer_text(messages), stderr);
	if (!checker)
		exit(EXIT_BAD_INPUT);
	return checker;
}

const struct checker *cli_open_checker(struct arena *arena, const struct cli_options *options)
{
	struct buffer messages = {.arena = arena};

	return or_exit(checker_open(arena, &options->checker, &messages), &messages);
}

const struct checker *cli_locate_checker(struct arena *arena, const struct cli_options *options)
{
	struct buffer messages = {.arena = arena};

	return or_exit(checker_locate(arena, &options->checker, &messages), &messages);
}

const struct host *cli_host(const struct cli_options *options)
{
	const struct host *host =
		options->operands.count ? host_find(options->operands.items[0]) : NULL;

	if (!host)
		cli_fail(EXIT_USAGE, "name a host: " HOST_NAMES);
	return host;
}
