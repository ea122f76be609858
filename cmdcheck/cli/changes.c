/* cmdcheck changes: what recent commands made, changed and deleted in this workspace. */
#include "cmdcheck/cli/changes.h"

#include "base/json_text.h"
#include "cmdcheck/session/undo/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { RECENT = 10, MOST_LISTED = 12, TITLE_LIMIT = 100 };

static const char help[] =
	"Usage: cmdcheck changes [OPTIONS] [--all] [--diff] [ID]\n"
	"\n"
	"Lists the last ten commands that changed this workspace, the newest first, with the files\n"
	"that each made, changed and deleted. With an ID, shows that command and its diff. With\n"
	"--chat, lists only that chat's commands. `cmdcheck undo` takes a command back.\n"
	"\n"
	"  --all             list every command that the store still has\n"
	"  --diff            show the diff of each\n"
	"\n"
	"Examples:\n"
	"  cmdcheck changes\n"
	"  cmdcheck changes 12\n";

struct undo_store *changes_open_store(struct arena *arena, const struct cli_options *options)
{
	const struct checker *checker = cli_open_checker(arena, options);
	struct undo_store *store;

	if (!checker->roots.workspace)
		cli_fail(EXIT_BAD_INPUT,
		         "changes are recorded only in a workspace: go to a project");
	int error = undo_store_open(arena, checker, true, &store);
	if (error == EROFS || error == EACCES || error == EPERM)
		cli_fail(EXIT_CANNOT_WRITE,
		         "the undo store is closed to this process, as it is to every sandboxed "
		         "command. The user can run this in their own terminal");
	if (error || (error = undo_store_lock(store)))
		cli_fail(EXIT_CANNOT_WRITE, "%s: %s", undo_store_path(arena, &checker->roots),
		         strerror(error));
	undo_recover(store);
	undo_prune(store);
	return store;
}

const struct undo_record *changes_find(const undo_records *records, const char *id)
{
	if (!*id || id[strspn(id, "0123456789")])
		cli_fail(EXIT_USAGE, "an ID is a number from `cmdcheck changes`, not '%s'", id);
	VECTOR_EACH(record, *records)
		if (record->id == strtoull(id, NULL, 10))
			return record;
	cli_fail(EXIT_BAD_INPUT, "this workspace has no change %s: see `cmdcheck changes --all`",
	         id);
}

static const char *time_text(struct arena *arena, const struct undo_record *record, bool local)
{
	const time_t seconds = (time_t)(record->began / UNDO_NANOSECONDS);
	char text[64] = "";
	struct tm parts;

	if (local && localtime_r(&seconds, &parts))
		strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &parts);
	else if (gmtime_r(&seconds, &parts))
		strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
	return arena_strdup(arena, text);
}

void changes_add_title(struct buffer *out, const struct undo_record *record)
{
	const char *command = record->command ? record->command : "(its text wasn't kept)";
	const size_t line = strcspn(command, "\n"),
		     length = line < TITLE_LIMIT ? line : TITLE_LIMIT;

	buffer_printf(out, "%" PRIu64 "  %s  ", record->id, time_text(out->arena, record, true));
	buffer_add_visible(out, command, length);
	buffer_add_text(out, command[length] ? "..." : "");
	VECTOR_EACH(id, record->undoes)
		buffer_printf(out, " %" PRIu64, *id);
	if (record->chat)
		buffer_printf(out, "  [chat %s]", text_visible(out->arena, record->chat));
	buffer_add_text(out, record->long_running ? "  [long-running]" : "");
	buffer_printf(out, "%s%s\n", record->interrupted ? "  [interrupted]" : "",
	              record->undone ? "  [undone]" : "");
}

const char *changes_shown_path(struct arena *arena, const struct undo_change *change)
{
	const uint32_t mode = change->before.mode ? change->before.mode : change->after.mode;

	return arena_printf(arena, "%s%s", text_visible(arena, change->path),
	                    S_ISDIR(mode) ? "/" : "");
}

static bool is_covered(const struct undo_change *change)
{
	return change->before.mode ? change->before.keeping ||
	                                     undo_same_content(&change->before, &change->after)
	                           : change->after.keeping;
}

static void add_lines(struct buffer *out, const char *text)
{
	while (*text) {
		const size_t length = strcspn(text, "\t\n");
		buffer_add_visible(out, text, length);
		text += length;
		if (*text)
			buffer_add_char(out, *text++);
	}
}

struct listing {
	struct buffer out;
	struct undo_store *store;
	undo_records all;
	bool with_diffs;
};

static void add_text(struct listing *listing, const struct undo_record *record)
{
	const undo_changes *changes = &record->changes;
	struct buffer *out = &listing->out;
	const size_t shown =
		listing->with_diffs || changes->count <= MOST_LISTED ? changes->count : MOST_LISTED;

	changes_add_title(out, record);
	for (const struct undo_change *change = changes->items; change < changes->items + shown;
	     change++)
		buffer_printf(out, "    %-8s %s%s\n", undo_change_name(change),
		              changes_shown_path(out->arena, change),
		              is_covered(change) ? "" : "  (not covered)");
	if (shown < changes->count)
		buffer_printf(out, "    and %zu more: cmdcheck changes %" PRIu64 "\n",
		              changes->count - shown, record->id);
	for (size_t i = 0; listing->with_diffs && i < changes->count; i++) {
		add_lines(out, changes_diff(listing->store, &listing->all, &changes->items[i]));
		cli_print(out);
	}
}

static void add_json(struct listing *listing, const struct undo_record *record)
{
	struct buffer *out = &listing->out;

	buffer_printf(out, "{\"id\": %" PRIu64 ", \"time\": \"%s\", \"command\": ", record->id,
	              time_text(out->arena, record, false));
	buffer_add_json(out, record->command);
	buffer_add_text(out, ", \"chat\": ");
	buffer_add_json(out, record->chat);
	buffer_printf(out, ", \"longRunning\": %s", record->long_running ? "true" : "false");
	buffer_printf(out, ", \"interrupted\": %s, \"undone\": %s, \"undoes\": [",
	              record->interrupted ? "true" : "false", record->undone ? "true" : "false");
	VECTOR_EACH(id, record->undoes)
		buffer_printf(out, "%s%" PRIu64, id == record->undoes.items ? "" : ", ", *id);
	buffer_add_text(out, "], \"files\": [");
	VECTOR_EACH(change, record->changes) {
		buffer_add_text(out,
		                change == record->changes.items ? "{\"path\": " : ", {\"path\": ");
		buffer_add_json(out, change->path);
		buffer_printf(out, ", \"change\": \"%s\", \"covered\": %s",
		              undo_change_name(change), is_covered(change) ? "true" : "false");
		if (listing->with_diffs) {
			buffer_add_text(out, ", \"diff\": ");
			buffer_add_json(out, changes_diff(listing->store, &listing->all, change));
		}
		buffer_add_char(out, '}');
	}
	buffer_add_text(out, "]}");
}

int cli_changes_main(struct arena *arena, int argc, char **argv)
{
	struct listing listing = {.out.arena = arena};
	bool all = false;
	const struct cli_flag flags[] = {{"all", .given = &all},
	                                 {"diff", .given = &listing.with_diffs}};
	const struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){help, CLI_JSON | CLI_CHECKER, flags, COUNT_OF(flags), 1});
	const char *chat = options.checker.chat;
	undo_records chosen = {0};

	listing.store = changes_open_store(arena, &options);
	listing.all = undo_records_read(listing.store, 0);
	listing.with_diffs |= options.operands.count > 0;
	if (options.operands.count)
		VECTOR_PUSH(arena, chosen, *changes_find(&listing.all, options.operands.items[0]));
	VECTOR_EACH(record, listing.all)
		if (!options.operands.count && (all || chosen.count < RECENT) &&
		    (!chat || (record->chat && text_equal(record->chat, chat))))
			VECTOR_PUSH(arena, chosen, *record);
	for (size_t i = 0; listing.with_diffs && i < chosen.count; i++)
		undo_fetch_from_git(listing.store, &chosen.items[i].changes, true);
	/* A pager may take its time. */
	undo_store_unlock(listing.store);

	buffer_add_text(&listing.out, options.json   ? "{\"version\": 1, \"changes\": ["
	                              : chosen.count ? ""
	                                             : "No changes are recorded here.\n");
	VECTOR_EACH(record, chosen) {
		buffer_add_text(&listing.out, options.json && record != chosen.items ? ", " : "");
		(options.json ? add_json : add_text)(&listing, record);
	}
	buffer_add_text(&listing.out, options.json ? "]}\n" : "");
	cli_print(&listing.out);
	return EXIT_SUCCESS;
}
