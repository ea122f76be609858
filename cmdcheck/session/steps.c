/*
 * Only a proven cd or assignment, in a shell of its own, passes anything on to later steps, so
 * unproven code can't choose their folder or variables. What is passed on becomes quoted text in
 * front of the next step, where the prover and the rules see it.
 */
#include "cmdcheck/session/steps.h"

#include "analyzer/decision/steps.h"
#include "base/file.h"
#include "cmdcheck/session/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REPORT_LIMIT = 1 << 20, MICROSECONDS = 1000000 };

/* What one shell would remember. */
struct line {
	struct arena *arena;
	const struct session_command *command;
	const struct steps *steps;
	const struct checker *checker;
	uint64_t began;
	const char *folder;
	struct stat folder_status;
	struct buffer variables; /* as shell text */
	struct leftovers leftovers;
	bool started;
	struct session_result result; /* its status is $? */
};

static bool is_skipped(const struct line_part *part, int status)
{
	return part->joint == (status ? JOINT_AND : JOINT_OR);
}

/* From the first part that isn't skipped, the step's own text has the same meaning as in the line.
 */
static const char *text_from(struct line *line, const struct step *step,
                             const struct line_part *from)
{
	struct buffer text = {.arena = line->arena};
	const int status = line->result.audit.status;
	bool reads_status = false;

	for (const struct line_part *part = from; part <= step->last; part++)
		reads_status |= part->reads_status || part->shares_more;
	buffer_add_text(&text, buffer_text(&line->variables));
	if (reads_status && status)
		buffer_printf(&text, "(exit %d); ", status);
	buffer_add(&text, line->command->answer->command + from->span.start,
	           step->last->span.end - from->span.start);
	return buffer_text(&text);
}

/* The policy and the saved answers are files too, and a step may take a long time. */
static const char *reopen_checker(struct line *line)
{
	struct checker_options options = line->checker->options;
	struct buffer messages = {.arena = line->arena};

	options.workspace = line->checker->roots.workspace;
	const struct checker *checker = checker_open(line->arena, &options, &messages);
	if (!checker)
		return "the policy can no longer be read: run `polc check`";
	line->checker = checker;
	return NULL;
}

/* A shell would stay in the folder that it entered, whatever has its name now. */
static bool folder_is_unchanged(const struct line *line)
{
	struct stat now;

	return stat(line->folder, &now) == 0 && now.st_dev == line->folder_status.st_dev &&
	       now.st_ino == line->folder_status.st_ino;
}

/* Returns NULL, or why the step can't start. */
static const char *judge_again(struct line *line, const struct step *step, const char *text,
                               const struct answer **answer)
{
	struct arena *arena = line->arena;

	if (!folder_is_unchanged(line))
		return arena_printf(arena, "its folder, %s, has been removed or replaced",
		                    text_visible(arena, line->folder));
	const char *problem = line->started ? reopen_checker(line) : NULL;
	if (problem)
		return problem;
	*answer = checker_answer(arena, line->checker,
	                         &(struct question){.command = text,
	                                            .length = strlen(text),
	                                            .cwd = line->folder,
	                                            .host = line->steps->host,
	                                            .for_card = true,
	                                            .is_step = true});
	problem = step_objection(arena, line->checker, step, *answer);
	const struct answer *wider =
		!problem && step->more ? grants_widen(arena, line->checker, *answer, step->more, "")
				       : NULL;
	*answer = wider ? wider : *answer;
	return problem;
}

/* A process that was left running has to end before the judgement, or that could be out of date. */
static const char *clear_step(struct line *line, const struct step *step, const char *text,
                              const struct answer **answer)
{
	const char *problem = leftovers_await_processes(line->arena, line->checker,
	                                                &line->leftovers, &step->profile);

	if (!problem)
		problem = judge_again(line, step, text, answer);
	return problem ? problem
	               : leftovers_check_path(line->arena, line->checker, &line->leftovers,
	                                      *answer);
}

static void stop(struct line *line, const struct step *step, const char *when, const char *why)
{
	fprintf(stderr, "cmdcheck: the line stopped %s step %td of %zu, %s: %s. %s\n", when,
	        step - line->steps->list.items + 1, line->steps->list.count,
	        step_title(line->arena, line->steps, step), why,
	        line->started ? "What came before has run, so send only the rest, as a new command"
	                      : "Nothing has run, so send the command again");
	line->result.audit.status = EXIT_NOT_STARTED;
	line->result.audit.outcome = line->started ? OUTCOME_RAN : OUTCOME_NOT_STARTED;
	line->result.retry = (struct retry){0};
}

/* A time-out is the whole line's. False if it has passed. */
static bool share_time(const struct line *line, struct session_command *command)
{
	const uint64_t of_policy = command->answer->profile.filesystem == PROFILE_NONE
	                                   ? 0
	                                   : line->checker->policy->sandbox.limits.timeout_seconds;
	const uint64_t given = command->options.timeout_seconds;
	const uint64_t limit = of_policy && (!given || of_policy < given) ? of_policy : given;
	const uint64_t spent = (audit_clock() - line->began) / MICROSECONDS;

	if (!limit || limit > INT32_MAX)
		return true;
	command->options.timeout_seconds = (unsigned)(limit - spent);
	return spent < limit;
}

static struct launch_options options_for(const struct line *line, const struct line_part *from,
                                         const struct answer *answer)
{
	const struct launch_options *given = &line->command->options;
	struct launch_options options = *given;
	struct buffer prelude = {.arena = line->arena};

	/* The shell's messages name the line of the text. */
	buffer_add_text(&prelude, given->prelude ? given->prelude : "");
	for (uint32_t i = 0; i < from->span.start; i++)
		if (line->command->answer->command[i] == '\n')
			buffer_add_char(&prelude, '\n');
	options.prelude = buffer_text(&prelude);
	options.polrun_flags = (string_list){0};
	VECTOR_EACH(flag, given->polrun_flags)
		if (answer->proof->verdict == VERDICT_UNPROVEN ||
		    !text_starts_with(*flag, "--publish="))
			VECTOR_PUSH(line->arena, options.polrun_flags, *flag);
	return options;
}

/* Fields that end in a NUL: the folder, then for each name "=value", or "" if it is unset. */
static const char *report_script(struct arena *arena, const struct line_part *part, int descriptor)
{
	struct buffer script = {.arena = arena};

	buffer_add_text(&script, "\nset -- \"$?\"; printf '%s\\0' \"$PWD\"");
	VECTOR_EACH(name, part->names)
		buffer_printf(&script, " \"${%s+=}${%s-}\"", *name, *name);
	buffer_printf(&script, " >&%d; exit \"$1\"", descriptor);
	return buffer_text(&script);
}

/* Statements are only added, so that a later shell gives each variable the same attributes. */
static bool take_report(struct line *line, const struct line_part *part, int descriptor)
{
	struct buffer report = {.arena = line->arena};

	if (lseek(descriptor, 0, SEEK_SET) != 0 ||
	    file_read_descriptor(descriptor, REPORT_LIMIT, &report) != 0)
		return false;
	const char *field = buffer_text(&report), *end = field + report.length;
	if (*field != '/')
		return false;
	if (part->setter == SETS_FOLDER && stat(line->folder = field, &line->folder_status) != 0)
		return false;
	VECTOR_EACH(name, part->names) {
		field += strlen(field) + 1;
		if (field >= end)
			return false;
		const bool exports = part->setter == SETS_EXPORT;
		if (*field)
			buffer_printf(&line->variables, "%s%s=%s; ", exports ? "export " : "",
			              *name, text_shell_quoted(line->arena, field + 1));
		else
			buffer_printf(&line->variables, "%s %s; ", exports ? "export" : "unset",
			              *name);
	}
	return true;
}

static void add_result(struct line *line, const struct session_result *step)
{
	struct session_result *all = &line->result;
	const bool started = step->audit.outcome != OUTCOME_NOT_STARTED;

	all->audit.status = step->audit.status;
	all->audit.outcome = started || !line->started ? step->audit.outcome : OUTCOME_RAN;
	all->audit.sandboxed &= step->audit.sandboxed;
	VECTOR_EACH(grant, step->audit.refused)
		grant_add(line->arena, &all->audit.refused, *grant);
	VECTOR_EACH(connection, step->audit.connections)
		VECTOR_PUSH(line->arena, all->audit.connections, *connection);
	all->interrupted = step->interrupted;
	/* The caller would start the line anew, which is only right if none of it has run. */
	all->sandbox_is_gone = step->sandbox_is_gone && !line->started;
	if (step->retry.why)
		all->retry = step->retry;
	line->started |= started;
}

/* Returns whether the line goes on. `report` is a file for a step that sets something, else -1. */
static bool start_step(struct line *line, const struct step *step, const struct line_part *from,
                       int report)
{
	struct arena *arena = line->arena;
	const bool is_last = step == &line->steps->list.items[line->steps->list.count - 1];
	struct session_command command = *line->command;
	const char *problem = clear_step(line, step, text_from(line, step, from), &command.answer);

	if (problem) {
		stop(line, step, "before", problem);
		return false;
	}
	/* With an ending, the shell outlives its last command, as the line's one shell would. */
	struct answer answer = *command.answer;
	answer.profile.command = arena_printf(
		arena, "%s%s", answer.profile.command ? answer.profile.command : answer.command,
		step->sets ? report_script(arena, from, report)
		: is_last  ? ""
			   : "\nexit");
	command.answer = &answer;
	command.checker = line->checker;
	command.audit_id = NULL;
	command.line = line->command;
	command.step = step_id(step);
	command.options = options_for(line, from, &answer);
	if (step->sets)
		VECTOR_PUSH(arena, command.options.polrun_flags,
		            arena_printf(arena, "--keep-fd=%d", report));
	if (!share_time(line, &command)) {
		fputs(SESSION_TIMED_OUT, stderr);
		line->result.audit.status = EXIT_TIMED_OUT;
		line->result.audit.outcome = OUTCOME_TIMED_OUT;
		return false;
	}
	const struct session_result result = session_run(arena, &command);
	add_result(line, &result);
	leftovers_add_step(arena, &line->leftovers, &answer, result.left_process);
	if (result.audit.outcome == OUTCOME_NOT_STARTED && line->started)
		stop(line, step, "before", "it couldn't be started");
	if (result.audit.outcome != OUTCOME_RAN || result.killed)
		return false;
	if (!step->sets || take_report(line, from, report))
		return true;
	stop(line, step, "after", "its shell didn't report the folder and the variables");
	return false;
}

static bool run_step(struct line *line, const struct step *step, const struct line_part *from)
{
	if (!step->sets)
		return start_step(line, step, from, -1);
	FILE *report = tmpfile();
	if (!report) {
		stop(line, step, "before", strerror(errno));
		return false;
	}
	const bool goes_on = start_step(line, step, from, fileno(report));
	fclose(report);
	return goes_on;
}

struct session_result steps_run(struct arena *arena, const struct session_command *command)
{
	struct line line = {.arena = arena,
	                    .command = command,
	                    .steps = command->answer->steps,
	                    .checker = command->checker,
	                    .began = audit_clock(),
	                    .folder = command->answer->cwd,
	                    .variables.arena = arena,
	                    .leftovers =
	                            leftovers_begin(arena, command->checker, command->answer->cwd),
	                    .result.audit = {.sandboxed = true, .answer = command->chosen}};
	bool goes_on = true;

	stat(line.folder, &line.folder_status); /* a failure shows before the first step */
	VECTOR_EACH(step, line.steps->list) {
		const struct line_part *from = step->first;
		while (from <= step->last && is_skipped(from, line.result.audit.status))
			from++;
		goes_on = goes_on && (from > step->last || run_step(&line, step, from));
	}
	line.result.audit.microseconds = audit_clock() - line.began;
	return line.result;
}
