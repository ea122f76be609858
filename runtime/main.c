/* polrun: reads a bundle, plans the walls, runs the command inside them, and says what happened. */
#include "base/file.h"
#include "base/own_path.h"
#include "base/version.h"
#include "runtime/plan/grants.h"
#include "runtime/supervise/report.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MACHINE_DEGRADED = 1, MACHINE_WITHOUT_WALLS = 2 };

/* Opened before the command runs, so that no link of its making can redirect the report. */
struct destination {
	int folder, stream;
	const char *name;
};

struct program {
	int count;
	char **words;
	struct launch launch;
	struct run run;
};

static int print(const char *text)
{
	return file_write_all(STDOUT_FILENO, text, strlen(text)) == 0 ? 0 : EXIT_OWN_FAILURE;
}

/* Keeps polrun's own files off 0, 1 and 2. The command still finds those closed. */
static void fill_standard_descriptors(void)
{
	for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
		if (fcntl(descriptor, F_GETFD) < 0)
			(void)!open("/dev/null", O_RDWR | O_CLOEXEC);
}

/* Opening such a path again fails for a socket, and for another user's file. */
static int descriptor_named_by(const char *path)
{
	if (text_equal(path, "/dev/stdout") || text_equal(path, "/dev/stderr"))
		return text_equal(path, "/dev/stdout") ? STDOUT_FILENO : STDERR_FILENO;
	if (text_starts_with(path, "/dev/fd/") || text_starts_with(path, "/proc/self/fd/"))
		return options_number(path_last_name(path), '\0');
	return -1;
}

static int open_destination(struct arena *arena, const char *path, struct destination *to)
{
	const char *name = path_last_name(path);
	const char *folder = name == path ? "." : path_parent(arena, path);
	struct stat status;

	*to = (struct destination){-1, -1, name};
	if (descriptor_named_by(path) >= 0)
		to->stream = fcntl(descriptor_named_by(path), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	else if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		to->stream = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	else if (access(folder, W_OK) == 0)
		to->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return to->stream >= 0 || to->folder >= 0 ? 0 : errno;
}

static int deliver(const struct destination *to, const char *text)
{
	int file = to->stream;

	if (file < 0) {
		/* Whatever the command left under this name is replaced, never written through. */
		unlinkat(to->folder, to->name, 0);
		file = openat(to->folder, to->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	}
	return file < 0 ? errno : file_write_all(file, text, strlen(text));
}

static const char *report_failure(const struct launch *launch, int error)
{
	return error ? arena_printf(launch->arena, "--report %s: %s", launch->options.report,
	                            strerror(error))
	             : NULL;
}

static int probe(struct launch *launch, struct run *run)
{
	run->problem = launch_prepare(launch);
	const bool accepts_less = launch->bundle.rules.allow_degraded;
	/* Nothing is run, so a full answer needn't stop at the first wall that is missing. */
	launch->bundle.rules.allow_degraded |= launch->options.action == ACTION_PROBE;
	if (!run->problem)
		supervisor_run(launch, run);
	if (!run->problem && run->sandbox.missing && !accepts_less)
		run->problem = run->sandbox.cause;
	if (!run->problem && run->exit_status != 0)
		run->problem =
			"the sandbox's first process did not survive the policy's syscall rules";
	if (launch->options.action == ACTION_PROBE)
		return print(report_probe_json(launch, run));
	if (run->problem)
		report_line(launch->arena, report_problem(launch, run));
	if (launch->options.action == ACTION_MACHINE_PROBE && run->sandbox.over_quota)
		print("over quota\n");
	if (launch->options.action == ACTION_MACHINE_PROBE && run->sandbox.cause)
		return run->problem ? MACHINE_WITHOUT_WALLS : MACHINE_DEGRADED;
	return run->problem ? EXIT_OWN_FAILURE : 0;
}

static int run_command(struct launch *launch, struct run *run)
{
	const char *report = launch->options.report;
	struct destination destination = {-1, -1, NULL};

	if (report)
		run->problem = report_failure(
			launch, open_destination(launch->arena, report, &destination));
	if (run->problem)
		report = NULL;
	else
		run->problem = launch_prepare(launch);
	run->report_stream = destination.stream;
	if (!run->problem) {
		VECTOR_EACH(warning, launch->plan.warnings)
			report_line(launch->arena, *warning);
		supervisor_run(launch, run);
	}
	plan_remove_placeholders(&launch->plan, run->others == OTHERS_GO_ON);
	report_moved_names(launch, run);
	if (run->others == OTHERS_ENDED && !launch->options.quiet)
		report_line(launch->arena, report_ended_others(launch, run));
	if (run->problem)
		report_line(launch->arena, report_problem(launch, run));
	else if (run->exit_status != 0 && !launch->options.quiet)
		report_hint(launch, run);
	const char *problem =
		report ? report_failure(launch, deliver(&destination, report_json(launch, run)))
		       : NULL;
	if (problem)
		report_line(launch->arena, problem);
	return problem ? EXIT_OWN_FAILURE : run->exit_status;
}

static int start_self_test(struct arena *arena)
{
	const char *self = path_of_own_program(arena);
	const char *program = path_clean(arena, self ? path_parent(arena, self) : "/dev/null/bin",
	                                 "../libexec/cmdcheck/polrun-self-test");

	execl(program, program, self, (char *)NULL);
	report_line(arena, arena_printf(arena, "can't run %s: %s", program, strerror(errno)));
	return EXIT_OWN_FAILURE;
}

static int act(struct program *program)
{
	struct launch *launch = &program->launch;
	const char *problem =
		options_parse(launch->arena, program->count, program->words, &launch->options);

	if (problem) {
		report_line(launch->arena, problem);
		return EXIT_OWN_FAILURE;
	}
	switch (launch->options.action) {
	case ACTION_HELP:
		return print(options_help);
	case ACTION_VERSION:
		return print("polrun " CMDCHECK_VERSION "\n");
	case ACTION_SELF_TEST:
		return start_self_test(launch->arena);
	case ACTION_HOLD:
		problem = platform_hold(launch->arena, launch->options.chat);
		if (problem)
			report_line(launch->arena, problem);
		return problem ? EXIT_OWN_FAILURE : 0;
	case ACTION_RUN:
		return run_command(launch, &program->run);
	default:
		return probe(launch, &program->run);
	}
}

static void work(void *data)
{
	struct program *program = data;

	program->run.exit_status = act(program);
}

int main(int count, char **words)
{
	static const char no_memory[] = "polrun: out of memory\n";
	/* Never freed: exit does that faster. */
	static struct arena arena;
	struct program program = {
		.count = count,
		.words = words,
		.launch = {.arena = &arena, .caller = getppid()},
		.run = {.exit_status = EXIT_OWN_FAILURE},
	};

	fill_standard_descriptors();
	if (!arena_try(&arena, work, &program)) {
		file_write_all(STDERR_FILENO, no_memory, sizeof no_memory - 1);
		program.run.exit_status = EXIT_OWN_FAILURE;
	}
	supervisor_leave(&program.launch, &program.run);
	return program.run.exit_status;
}
