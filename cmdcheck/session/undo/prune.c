/* Removes old records, then the contents that nothing names any more. */
#include "base/file.h"
#include "base/table.h"
#include "cmdcheck/session/undo/record.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_RECORDS = 1000, HOUR = 3600 };

struct marks {
	struct undo_store *store;
	struct table sizes; /* of the stored contents that aren't marked yet, by name */
	uint64_t bytes;
};

static uint64_t seconds_kept(const struct undo_store *store)
{
	const uint64_t seconds = store->checker->policy->undo.keep_seconds;

	return seconds ? seconds : UINT64_MAX;
}

static uint64_t size_of(const struct undo_store *store, const char *name)
{
	struct stat status;

	return fstatat(store->folder, name, &status, 0) == 0
	               ? undo_disk_size((uint64_t)status.st_size)
	               : 0;
}

/* Returns the bytes that marking it adds. */
static uint64_t weigh(struct marks *marks, const struct undo_state *state, bool mark)
{
	if (!state->keeping || !undo_has_content(state))
		return 0;
	const char *name = undo_content_hex(marks->store->arena, state);
	if (!table_get(&marks->sizes, name, strlen(name)))
		return 0;
	if (mark)
		*table_slot(marks->store->arena, &marks->sizes, name, strlen(name)) = NULL;
	return undo_disk_size(state->size);
}

static uint64_t weigh_record(struct marks *marks, const struct undo_record *record, bool mark)
{
	uint64_t bytes = size_of(marks->store, undo_record_name(marks->store->arena, record->id));

	VECTOR_EACH(change, record->changes)
		bytes += weigh(marks, &change->before, mark) + weigh(marks, &change->after, mark);
	return bytes;
}

static void mark_tree(struct marks *marks, const char *name)
{
	const undo_tree tree = undo_tree_read(marks->store->arena, marks->store->folder, name);

	VECTOR_EACH(node, tree)
		if (node->state.keeping == KEPT_IN_STORE)
			marks->bytes += weigh(marks, &node->state, true);
}

/* Returns the size of what is left. A quarter stays free, so that this is seldom needed. */
static uint64_t prune_workspace(struct undo_store *store, uint64_t now)
{
	struct arena *arena = store->arena;
	const string_list contents = undo_list_folder(arena, store->folder, "contents");
	const string_list running = undo_list_folder(arena, store->folder, "running");
	const undo_records records = undo_records_read(store, 0);
	struct marks marks = {.store = store};
	bool full = false;

	VECTOR_EACH(name, contents)
		*table_slot(arena, &marks.sizes, *name, strlen(*name)) = store;
	mark_tree(&marks, "tree");
	VECTOR_EACH(name, running)
		mark_tree(&marks, path_join(arena, "running", *name));
	for (size_t i = 0; i < records.count; i++) {
		const struct undo_record *record = &records.items[i];
		const uint64_t ended = (uint64_t)(record->ended / UNDO_NANOSECONDS);
		full |= i == MOST_RECORDS ||
		        (i && marks.bytes + weigh_record(&marks, record, false) >
		                      undo_max_size(store->checker) / 4 * 3);
		if (full || (ended < now && now - ended > seconds_kept(store)))
			unlinkat(store->folder, undo_record_name(arena, record->id), 0);
		else
			marks.bytes += weigh_record(&marks, record, true);
	}
	VECTOR_EACH(name, contents)
		if (table_get(&marks.sizes, *name, strlen(*name)))
			unlinkat(store->folder, path_join(arena, "contents", *name), 0);
	return marks.bytes;
}

/* The first line of `usage`: the size in bytes, when it was last pruned, and when it expires. */
struct usage {
	uint64_t bytes, pruned, expires;
};

static struct usage read_usage(struct arena *arena, const char *folder)
{
	struct buffer text = {.arena = arena};
	struct usage usage;
	char *rest;

	file_read(path_join(arena, folder, "usage"), BUFSIZ, &text);
	usage.bytes = strtoull(buffer_text(&text), &rest, 10);
	usage.pruned = strtoull(rest, &rest, 10);
	usage.expires = strtoull(rest, &rest, 10);
	return usage;
}

/* In place, which is cheaper than a rename. A damaged one only causes a fresh count. */
static void write_usage(const struct undo_store *store, struct usage usage)
{
	const char *text =
		arena_printf(store->arena, "%020" PRIu64 " %020" PRIu64 " %020" PRIu64 "\n",
	                     usage.bytes, usage.pruned, usage.expires);
	const int file = openat(store->folder, "usage", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (file < 0)
		return;
	file_write_all(file, text, strlen(text));
	close(file);
}

static void remove_all(struct arena *arena, int parent, const char *name)
{
	const string_list names = undo_list_folder(arena, parent, name);

	VECTOR_EACH(inner, names)
		if (unlinkat(parent, path_join(arena, name, *inner), 0) != 0)
			remove_all(arena, parent, path_join(arena, name, *inner));
	unlinkat(parent, name, AT_REMOVEDIR);
}

/* A workspace where no command runs any more can't prune itself. Its own policy set its expiry. */
static void remove_expired_workspaces(struct undo_store *store, uint64_t now)
{
	struct arena *arena = store->arena;
	const char *top = path_parent(arena, store->path);
	const string_list names = undo_list_folder(arena, AT_FDCWD, top);

	VECTOR_EACH(name, names) {
		const char *path = path_join(arena, top, *name);
		const uint64_t expires = read_usage(arena, path).expires;
		const int folder = expires && expires < now
		                           ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
		                           : -1;
		if (folder < 0)
			continue;
		if (flock(folder, LOCK_EX | LOCK_NB) == 0) {
			unlinkat(folder, "tree", 0); /* first, as it vouches for contents */
			remove_all(arena, AT_FDCWD, path);
		}
		close(folder);
	}
}

void undo_prune(struct undo_store *store)
{
	const uint64_t now = (uint64_t)(undo_now() / UNDO_NANOSECONDS);
	const uint64_t keep = seconds_kept(store), pause = keep < HOUR ? keep : HOUR;
	struct usage usage = read_usage(store->arena, store->path);

	usage.bytes += store->added;
	if (usage.bytes > undo_max_size(store->checker) || now - usage.pruned >= pause) {
		usage = (struct usage){prune_workspace(store, now), now,
		                       keep < UINT32_MAX ? now + pause + keep : 0};
		remove_expired_workspaces(store, now);
	} else if (!store->added) {
		return;
	}
	store->added = 0;
	write_usage(store, usage);
}
