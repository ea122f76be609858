/* cmdcheck replay: what a policy would say to commands of the past. It starts none of them. */
#include "analyzer/decision/steps.h"
#include "cmdcheck/cli/replay_input.h"
#include "cmdcheck/cli/replay_report.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/audit/redact.h"
#include "cmdcheck/session/chat.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_TOP = 10 };
enum { TERMINAL_PAUSE = 100000, FILE_PAUSE = 2000000 }; /* between progress lines, in µs */

static const char help[] =
	"Usage: cmdcheck replay [FILE|FOLDER...] [--top N] [OPTIONS]\n"
	"Checks past commands again, and starts none. Reports how many questions the policy saves,\n"
	"what still asks, and the rules that would save most. It reads audit logs, --batch files and\n"
	"the transcripts of Claude Code, Codex, Gemini CLI, Copilot CLI and `opencode export`.\n"
	"Without a FILE it takes your audit log; - is standard input.\n"
	"\n"
	"  --top N           the length of each list; default: 10\n"
	"\n"
	"Examples:\n"
	"  cmdcheck replay --mode auto\n"
	"  cmdcheck replay --mode auto ~/.claude/projects ~/.codex/sessions\n"
	"  cmdcheck replay --policy draft.yaml commands.jsonl\n";

/* Takes the place of each past chat, so that the answers given there don't count. */
static const char stand_in_chat[] = "cmdcheck-replay";

struct replay {
	struct arena *arena;
	const struct checker_options *flags;
	struct checkers *checkers;
	struct replay_report report;
	char last_missing[PATH_MAX]; /* the workspace of the latest warning */
	uint64_t last_shown;
	bool on_terminal, has_shown, used_chat;
};

static bool is_gone(const struct replay *replay, const char *folder)
{
	return folder && !replay->flags->no_disk && access(folder, F_OK) != 0;
}

/* A command is judged in its own workspace and mode, unless the flags name others. */
static struct line_checker checker_for(struct arena *arena, struct replay *replay,
                                       const struct past_command *past)
{
	struct line_settings settings = past->settings;

	if (replay->flags->has_mode)
		settings.mode = NULL;
	if (replay->flags->workspace)
		settings.workspace = settings.around = NULL;
	/* In a chat, `curl localhost` and files in TMPDIR need no question. */
	if (past->was_in_chat && !replay->flags->chat) {
		settings.chat = stand_in_chat;
		replay->used_chat = true;
	}
	settings.no_disk = is_gone(replay, settings.around);
	const struct line_checker found = checkers_get(replay->checkers, arena, &settings);
	replay->report.without_disk += settings.no_disk && !found.problem;
	if (!found.problem || past->source != PAST_AUDIT || !settings.workspace)
		return found;
	if (!text_equal(settings.workspace, replay->last_missing))
		fprintf(stderr, "%scmdcheck: its commands are judged in this workspace instead\n",
		        found.problem);
	snprintf(replay->last_missing, sizeof replay->last_missing, "%s", settings.workspace);
	return checkers_get(replay->checkers, arena,
	                    &(struct line_settings){.chat = settings.chat});
}

/* The same folder in the workspace that stands in for the recorded one. */
static const char *folder_for(struct arena *arena, const struct checker *checker,
                              const char *workspace, const char *cwd)
{
	struct stat status;

	if (!workspace || !cwd || !checker->roots.workspace || !path_is_within(cwd, workspace) ||
	    path_is_within(workspace, checker->roots.workspace))
		return cwd;
	const char *moved =
		arena_printf(arena, "%s%s", checker->roots.workspace, cwd + strlen(workspace));
	return checker->roots.no_disk || stat(moved, &status) == 0 ? moved
	                                                           : checker->roots.workspace;
}

static const char *cause_of(struct arena *arena, const struct answer *answer)
{
	const struct decision_reason *first = answer->reasons.items;
	const char *detail = answer->reasons.count > 1 ? first[1].code : NULL;

	if (first->rule && first->origin.file && text_ends_with(first->rule, ")"))
		detail = first->rule;
	if (!detail || text_equal(detail, first->code))
		return first->code;
	return text_equal(first->code, "otherwise")
	               ? detail
	               : arena_printf(arena, "%s: %s", first->code, detail);
}

/* As a hook would answer. */
static const struct answer *answer_to(struct arena *arena, const struct checker *checker,
                                      const struct question *question)
{
	const struct answer *answer = checker_answer(arena, checker, question);

	return answer->steps ? answer->steps->line : answer;
}

/* An allow rule opens no walls, so it doesn't save what needs the network, say. */
static bool starts_with_rule(struct arena *arena, struct checker checker,
                             const struct question *question, const char *written)
{
	struct policy policy = *checker.policy;
	struct permission_rule rule = {0};

	if (permission_rule_parse(arena, written, &rule))
		return false;
	policy.permissions.allow = (permission_rules){0};
	VECTOR_EACH(each, checker.policy->permissions.allow)
		VECTOR_PUSH(arena, policy.permissions.allow, *each);
	VECTOR_PUSH(arena, policy.permissions.allow, rule);
	checker.policy = &policy;
	const enum decision decision = answer_to(arena, &checker, question)->decision;
	return decision == DECISION_ALLOW || decision == DECISION_SANDBOX;
}

static void count_answer(struct arena *arena, struct replay *replay, const struct checker *checker,
                         const struct question *question, const char *before)
{
	struct replay_report *report = &replay->report;
	const struct answer *answer = answer_to(arena, checker, question);
	const bool asked = !before || text_equal(before, "ask");
	const bool asks = answer->decision == DECISION_ASK;

	report->commands++;
	report->decisions[answer->decision]++;
	report->asked_before += asked;
	report->saved += asked && !asks && answer->decision != DECISION_DENY;
	report->added += !asked && asks;
	if (!asks)
		return;
	const char *example = redact_command(arena, answer->command);
	const char *rule = answer->prefix_rule ? answer->prefix_rule : answer->exact_rule;
	tally_add(replay->arena, &report->causes, cause_of(arena, answer), example);
	if (!rule || strstr(rule, REDACTED) || (!answer->prefix_rule && example != answer->command))
		return;
	if (starts_with_rule(arena, *checker, question, rule))
		tally_add(replay->arena, &report->rules, rule, example);
	else if (answer->can_be_saved && answer->mode != MODE_MANUAL)
		tally_add(replay->arena, &report->answers, rule, example);
}

static void show_progress(struct replay *replay, bool is_last)
{
	const uint64_t now = audit_clock();

	/* The report has the total too, so the last call only ends what an earlier one began. */
	if (is_last ? !replay->has_shown
	            : now - replay->last_shown <
	                      (replay->on_terminal ? TERMINAL_PAUSE : FILE_PAUSE))
		return;
	replay->has_shown = true;
	replay->last_shown = now;
	fprintf(stderr, "replayed %zu commands%c", replay->report.commands,
	        replay->on_terminal && !is_last ? '\r' : '\n');
}

static const char *take_command(struct arena *arena, const struct past_command *past, void *data)
{
	struct replay *replay = data;
	const struct line_checker found = checker_for(arena, replay, past);
	const char *recorded =
		past->settings.workspace ? past->settings.workspace : past->settings.around;

	if (found.problem)
		return found.problem;
	/* No policy saves a question that the host wished for. */
	const struct host_limits host = {.name = "the host", .asks_about_edits = past->host_asked};
	const struct question question = {
		.command = past->command,
		.host = &host,
		.length = past->length,
		.cwd = folder_for(arena, found.checker, recorded, past->cwd)};
	replay->report.redacted += past->is_redacted;
	replay->report.from_transcripts += past->source == PAST_TRANSCRIPT;
	replay->report.maybe_asked += past->source == PAST_TRANSCRIPT && !past->decision;
	count_answer(arena, replay, found.checker, &question, past->decision);
	show_progress(replay, false);
	return NULL;
}

/* Judging a command that names TMPDIR has made the chat's folders. */
static void end_stand_in_chat(struct arena *arena, struct checker checker)
{
	checker.options.chat = stand_in_chat;
	chat_end(arena, &checker);
}

int cli_replay_main(struct arena *arena, int argc, char **argv)
{
	const char *top = NULL;
	const struct cli_flag flags[] = {{"top", .value = &top}};
	const struct cli_options options =
		cli_parse(arena, argc, argv,
	                  &(struct cli_syntax){help, CLI_CHECKER | CLI_NO_DISK | CLI_JSON, flags,
	                                       COUNT_OF(flags), SIZE_MAX});
	const size_t most = log_count_flag("top", top, DEFAULT_TOP);
	struct replay replay = {.arena = arena,
	                        .flags = &options.checker,
	                        .checkers = checkers_new(arena, &options.checker),
	                        .last_shown = audit_clock(),
	                        .on_terminal = isatty(STDERR_FILENO)};
	struct replay_report *report = &replay.report;
	struct buffer out = {.arena = arena};
	struct log_reading reading =
		log_files(arena, &options, checkers_get_first(replay.checkers, arena));

	replay_read(arena, &reading, take_command, &replay);
	if (replay.used_chat)
		end_stand_in_chat(arena, *checkers_get_first(replay.checkers, arena));
	show_progress(&replay, true);
	report->skipped = reading.skipped;
	if (!report->commands && report->skipped)
		cli_fail(EXIT_BAD_INPUT, "no line holds a command");
	tally_keep_top(&report->causes, most);
	tally_keep_top(&report->rules, most);
	tally_keep_top(&report->answers, most);
	(options.json ? replay_report_add_json : replay_report_add_text)(&out, report);
	cli_print(&out);
	return EXIT_SUCCESS;
}
