#include "cmdcheck/session/undo/recording.h"

#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

/* Past these, as after a change of branch, the blobs stay in git until an undo needs them. */
enum { MOST_FETCHED_FILES = 1000, MOST_FETCHED_BYTES = 32 << 20 };

enum { LONG_SECONDS = 300 };

static const char *tree_name(const struct undo_recording *recording)
{
	return arena_printf(recording->store->arena, "%s.tree", recording->name);
}

static bool looks_into_folders(const undo_places *places)
{
	VECTOR_EACH(place, *places)
		if (place->recursive)
			return true;
	return false;
}

static int leave_note(struct undo_recording *recording)
{
	struct undo_store *store = recording->store;
	const char *text = undo_record_text(store->arena, &recording->record);
	int error = undo_store_write(store, recording->name, text, strlen(text));

	if (error)
		return error;
	recording->file = openat(store->folder, recording->name, O_RDONLY | O_CLOEXEC);
	if (recording->file < 0 || flock(recording->file, LOCK_EX | LOCK_NB) != 0)
		return errno;
	if (undo_places_are_whole(&recording->record.places)) {
		if (recording->before.differs)
			error = undo_store_write_tree(store, "tree", &recording->before.tree);
		if (!error &&
		    linkat(store->folder, "tree", store->folder, tree_name(recording), 0) == 0)
			return 0;
	}
	return undo_store_write_tree(store, tree_name(recording), &recording->before.tree);
}

int undo_recording_begin(struct undo_recording *recording)
{
	struct undo_store *store = recording->store;
	struct undo_scan_request request = {
		.checker = store->checker, .store = store, .places = recording->record.places};

	if (looks_into_folders(&request.places))
		request.previous = undo_tree_read(store->arena, store->folder, "tree");
	recording->record.began = undo_now();
	recording->before = undo_scan(store->arena, &request);
	recording->name = arena_printf(store->arena, "running/%" PRId64 "-%d",
	                               recording->record.began, (int)getpid());
	recording->file = -1;
	const int error = leave_note(recording);
	if (error)
		undo_recording_drop(recording);
	return error;
}

void undo_recording_drop(struct undo_recording *recording)
{
	unlinkat(recording->store->folder, tree_name(recording), 0);
	unlinkat(recording->store->folder, recording->name, 0);
	if (recording->file >= 0)
		close(recording->file);
	recording->file = -1;
}

/* While a server or a long test runs, other commands come and go. Their changes aren't its own. */
static void leave_out_other_commands(struct undo_store *store, struct undo_record *record)
{
	const undo_records others = undo_records_read(store, record->began);
	struct table by_path = {0};
	undo_changes own = {0};

	if (!others.count || !undo_places_are_whole(&record->places))
		return;
	VECTOR_EACH(change, record->changes)
		*table_slot(store->arena, &by_path, change->path, strlen(change->path)) = change;
	for (size_t i = others.count; i--;) {
		const struct undo_record *other = &others.items[i];
		VECTOR_EACH(theirs, other->changes) {
			struct undo_change *ours =
				table_get(&by_path, theirs->path, strlen(theirs->path));
			if (ours && undo_same_state(&ours->before, &theirs->before) &&
			    (other->began > record->began ||
			     !undo_places_are_whole(&other->places)))
				ours->before = theirs->after;
		}
	}
	VECTOR_EACH(change, record->changes)
		if (!undo_same_state(&change->before, &change->after))
			VECTOR_PUSH(store->arena, own, *change);
	record->changes = own;
}

/* Whether a file with one name was born before that time. False where the system doesn't say. */
static bool is_older(const char *path, int64_t time, uint64_t *inode)
{
#ifdef STATX_BTIME
	struct statx status;

	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status) ||
	    !(status.stx_mask & STATX_BTIME) || (!S_ISDIR(status.stx_mode) && status.stx_nlink > 1))
		return false;
	const struct timespec born = {status.stx_btime.tv_sec, status.stx_btime.tv_nsec};
	*inode = status.stx_ino;
	return born.tv_sec && undo_nanoseconds(born) < time - undo_tick(born);
#else
	(void)path, (void)time, (void)inode;
	return false;
#endif
}

/* A new name for an old file that the first look didn't meet. Undo couldn't put that one back. */
static void mark_moved_in(struct undo_recording *recording)
{
	struct arena *arena = recording->store->arena;
	const char *workspace = recording->store->checker->roots.workspace;
	struct table by_inode = {0};
	bool any = false;
	uint64_t inode;

	VECTOR_EACH(change, recording->record.changes) {
		change->moved_in =
			!change->before.mode && is_older(path_join(arena, workspace, change->path),
		                                         recording->record.began, &inode);
		if (change->moved_in)
			*table_slot(arena, &by_inode, (const char *)&inode, sizeof inode) = change;
		any |= change->moved_in;
	}
	for (size_t i = 0; any && i < recording->before.tree.count; i++) {
		const struct undo_node *node = &recording->before.tree.items[i];
		struct undo_change *change =
			table_get(&by_inode, (const char *)&node->inode, sizeof node->inode);
		if (change && node->state.keeping)
			change->moved_in = false;
	}
	/* Between two of the sandbox's mounts a move is a copy, which is born anew. */
	VECTOR_EACH(place, recording->arrivals)
		VECTOR_EACH(change, recording->record.changes)
			change->moved_in |=
				!change->before.mode && path_is_within(change->path, *place);
}

/* A blob that was only staged may be the next thing that git collects. */
static void secure_blobs(struct undo_store *store, undo_changes *changes)
{
	uint64_t files = 0, bytes = 0;

	VECTOR_EACH(change, *changes) {
		files += change->before.keeping == KEPT_IN_GIT;
		bytes += change->before.keeping == KEPT_IN_GIT ? change->before.size : 0;
	}
	if (files && files <= MOST_FETCHED_FILES && bytes <= MOST_FETCHED_BYTES &&
	    bytes <= undo_max_size(store->checker) / 4)
		undo_fetch_from_git(store, changes, false);
}

int undo_recording_end(struct undo_recording *recording)
{
	struct undo_store *store = recording->store;
	struct undo_record *record = &recording->record;
	const struct undo_scan after = undo_scan(
		store->arena, &(struct undo_scan_request){store->checker, store, record->places,
	                                                  recording->before.tree, true});
	int error = 0;

	record->ended = undo_now();
	record->long_running = undo_places_are_whole(&record->places) && !record->interrupted &&
	                       (record->long_running ||
	                        record->ended - record->began > LONG_SECONDS * UNDO_NANOSECONDS);
	if (after.differs || after.tree.count != recording->before.tree.count)
		record->changes =
			undo_tree_compare(store->arena, &recording->before.tree, &after.tree);
	if (record->changes.count)
		leave_out_other_commands(store, record);
	mark_moved_in(recording);
	secure_blobs(store, &record->changes);
	if (record->changes.count || record->undoes.count)
		error = undo_record_add(store, record);
	if (error) {
		/* Its note stays, so that the record is made once there is room. */
		record->id = 0;
		close(recording->file);
		return error;
	}
	undo_recording_drop(recording);
	if (after.differs && undo_places_are_whole(&record->places))
		undo_store_write_tree(store, "tree", &after.tree);
	return 0;
}

void undo_recover(struct undo_store *store)
{
	const string_list names = undo_list_folder(store->arena, store->folder, "running");

	VECTOR_EACH(name, names) {
		if (strchr(*name, '.'))
			continue;
		struct undo_recording lost = {store,
		                              .name = path_join(store->arena, "running", *name)};
		lost.file = openat(store->folder, lost.name, O_RDONLY | O_CLOEXEC);
		if (lost.file < 0)
			continue;
		if (flock(lost.file, LOCK_EX | LOCK_NB) != 0) {
			close(lost.file);
			continue;
		}
		lost.before.tree = undo_tree_read(store->arena, store->folder, tree_name(&lost));
		if (!lost.before.tree.count || !undo_record_read(store, lost.name, &lost.record)) {
			undo_recording_drop(&lost);
			continue;
		}
		lost.record.interrupted = true;
		undo_recording_end(&lost);
	}
}
