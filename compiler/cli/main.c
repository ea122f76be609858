/* polc: reads the command line, runs one subcommand, and prints what it left. */
#include "base/file.h"
#include "base/version.h"
#include "compiler/cli/polc.h"
#include "policy/layers/suggest.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const char help[] =
	"Usage: polc SUBCOMMAND [OPTIONS]\n"
	"Checks, explains and compiles the policy that cmdcheck and polrun obey.\n"
	"\n"
	"  build [FILE]...  compile the layers; without -o, into your current bundle\n"
	"      -o, --output OUT            write here instead; - is standard output\n"
	"      --emit bundle|bpf|asm|sbpl  a bundle, the raw filter, its listing, or the macOS\n"
	"                                  profile\n"
	"      --arch x86_64|aarch64       of the filter (default: this machine's)\n"
	"      --seccomp-json FILE         an OCI profile in place of the built-in syscall rules\n"
	"  check [FILE]...  report every error and warning; --json; --strict fails on a warning too\n"
	"  show [FILE]...   the merged policy, who set each value, and its hash; --json\n"
	"  why QUERY [FILE]...  the rule that decides: write PATH, read PATH,\n"
	"                   connect HOST[:PORT] or syscall NAME; --json\n"
	"  diff OLD NEW     what becomes allowed or denied; --json; --as managed|user|project\n"
	"  test [FILE]...   run the tests of these files alone through cmdcheck; --json;\n"
	"                   --trusted takes the folder as trusted\n"
	"  import FILE      turn Claude Code, srt, Codex or Gemini CLI rules into a policy; -o OUT\n"
	"  export HOST [FILE]...  write these files' rules for claude, codex, gemini, opencode,\n"
	"                   cursor or copilot; -o OUT\n"
	"  schema           the JSON Schema for editors; --markdown: the table of keys\n"
	"\n"
	"Layers, on top of the machine's, your own and a trusted project's:\n"
	"  --managed FILE   a managed layer\n"
	"  --policy FILE    a user layer; so is a bare FILE, unless it uses managed keys\n"
	"  --project FILE   a project layer, taken as trusted\n"
	"  --workspace DIR  the project (default: the enclosing repository, else this folder)\n"
	"  --help, --version\n"
	"\n"
	"Exit: 0 done; 1 a test failed, or a change, import or export is looser; 64 usage;\n"
	"65 bad policy or input; 74 a file couldn't be written or cmdcheck couldn't be run.\n"
	"\n"
	"Examples:\n"
	"  polc check --managed org.yaml\n"
	"  polc why write ~/.bashrc\n"
	"  polc diff shipped.yaml next.yaml\n"
	"  polc build --policy dev.yaml -o dev.bundle\n"
	"  polc import .claude/settings.json -o imported.yaml\n"
	"  polc export codex org.yaml -o org.rules\n";

static const struct option options[] = {
	{"managed", required_argument, NULL, 'M'}, {"policy", required_argument, NULL, 'U'},
	{"project", required_argument, NULL, 'P'}, {"workspace", required_argument, NULL, 'w'},
	{"output", required_argument, NULL, 'o'},  {"emit", required_argument, NULL, 'e'},
	{"arch", required_argument, NULL, 'a'},    {"seccomp-json", required_argument, NULL, 'S'},
	{"as", required_argument, NULL, 'A'},      {"json", no_argument, NULL, 'j'},
	{"markdown", no_argument, NULL, 'm'},      {"strict", no_argument, NULL, 's'},
	{"trusted", no_argument, NULL, 't'},       {"help", no_argument, NULL, 'h'},
	{"version", no_argument, NULL, 'V'},       {0},
};

#define LAYER_FLAGS "MUPw"

static const struct subcommand {
	const char *name;
	int (*run)(struct job *job);
	const char *flags; /* the letters in `options` */
	size_t operands;
	bool takes_layers; /* as more operands */
	const char *synopsis;
} subcommands[] = {
	{"build", polc_build, LAYER_FLAGS "oeaS", 0, true, NULL},
	{"check", polc_check, LAYER_FLAGS "sj", 0, true, NULL},
	{"show", polc_show, LAYER_FLAGS "j", 0, true, NULL},
	{"why", polc_why, LAYER_FLAGS "ja", 2, true,
         "write PATH, read PATH, connect HOST or syscall NAME"},
	{"diff", polc_diff, LAYER_FLAGS "jA", 2, false, "two files, OLD and NEW"},
	{"test", polc_test, LAYER_FLAGS "jt", 0, true, NULL},
	{"import", polc_import, "o", 1, false, "one settings file"},
	{"export", polc_export, LAYER_FLAGS "o", 1, true, "a host, such as claude or codex"},
	{"schema", polc_schema, "m", 0, false, "no operand"},
};

static int set_emit(struct job *job, const char *word)
{
	static const char *const kinds[] = {[EMIT_BUNDLE] = "bundle",
	                                    [EMIT_BPF] = "bpf",
	                                    [EMIT_ASM] = "asm",
	                                    [EMIT_SBPL] = "sbpl"};

	for (job->build.emit = 0; job->build.emit < COUNT_OF(kinds); job->build.emit++)
		if (text_equal(word, kinds[job->build.emit]))
			return 0;
	return job_fail(job, EXIT_USAGE, "--emit is bundle, bpf, asm or sbpl, not '%s'", word);
}

static int set_option(struct job *job, int letter, const char *value)
{
	switch (letter) {
	case 'M':
		VECTOR_PUSH(job->arena, job->layers.managed_files, value);
		break;
	case 'U':
		VECTOR_PUSH(job->arena, job->layers.user_files, value);
		break;
	case 'P':
		VECTOR_PUSH(job->arena, job->layers.project_files, value);
		break;
	case 'w':
		job->workspace = value;
		break;
	case 'o':
		job->output = value;
		break;
	case 'S':
		job->build.seccomp_json = value;
		break;
	case 'A':
		job->layer_kind = value;
		break;
	case 'e':
		return set_emit(job, value);
	case 'a':
		if (!architecture_from_name(value, &job->build.architecture))
			return job_fail(job, EXIT_USAGE, "--arch is x86_64 or aarch64, not '%s'",
			                value);
		break;
	default:
		job->json |= letter == 'j';
		job->markdown |= letter == 'm';
		job->strict |= letter == 's';
		job->trusted |= letter == 't';
	}
	return 0;
}

static int find_subcommand(struct job *job, const char *name, const struct subcommand **found)
{
	struct suggestion guess = {.written = name};

	for (*found = subcommands; *found < subcommands + COUNT_OF(subcommands); ++*found) {
		if (text_equal(name, (*found)->name))
			return 0;
		suggest_closest(&guess, (*found)->name);
	}
	return job_fail(job, EXIT_USAGE, "unknown subcommand '%s'%s", name,
	                suggest_hint(job->arena, &guess));
}

static int take_operands(struct job *job, const struct subcommand *subcommand, char **words)
{
	/* A query may come as one word: polc why 'write out'. */
	if (subcommand->run == polc_why && *words && strchr(*words, ' ')) {
		const size_t length = strcspn(*words, " ");
		VECTOR_PUSH(job->arena, job->operands, arena_strndup(job->arena, *words, length));
		*words += length + 1;
	}
	for (; *words; words++) {
		if (subcommand->takes_layers && job->operands.count == subcommand->operands)
			set_option(job, job_file_is_managed(job, *words) ? 'M' : 'U', *words);
		else
			VECTOR_PUSH(job->arena, job->operands, *words);
	}
	if (job->operands.count == subcommand->operands)
		return 0;
	return job_fail(job, EXIT_USAGE, "%s takes %s", subcommand->name, subcommand->synopsis);
}

static int find_roots(struct job *job)
{
	char cwd[PATH_MAX];

	if (!getcwd(cwd, sizeof cwd))
		return job_fail(job, EXIT_USAGE, "the current folder: %s", strerror(errno));
	job->cwd = arena_strdup(job->arena, cwd);
	job->layers.roots = &job->roots;
	const char *problem = path_roots_find(job->arena, job->workspace, job->cwd, &job->roots);
	return problem ? job_fail(job, EXIT_USAGE, "%s", problem) : 0;
}

static int run(struct job *job, int argc, char **argv)
{
	bool given[UCHAR_MAX + 1] = {0};
	const struct subcommand *subcommand;
	int status = 0;

	for (int letter;
	     !status && (letter = getopt_long(argc, argv, "ho:w:", options, NULL)) != -1;) {
		given[(unsigned char)letter] = true;
		status = letter == '?' ? EXIT_USAGE : set_option(job, letter, optarg);
	}
	if (status)
		return status;
	if (given['h'] || given['V']) {
		buffer_add_text(&job->out, given['h'] ? help : "polc " CMDCHECK_VERSION "\n");
		return 0;
	}
	if (optind == argc)
		return job_fail(job, EXIT_USAGE, "no subcommand");
	if (find_subcommand(job, argv[optind], &subcommand))
		return EXIT_USAGE;
	for (const struct option *option = options; option->name; option++)
		if (given[option->val] && !strchr(subcommand->flags, option->val))
			return job_fail(job, EXIT_USAGE, "%s takes no --%s", subcommand->name,
			                option->name);
	if (take_operands(job, subcommand, argv + optind + 1) || find_roots(job))
		return EXIT_USAGE;
	return subcommand->run(job);
}

struct program {
	struct arena arena;
	int argc, status;
	char **argv;
};

static void run_and_print(void *data)
{
	struct program *program = data;
	struct job *job = ARENA_NEW(&program->arena, struct job);

	job->arena = job->out.arena = job->messages.arena = &program->arena;
	job->build.architecture = ARCH_NATIVE;
	program->status = run(job, program->argc, program->argv);
	if (program->status == EXIT_USAGE)
		buffer_add_text(&job->messages, "Try 'polc --help'.\n");
	file_write_all(STDERR_FILENO, job->messages.bytes, job->messages.length);
	const int error = file_write_all(STDOUT_FILENO, job->out.bytes, job->out.length);
	if (error) {
		fprintf(stderr, "polc: standard output: %s\n", strerror(error));
		program->status = EXIT_SYSTEM;
	}
}

int main(int argc, char **argv)
{
	struct program program = {.argc = argc, .argv = argv};

	/* A write past the file size limit must fail, so that its draft is removed. */
	signal(SIGXFSZ, SIG_IGN);
	if (!arena_try(&program.arena, run_and_print, &program)) {
		fputs("polc: out of memory\n", stderr);
		program.status = EXIT_BAD_POLICY;
	}
	arena_free(&program.arena);
	return program.status;
}
