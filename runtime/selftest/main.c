/* polrun-self-test: judges the trials, and prints the report. */
#include "base/own_path.h"
#include "base/version.h"
#include "policy/rules/layer_files.h"
#include "runtime/selftest/selftest.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { QUOTED_LINES = 8, QUOTED_WIDTH = 400, EXIT_OWN_FAILURE = 125, EXIT_SIGNALLED = 128 };

enum verdict { PASSED, FAILED, ABSENT, SKIPPED, VERDICT_COUNT };

static const char *const verdict_words[VERDICT_COUNT] = {"ok", "FAILED", "absent", "skipped"};

static const char system_script[] =
	"if test -r /etc/os-release; then . /etc/os-release; echo \"$NAME $VERSION_ID\";"
	" else echo \"$(sw_vers -productName) $(sw_vers -productVersion)\"; fi";

struct examination {
	struct scratch scratch;
	const char *polrun;
	const char *probe; /* what polrun --probe printed */
	int counts[VERDICT_COUNT];
	int status;
};

struct finding {
	enum verdict verdict;
	const char *why, *output;
};

/* The text after a key of the probe's, up to one of `ends`. No key occurs there twice. */
static const char *probed(const struct examination *exam, const char *key, const char *ends)
{
	struct arena *arena = exam->scratch.arena;
	const char *label = arena_printf(arena, "\"%s\": ", key), *at = strstr(exam->probe, label);

	if (!at)
		return "";
	at += strlen(label);
	at += strspn(at, "\"{");
	return arena_strndup(arena, at, strcspn(at, ends));
}

static void print_quoted(const struct scratch *scratch, const char *label, const char *text)
{
	struct arena *arena = scratch->arena;

	text = privacy_filter(arena, text, scratch->folder);
	for (int lines = 0; *(text += strspn(text, "\n")) && lines < QUOTED_LINES; lines++) {
		const size_t length = strcspn(text, "\n");

		printf("%-8s %s\n", lines ? "" : label,
		       text_visible(arena,
		                    arena_strndup(arena, text,
		                                  length < QUOTED_WIDTH ? length : QUOTED_WIDTH)));
		text += length;
	}
}

/* The first number with a dot in it. The rest of such a line may name its builder. */
static const char *version_in(struct arena *arena, const char *text)
{
	for (; *(text += strcspn(text, "0123456789")); text++) {
		const char *number = arena_strndup(arena, text, strspn(text, "0123456789."));

		if (strchr(number, '.'))
			return number;
	}
	return "";
}

static void print_machine(struct examination *exam)
{
	const struct scratch *scratch = &exam->scratch;
	struct buffer features = {.arena = scratch->arena};
	struct utsname machine = {0};

	uname(&machine);
	printf("polrun   %s, run by %s\n", CMDCHECK_VERSION,
	       getuid() ? "an ordinary user" : "root");
	print_quoted(scratch, "system", scratch_run(scratch, system_script).output);
	printf("kernel   %s %s on %s\n", machine.sysname, machine.release, machine.machine);
	exam->probe =
		scratch_run(scratch, "\"$POLRUN\" -p \"$SCRATCH/default.bundle\" --probe").output;
	for (const char *at = probed(exam, "capabilities", "}"); *at; at++)
		if (*at != '"')
			buffer_add_char(&features, *at);
	print_quoted(scratch, "features", buffer_text(&features));
	if (!text_starts_with(probed(exam, "reason", "\""), "null"))
		print_quoted(scratch, "problem", probed(exam, "reason", "\""));
	if (!text_starts_with(probed(exam, "fix", "\""), "null"))
		print_quoted(scratch, "remedy", probed(exam, "fix", "\""));
	if (access(MANAGED_FOLDER, F_OK) == 0)
		puts("policy   this machine's managed policy applies to the trials too");
	putchar('\n');
}

/* A wall that the platform never has is no failure. One that this machine has lost is. */
static bool is_absent(const struct examination *exam, const struct trial *trial)
{
	return text_equal(probed(exam, trial->subject, ",}"), "false") &&
	       text_equal(probed(exam, "degraded", ","), "false");
}

static struct finding judge(const struct examination *exam, const struct trial *trial)
{
	bool started;
	const struct outcome control = scratch_try(&exam->scratch, trial, false, &started);

	if (!control.succeeded || !started)
		return (struct finding){SKIPPED, "the attempt fails without the sandbox too",
		                        control.output};
	const struct outcome real = scratch_try(&exam->scratch, trial, true, &started);
	if (started && !real.timed_out && real.succeeded == (trial->expectation == WORKS))
		return (struct finding){.verdict = PASSED};
	if (!started && trial->expectation == WORKS && strstr(real.output, "the managed policy"))
		return (struct finding){SKIPPED, .why = "the managed policy rules this grant out"};
	if (is_absent(exam, trial))
		return (struct finding){ABSENT, .why = "polrun doesn't offer this wall here"};
	return (struct finding){FAILED,
	                        real.timed_out ? "timed out"
	                        : started      ? NULL
	                                       : "the command didn't start",
	                        real.output};
}

static void run_trial(struct examination *exam, const struct trial *trial)
{
	const struct scratch *scratch = &exam->scratch;
	struct arena *arena = scratch->arena;
	struct outcome version = {.succeeded = true, .output = ""};

	if (trial->program)
		version = scratch_run(
			scratch,
			arena_printf(arena, "command -v %s >/dev/null && { %s --version; :; }",
		                     trial->program, trial->program));
	const struct finding finding = version.succeeded
	                                       ? judge(exam, trial)
	                                       : (struct finding){SKIPPED, .why = "not installed"};
	if (scratch_interruption())
		return;
	exam->counts[finding.verdict]++;
	printf("%-8s %-16s %s", verdict_words[finding.verdict],
	       arena_printf(arena, "%s %s", trial->subject, version_in(arena, version.output)),
	       trial->claim);
	printf(finding.why ? " (%s)\n" : "\n", finding.why);
	if (finding.output)
		print_quoted(scratch, "", finding.output);
	fflush(stdout);
}

static void examine(void *data)
{
	struct examination *exam = data;
	struct scratch *scratch = &exam->scratch;
	const char *self = path_of_own_program(scratch->arena);
	const char *problem = self ? scratch_open(scratch, self, exam->polrun)
	                           : "can't find where this program is";

	if (problem) {
		print_quoted(scratch, "problem", problem);
		return;
	}
	print_machine(exam);
	if (!text_equal(probed(exam, "usable", ","), "true")) {
		puts("FAILED   No command can start in a sandbox here, so nothing was tried.");
		if (!*probed(exam, "usable", ","))
			print_quoted(scratch, "", exam->probe);
		exam->status = EXIT_FAILURE;
		return;
	}
	puts("A command in the sandbox:");
	for (size_t i = 0; i < trial_count && !scratch_interruption(); i++)
		run_trial(exam, &trials[i]);
	if (scratch_interruption())
		return;
	printf("\n%d ok, %d failed, %d absent, %d skipped\n", exam->counts[PASSED],
	       exam->counts[FAILED], exam->counts[ABSENT], exam->counts[SKIPPED]);
	exam->status = exam->counts[FAILED] || !exam->counts[PASSED] ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void clear_up(void *scratch)
{
	scratch_close(scratch);
}

int main(int count, char **words)
{
	static struct arena arena;
	struct examination exam = {{.arena = &arena}, words[1], .status = EXIT_OWN_FAILURE};

	/* _exit(), because a sanitizer's work at exit could itself meet a wall. */
	if (count == 4 && text_equal(words[1], "try"))
		_exit(action_perform(words[2], words[3]));
	if (count != 2 || *words[1] != '/') {
		fputs("This program is started by: polrun --self-test\n", stderr);
		return EXIT_OWN_FAILURE;
	}
	if (!arena_try(&arena, examine, &exam))
		fputs("polrun: out of memory\n", stderr);
	arena_try(&arena, clear_up, &exam.scratch);
	return scratch_interruption() ? EXIT_SIGNALLED + scratch_interruption() : exam.status;
}
