/* cmdcheck replay: what a policy would say to commands of the past. It starts none of them. */
#include "analyzer/decision/steps.h"
#include "base/json_text.h"
#include "cmdcheck/cli/log_files.h"
#include "cmdcheck/cli/tally.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/audit/redact.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_TOP = 10, EXAMPLE_WIDTH = 60, OPEN_WORKSPACES = 32 };
enum { TERMINAL_PAUSE = 100000, FILE_PAUSE = 2000000 }; /* between progress lines, in µs */

static const char help[] =
	"Usage: cmdcheck replay [FILE...] [--top N] [OPTIONS]\n"
	"Checks the commands of audit logs or --batch files again, and starts none. Reports how many\n"
	"questions the policy saves, what still asks, and the rules that would save most.\n"
	"Without a FILE it takes your audit log; - is standard input.\n"
	"\n"
	"  --top N           the length of each list; default: 10\n"
	"\n"
	"Examples:\n"
	"  cmdcheck replay --mode auto\n"
	"  cmdcheck replay --policy draft.yaml commands.jsonl\n";

struct workspace_checker {
	struct arena arena;
	const char *workspace;
	const struct checker *checker;
};

struct replay {
	struct arena *arena;
	struct log_reading reading;
	const struct checker *checker;
	struct workspace_checker *others; /* a ring: the oldest makes room */
	size_t opened;
	size_t commands, redacted, decisions[DECISION_SANDBOX + 1];
	size_t asked_before; /* a line with no recorded decision counts as one that asked */
	size_t saved, added;
	struct tally causes, rules, answers;
	uint64_t last_shown;
	bool on_terminal;
};

/* A record is judged in its own workspace, unless that is gone or --workspace names one. */
static const struct checker *checker_for(struct replay *replay, const char *workspace)
{
	struct checker_options options = replay->checker->options;

	if (!workspace || options.workspace)
		return replay->checker;
	for (size_t i = 0; i < OPEN_WORKSPACES; i++)
		if (replay->others[i].checker && text_equal(replay->others[i].workspace, workspace))
			return replay->others[i].checker;

	struct workspace_checker *other = &replay->others[replay->opened++ % OPEN_WORKSPACES];
	struct buffer messages = {.arena = &other->arena};

	arena_free(&other->arena);
	other->arena.escape = replay->arena->escape;
	other->workspace = options.workspace = options.cwd = arena_strdup(&other->arena, workspace);
	other->checker = checker_open(&other->arena, &options, &messages);
	if (!other->checker) {
		fprintf(stderr, "%scmdcheck: its commands are judged in this workspace instead\n",
		        buffer_text(&messages));
		other->checker = replay->checker;
	}
	return other->checker;
}

static void close_workspaces(void *others)
{
	for (size_t i = 0; i < OPEN_WORKSPACES; i++)
		arena_free(&((struct workspace_checker *)others)[i].arena);
}

static const char *folder_for(struct arena *arena, const struct checker *checker,
                              const char *workspace, const char *cwd)
{
	struct stat status;

	if (!workspace || !cwd || !checker->roots.workspace || !path_is_within(cwd, workspace))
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

/* An allow rule opens no walls, so it doesn't save what needs the network, say. */
/* As a hook would answer. */
static const struct answer *answer_to(struct arena *arena, const struct checker *checker,
                                      const struct question *question)
{
	const struct answer *answer = checker_answer(arena, checker, question);

	return answer->steps ? answer->steps->line : answer;
}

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
	const struct answer *answer = answer_to(arena, checker, question);
	const bool asked = !before || text_equal(before, "ask");
	const bool asks = answer->decision == DECISION_ASK;

	replay->commands++;
	replay->decisions[answer->decision]++;
	replay->asked_before += asked;
	replay->saved += asked && !asks && answer->decision != DECISION_DENY;
	replay->added += !asked && asks;
	if (!asks)
		return;
	const char *example = redact_command(arena, answer->command);
	const char *rule = answer->prefix_rule ? answer->prefix_rule : answer->exact_rule;
	tally_add(replay->arena, &replay->causes, cause_of(arena, answer), example);
	if (!rule || strstr(rule, REDACTED) || (!answer->prefix_rule && example != answer->command))
		return;
	if (starts_with_rule(arena, *checker, question, rule))
		tally_add(replay->arena, &replay->rules, rule, example);
	else if (answer->can_be_saved && answer->mode != MODE_MANUAL)
		tally_add(replay->arena, &replay->answers, rule, example);
}

static void show_progress(struct replay *replay, bool is_last)
{
	const uint64_t now = audit_clock();

	if (!is_last &&
	    now - replay->last_shown < (replay->on_terminal ? TERMINAL_PAUSE : FILE_PAUSE))
		return;
	replay->last_shown = now;
	fprintf(stderr, "replayed %zu commands%c", replay->commands,
	        replay->on_terminal && !is_last ? '\r' : '\n');
}

static void take_line(struct arena *arena, const struct batch_line *line, struct buffer *out,
                      void *data)
{
	struct replay *replay = data;
	const char *event = log_event(&replay->reading, line);

	(void)out;
	if (event && !text_equal(event, "decision"))
		return;
	if (line->error) {
		log_skip(&replay->reading, line, event ? "the command was not kept" : line->error);
		return;
	}
	const char *workspace = event ? settings_text(line->object, "workspace") : NULL;
	const struct checker *checker = checker_for(replay, workspace);
	const char *row = event ? settings_text(line->object, "row") : NULL;
	/* No policy saves a question that the host wished for. */
	const struct host_limits host = {.name = "the host",
	                                 .asks_about_edits = row && text_equal(row, "host-asks")};
	const struct question question = {.command = line->command,
	                                  .host = &host,
	                                  .length = line->length,
	                                  .cwd = folder_for(arena, checker, workspace, line->cwd)};
	replay->redacted += json_is_true(json_object_get(line->object, "redacted"));
	count_answer(arena, replay, checker, &question,
	             event ? settings_text(line->object, "decision") : NULL);
	show_progress(replay, false);
}

static void add_json_list(struct buffer *out, const char *name, const char *key,
                          const struct tally *tally)
{
	buffer_printf(out, ",\"%s\":[", name);
	VECTOR_EACH(entry, tally->entries) {
		buffer_printf(out, "%s{\"%s\":", entry == tally->entries.items ? "" : ",", key);
		buffer_add_json(out, entry->key);
		buffer_printf(out, ",\"count\":%zu,\"example\":", entry->count);
		buffer_add_json(out, entry->example);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
}

static void add_json_report(struct buffer *out, const struct replay *replay)
{
	buffer_printf(out, "{\"version\":1,\"commands\":%zu,\"skipped\":%zu,\"redacted\":%zu",
	              replay->commands, replay->reading.skipped, replay->redacted);
	for (size_t i = 0; i < COUNT_OF(replay->decisions); i++)
		buffer_printf(out, "%s\"%s\":%zu", i ? "," : ",\"decisions\":{",
		              policy_decision_names[i], replay->decisions[i]);
	buffer_printf(out, "},\"askedBefore\":%zu,\"saved\":%zu,\"added\":%zu",
	              replay->asked_before, replay->saved, replay->added);
	add_json_list(out, "stillAsks", "reason", &replay->causes);
	add_json_list(out, "rules", "rule", &replay->rules);
	add_json_list(out, "answers", "rule", &replay->answers);
	buffer_add_text(out, "}\n");
}

static const char *shortened(struct arena *arena, const char *text)
{
	size_t length = EXAMPLE_WIDTH;

	if (strlen(text) <= length)
		return text_visible(arena, text);
	while ((text[length] & 0xc0) == 0x80)
		length--;
	return text_visible(arena, arena_printf(arena, "%.*s...", (int)length, text));
}

static void add_rules(struct buffer *out, const char *heading, const struct tally *rules)
{
	if (rules->entries.count)
		buffer_printf(out, "\n%s\n", heading);
	VECTOR_EACH(entry, rules->entries)
		buffer_printf(out, "%7zu  %s\n", entry->count,
		              text_visible(out->arena, entry->key));
}

static void add_text_report(struct buffer *out, const struct replay *replay)
{
	static const struct {
		enum decision decision;
		const char *meaning;
	} rows[] = {{DECISION_ALLOW, "start at once"},
	            {DECISION_SANDBOX, "start in the sandbox"},
	            {DECISION_ASK, "ask"},
	            {DECISION_DENY, "are denied"}};

	buffer_printf(out, "%zu commands\n", replay->commands);
	for (size_t i = 0; replay->commands && i < COUNT_OF(rows); i++) {
		const size_t count = replay->decisions[rows[i].decision];
		buffer_printf(out, "%7zu %5.1f%%  %s\n", count,
		              100.0 * (double)count / (double)replay->commands, rows[i].meaning);
	}
	buffer_printf(out, "This policy saves %zu of %zu questions, and adds %zu.\n", replay->saved,
	              replay->asked_before, replay->added);
	if (replay->redacted)
		buffer_printf(out, "%zu were recorded with parts cut out, and judged like that.\n",
		              replay->redacted);
	if (replay->reading.skipped)
		buffer_printf(out, "%zu lines were skipped.\n", replay->reading.skipped);
	if (replay->causes.entries.count)
		buffer_add_text(out, "\nWhat still asks\n");
	VECTOR_EACH(entry, replay->causes.entries)
		buffer_printf(out, "%7zu  %-20s  %s\n", entry->count,
		              text_visible(out->arena, entry->key),
		              shortened(out->arena, entry->example));
	add_rules(out, "Allow rules that would save most", &replay->rules);
	add_rules(
		out,
		"No allow rule saves these, but a saved answer does: cmdcheck rules add exact COMMAND",
		&replay->answers);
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
	                        .checker = cli_open_checker(arena, &options),
	                        .last_shown = audit_clock(),
	                        .on_terminal = isatty(STDERR_FILENO)};
	struct buffer out = {.arena = arena};

	replay.others = ARENA_ARRAY(arena, struct workspace_checker, OPEN_WORKSPACES);
	arena_defer(arena, close_workspaces, replay.others);
	replay.reading = log_files(arena, &options, replay.checker);
	log_read(&replay.reading, take_line, &replay);
	show_progress(&replay, true);
	if (!replay.commands && replay.reading.skipped)
		cli_fail(EXIT_BAD_INPUT, "no line holds a command");
	tally_keep_top(&replay.causes, most);
	tally_keep_top(&replay.rules, most);
	tally_keep_top(&replay.answers, most);
	(options.json ? add_json_report : add_text_report)(&out, &replay);
	cli_print(&out);
	return EXIT_SUCCESS;
}
