/* cmdcheck undo: shows what it will put back, asks, and does it. */
#include "cmdcheck/cli/changes.h"
#include "cmdcheck/cli/terminal.h"
#include "cmdcheck/session/undo/restore.h"

#include <inttypes.h>
#include <stdlib.h>

static const char help[] =
	"Usage: cmdcheck undo [OPTIONS] [--yes] [--force] [ID...]\n"
	"\n"
	"Takes back what the last changing command did to this workspace. Run it again to go further\n"
	"back. IDs from `cmdcheck changes` name other commands, or an earlier undo, and --chat takes\n"
	"back a whole chat. A file that was edited since is left alone.\n"
	"Exit status: 0 if all was taken back; 1 if something was left, or nothing was done.\n"
	"\n"
	"  --yes             don't ask, except about protected paths and secrets\n"
	"  --force           also restore files that were edited since; the edits are recorded\n"
	"\n"
	"Examples:\n"
	"  cmdcheck undo\n"
	"  cmdcheck undo --yes 12\n"
	"  cmdcheck undo --chat 42\n";

static const char limits[] =
	"Undo doesn't cover other folders, .git, remote effects, dependencies and ignored build\n"
	"output, or what a background process did after its command had ended.\n";

static const char *const why_left[] = {
	[UNDO_PROTECTED] = "protected, so it needs a yes of its own at a terminal",
	[UNDO_EDITED] = "edited since",
	[UNDO_UNSURE] =
		"may be your own edit, as the command ran for long or was interrupted; see --force",
	[UNDO_MOVED_IN] =
		"moved here from a place that undo doesn't cover, so it may be the only copy",
	[UNDO_NOT_KEPT] = "its earlier content wasn't kept",
	[UNDO_TOO_LARGE] = "what it holds now is too large to keep, or can't be read",
};

static bool is_named(const undo_records *all, const struct undo_record *record,
                     const string_list *ids)
{
	bool named = false;

	VECTOR_EACH(id, *ids)
		named |= changes_find(all, *id) == record;
	return named;
}

static undo_records choose(struct arena *arena, const undo_records *all,
                           const struct cli_options *options)
{
	const char *chat = options->checker.chat;
	undo_records chosen = {0};

	VECTOR_EACH(id, options->operands)
		changes_find(all, *id);
	VECTOR_EACH(record, *all) {
		const bool is_open = !record->undone && !record->is_undo;
		if (options->operands.count ? is_named(all, record, &options->operands)
		    : chat ? is_open && record->chat && text_equal(record->chat, chat)
		           : is_open && !chosen.count)
			VECTOR_PUSH(arena, chosen, *record);
	}
	return chosen;
}

static size_t count_steps(const struct undo_plan *plan, enum undo_verdict verdict)
{
	size_t count = 0;

	VECTOR_EACH(step, plan->steps)
		count += step->verdict == verdict;
	return count;
}

static void add_steps(struct buffer *out, const struct undo_plan *plan, enum undo_verdict verdict)
{
	VECTOR_EACH(step, plan->steps)
		if (step->verdict == verdict)
			buffer_printf(out, "    %-8s %s\n",
			              step->change.before.mode ? "restore" : "remove",
			              changes_shown_path(out->arena, &step->change));
}

/* Returns whether any of them is more than build output. */
static bool add_left(struct buffer *out, const struct undo_plan *plan)
{
	bool matters = false;

	VECTOR_EACH(step, plan->steps) {
		if (step->verdict == UNDO_RESTORES || step->verdict == UNDO_NEEDLESS)
			continue;
		const bool is_output =
			step->verdict == UNDO_NOT_KEPT && step->change.before.is_output;
		matters |= !is_output;
		buffer_printf(out, "    %-8s %s: %s\n", "leave",
		              changes_shown_path(out->arena, &step->change),
		              is_output ? "dependencies and build output aren't kept"
		              : step->verdict == UNDO_FAILED ? strerror(step->error)
		                                             : why_left[step->verdict]);
	}
	return matters;
}

static void add_plan(struct buffer *out, const struct undo_plan *plan)
{
	VECTOR_EACH(record, plan->records)
		changes_add_title(out, record);
	add_steps(out, plan, UNDO_RESTORES);
}

static bool confirm(struct buffer *card, int terminal, const char *question)
{
	buffer_printf(card, "%s (y/n)\n", question);
	const bool yes = terminal_ask(terminal, card, "yn", -1) == 'y';
	card->length = 0;
	return yes;
}

/* Returns whether to go on. The store isn't locked meanwhile, so commands go on too. */
static bool ask(struct buffer *out, struct undo_plan *plan, bool yes)
{
	const int terminal = terminal_find();

	if (!yes) {
		add_plan(out, plan);
		add_left(out, plan);
		buffer_add_text(out, limits);
		if (terminal < 0) {
			cli_print(out);
			cli_fail(EXIT_FAILURE,
			         "nothing was done: there is no terminal to ask on, so give --yes");
		}
		if (!confirm(out, terminal, "Take this back?"))
			return false;
	}
	if (terminal >= 0 && count_steps(plan, UNDO_PROTECTED)) {
		buffer_add_text(out, "These are secrets, or files that other tools obey:\n");
		add_steps(out, plan, UNDO_PROTECTED);
		plan->protected_too = confirm(out, terminal, "Take these back too?");
	}
	return true;
}

int cli_undo_main(struct arena *arena, int argc, char **argv)
{
	struct undo_plan plan = {0};
	bool yes = false;
	const struct cli_flag flags[] = {{"yes", .given = &yes}, {"force", .given = &plan.force}};
	const struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){help, CLI_CHECKER, flags, COUNT_OF(flags), SIZE_MAX});
	struct buffer out = {.arena = arena};
	struct undo_record record;

	if (options.operands.count && options.checker.chat)
		cli_fail(EXIT_USAGE, "give IDs or --chat, not both");
	plan.store = changes_open_store(arena, &options);
	const undo_records all = undo_records_read(plan.store, 0);
	plan.records = choose(arena, &all, &options);
	if (!plan.records.count)
		cli_fail(EXIT_FAILURE, "there is nothing to undo here: see `cmdcheck changes`");
	undo_plan_make(&plan);
	undo_store_unlock(plan.store);
	if (!ask(&out, &plan, yes))
		return EXIT_FAILURE;

	int error = undo_store_lock(plan.store);
	if (error || (error = undo_plan_apply(&plan, &record)))
		cli_fail(EXIT_CANNOT_WRITE,
		         "the undo couldn't be recorded, and may be unfinished: %s: %s",
		         plan.store->path, strerror(error));
	undo_prune(plan.store);
	undo_store_unlock(plan.store);
	if (yes)
		add_plan(&out, &plan);
	const bool left = add_left(&out, &plan);
	const size_t done = count_steps(&plan, UNDO_RESTORES);
	buffer_add_text(&out, yes ? limits : "");
	if (done)
		buffer_printf(&out,
		              "Took back %zu change%s. To reverse this: cmdcheck undo %" PRIu64
		              "\n",
		              done, done == 1 ? "" : "s", record.id);
	else
		buffer_add_text(&out, "Nothing was changed.\n");
	cli_print(&out);
	return left || (!done && count_steps(&plan, UNDO_NOT_KEPT)) ? EXIT_FAILURE : EXIT_SUCCESS;
}
