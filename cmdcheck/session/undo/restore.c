#include "cmdcheck/session/undo/restore.h"

#include "base/file.h"
#include "base/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PERMISSIONS = 07777 };

/* Always the same, so that an undo removes what a killed one left. */
static const char draft_name[] = ".cmdcheck-undo";

static undo_places places_of(const struct undo_plan *plan)
{
	undo_places places = {0};

	VECTOR_EACH(step, plan->steps)
		VECTOR_PUSH(plan->store->arena, places,
		            (struct undo_place){step->change.path, false});
	return places;
}

/* Comparing with nothing lists a tree by path. */
static struct table states_in(struct arena *arena, const undo_tree *tree)
{
	struct undo_node nothing = {0};
	const undo_changes all = undo_tree_compare(arena, &(undo_tree){&nothing, 1, 1}, tree);
	struct table states = {0};

	VECTOR_EACH(each, all)
		*table_slot(arena, &states, each->path, strlen(each->path)) = &each->after;
	return states;
}

static bool is_protected(const struct undo_store *store, const char *path)
{
	const struct checker *checker = store->checker;
	const enum access_outcome outcome =
		access_to_write(&checker->policy->sandbox.filesystem, &checker->roots,
	                        path_join(store->arena, checker->roots.workspace, path))
			.outcome;

	return outcome != ACCESS_GRANTED && outcome != ACCESS_OUTSIDE;
}

/* An undo that is killed may leave a folder open to its owner. */
static bool is_half_undone(const struct undo_step *step)
{
	return S_ISDIR(step->current.mode) &&
	       (step->current.mode == (step->change.before.mode | S_IRWXU) ||
	        step->current.mode == (step->change.after.mode | S_IRWXU));
}

static enum undo_verdict judge(const struct undo_plan *plan, const struct undo_step *step,
                               bool unsure)
{
	const struct undo_state *before = &step->change.before, *current = &step->current;
	const bool keeps_content = undo_same_content(current, before);
	const bool loses_content = undo_has_content(current) && !keeps_content;

	if (undo_same_state(current, before))
		return UNDO_NEEDLESS;
	if (before->mode && !keeps_content &&
	    !(undo_has_content(before) ? undo_content_is_stored(plan->store, before)
	                               : before->keeping))
		return UNDO_NOT_KEPT;
	if (current->mode && !plan->force && !undo_same_state(current, &step->change.after) &&
	    !is_half_undone(step))
		return UNDO_EDITED;
	if (loses_content && current->size && unsure && !plan->force)
		return UNDO_UNSURE;
	if (loses_content && !current->keeping)
		return UNDO_TOO_LARGE;
	if (step->change.moved_in && !plan->force)
		return UNDO_MOVED_IN;
	return !plan->protected_too && is_protected(plan->store, step->change.path) ? UNDO_PROTECTED
	                                                                            : UNDO_RESTORES;
}

static void judge_all(struct undo_plan *plan, const undo_tree *tree)
{
	struct arena *arena = plan->store->arena;
	const struct table states = states_in(arena, tree);
	struct table unsure = {0};

	VECTOR_EACH(record, plan->records)
		VECTOR_EACH(change, record->changes)
			if (undo_record_is_unsure(record))
				*table_slot(arena, &unsure, change->path, strlen(change->path)) =
					change;
	VECTOR_EACH(step, plan->steps) {
		const char *path = step->change.path;
		const struct undo_state *current = table_get(&states, path, strlen(path));
		step->current = current ? *current : (struct undo_state){0};
		step->verdict = judge(plan, step, table_get(&unsure, path, strlen(path)));
	}
}

void undo_plan_make(struct undo_plan *plan)
{
	struct undo_store *store = plan->store;
	undo_changes changes = undo_records_merge(store->arena, &plan->records);

	undo_fetch_from_git(store, &changes, false);
	VECTOR_EACH(change, changes)
		VECTOR_PUSH(store->arena, plan->steps, (struct undo_step){.change = *change});
	const struct undo_scan now = undo_scan(
		store->arena,
		&(struct undo_scan_request){store->checker, store, places_of(plan), {0}, false});
	judge_all(plan, &now.tree);
}

/* Goes name by name, so that a link on the way is an error. Returns -1 and sets errno if it fails.
 */
static int open_parent(const struct undo_store *store, const char *path, bool create)
{
	const int flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	int folder = open(store->checker->roots.workspace, flags);

	for (const char *slash; folder >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
		const char *name = arena_strndup(store->arena, path, (size_t)(slash - path));
		if (create)
			mkdirat(folder, name, 0777);
		const int inner = openat(folder, name, flags), error = errno;
		close(folder);
		folder = inner;
		errno = error;
	}
	return folder;
}

static int result_of(int returned)
{
	return returned == 0 ? 0 : errno;
}

/* The step's path, as a name in an open folder. */
struct target {
	struct undo_store *store;
	const struct undo_step *step;
	int folder;
	const char *name;
};

static int set_mode(const struct target *target, uint32_t mode)
{
	return result_of(fchmodat(target->folder, target->name, (mode_t)(mode & PERMISSIONS),
	                          AT_SYMLINK_NOFOLLOW));
}

static int write_draft(const struct target *target, struct arena *arena)
{
	const struct undo_state *state = &target->step->change.before;
	const mode_t mode = (mode_t)(state->mode & PERMISSIONS);
	struct buffer content = {.arena = arena};
	int error = undo_content_read(target->store, state, &content);

	if (error)
		return error;
	if (S_ISLNK(state->mode))
		return result_of(symlinkat(buffer_text(&content), target->folder, draft_name));
	const int file =
		openat(target->folder, draft_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file < 0)
		return errno;
	error = file_write_all(file, content.bytes, content.length);
	if (!error)
		error = result_of(fchmod(file, mode));
	return close(file) != 0 && !error ? errno : error;
}

/* Something may have been put there since the look, or lie in a folder that was closed then. */
static bool is_as_seen(const struct target *target)
{
	const struct undo_step *step = target->step;
	struct stat status;

	if (fstatat(target->folder, target->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return true;
	return status.st_mode == step->current.mode &&
	       (uint64_t)status.st_size == step->current.size &&
	       undo_nanoseconds(status.st_mtim) == step->current.mtime;
}

static bool holds_content(const struct target *target, struct arena *arena)
{
	const struct undo_store *store = target->store;
	undo_places places = {0};

	VECTOR_PUSH(arena, places, (struct undo_place){target->step->change.path, false});
	const struct undo_scan now = undo_scan(
		arena,
		&(struct undo_scan_request){store->checker, target->store, places, {0}, false});
	const struct undo_node *node = undo_tree_find(&now.tree, target->step->change.path);
	return node && undo_same_state(&node->state, &target->step->change.before);
}

static int put_content(const struct target *target)
{
	struct arena arena = {0};

	unlinkat(target->folder, draft_name, 0);
	int error = write_draft(target, &arena);
	const bool in_place = !error && is_as_seen(target);
	if (in_place)
		error = result_of(
			renameat(target->folder, draft_name, target->folder, target->name));
	else if (!error && !holds_content(target, &arena))
		error = EEXIST;
	if (error || !in_place)
		unlinkat(target->folder, draft_name, 0);
	arena_free(&arena);
	return error;
}

/* The four passes. Each returns 0 or an errno value. */

static int open_up(const struct target *target)
{
	return set_mode(target, target->step->current.mode | S_IRWXU);
}

static int take_away(const struct target *target)
{
	const bool is_folder = S_ISDIR(target->step->current.mode);

	if (!is_folder && !is_as_seen(target))
		return EEXIST;
	return result_of(unlinkat(target->folder, target->name, is_folder ? AT_REMOVEDIR : 0));
}

static int put_back(const struct target *target)
{
	const struct undo_state *before = &target->step->change.before;

	if (undo_has_content(before))
		return put_content(target);
	const mode_t mode = (mode_t)(before->mode & PERMISSIONS), mask = umask(0);
	int error = ENOTSUP;
	if (S_ISDIR(before->mode))
		error = result_of(mkdirat(target->folder, target->name, mode | S_IRWXU));
#ifndef __APPLE__ /* mkfifoat() came only with macOS 13 */
	else
		error = result_of(mkfifoat(target->folder, target->name, mode));
#endif
	umask(mask);
	return error == EEXIST ? 0 : error;
}

static int put_mode_back(const struct target *target)
{
	return set_mode(target, target->step->change.before.mode);
}

static bool is_closed_folder(const struct undo_step *step)
{
	return S_ISDIR(step->current.mode) && (step->current.mode & S_IRWXU) != S_IRWXU;
}

/* A file takes the place of another in one rename. */
static bool is_in_the_way(const struct undo_step *step)
{
	const struct undo_state *before = &step->change.before;

	return step->current.mode && !undo_same_content(&step->current, before) &&
	       !(undo_has_content(before) && undo_has_content(&step->current));
}

static bool is_missing(const struct undo_step *step)
{
	return step->change.before.mode && !undo_same_content(&step->current, &step->change.before);
}

static bool lacks_mode(const struct undo_step *step)
{
	const struct undo_state *before = &step->change.before;

	return before->mode && !(undo_has_content(before) && is_missing(step));
}

static const struct pass {
	bool (*applies)(const struct undo_step *step);
	int (*run)(const struct target *target);
	bool inside_first;
} passes[] = {
	{is_closed_folder, open_up, false},
	{is_in_the_way, take_away, true},
	{is_missing, put_back, false},
	{lacks_mode, put_mode_back, true},
};

static void run_pass(struct undo_plan *plan, const struct pass *pass)
{
	for (size_t i = 0; i < plan->steps.count; i++) {
		struct undo_step *step =
			&plan->steps.items[pass->inside_first ? plan->steps.count - 1 - i : i];
		if (step->verdict != UNDO_RESTORES || !pass->applies(step))
			continue;
		const struct target target = {
			plan->store, step,
			open_parent(plan->store, step->change.path, pass->run == put_back),
			path_last_name(step->change.path)};
		step->error = target.folder < 0 ? errno : pass->run(&target);
		if (target.folder >= 0)
			close(target.folder);
		if (step->error)
			step->verdict = UNDO_FAILED;
	}
}

int undo_plan_apply(struct undo_plan *plan, struct undo_record *record)
{
	struct undo_recording recording = {
		plan->store,
		.record = {.command = "cmdcheck undo", .places = places_of(plan), .is_undo = true}};
	int error = undo_recording_begin(&recording);

	if (error)
		return error;
	judge_all(plan, &recording.before.tree);
	for (size_t i = 0; i < COUNT_OF(passes); i++)
		run_pass(plan, &passes[i]);
	/* Only now, so that an undo which was killed can simply be repeated. */
	VECTOR_EACH(each, plan->records)
		VECTOR_PUSH(plan->store->arena, recording.record.undoes, each->id);
	error = undo_recording_end(&recording);
	*record = recording.record;
	return error;
}
