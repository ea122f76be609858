/*
 * Watches the folders in which a name may need a wall, and acts on the names that appear. When a
 * process outside replaces or removes a file, the kernel takes the sandbox's mount off it.
 */
#include "runtime/linux/guard.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	EVENT_BUFFER_SIZE = 1 << 14,
	CLOCK_SLACK_SECONDS = 2, /* between a file system's clock and ours */
};

/*
 * After a failure to reach a path. The keeper's capabilities pass only for folders of the user's
 * own group, so a command can close others to hide a name in them.
 */
static void note_failure(struct guard *guard, const char *path)
{
	struct stat status;

	if (errno == EACCES)
		guard->blind |= plan_view(guard->plan, path) == VIEW_WRITABLE &&
		                (lstat(path, &status) != 0 || status.st_uid == geteuid());
	else
		guard->blind |= errno != ENOENT && errno != ENOTDIR && errno != ELOOP;
}

/* Not while the command runs, which may have closed the folder for a good reason. */
static void open_up(const struct guard *guard, const char *folder)
{
	struct stat status;

	if (guard->ended && faccessat(AT_FDCWD, folder, R_OK | X_OK, AT_EACCESS) != 0 &&
	    lstat(folder, &status) == 0 && S_ISDIR(status.st_mode))
		(void)!chmod(folder, (status.st_mode & 07777) | S_IRWXU);
}

static void watch_folder(struct guard *guard, const char *folder)
{
	string_list *folders = &guard->folders;

	if (!guard->watching)
		return;
	const int watch = inotify_add_watch(guard->changes, folder,
	                                    IN_CREATE | IN_MOVED_TO | IN_ONLYDIR | IN_DONT_FOLLOW);
	if (watch < 0) {
		note_failure(guard, folder);
		return;
	}
	while (folders->count <= (size_t)watch)
		VECTOR_PUSH(guard->plan->arena, *folders, "");
	if (!text_equal(folders->items[watch], folder))
		folders->items[watch] = arena_strdup(guard->plan->arena, folder);
}

/* Judges by the disk as it is now, not as the plan remembers it. */
static bool is_secret(const struct guard *guard, struct arena *arena, const struct step *place)
{
	struct plan now = *guard->plan;
	const char *setting;

	now.arena = arena;
	now.secret_files = (struct secret_files){
		.arena = arena, .roots = now.roots, .content = {.arena = arena}};
	return plan_judge(&now, place->path, place->kind, &setting) == VIEW_EMPTY;
}

/* A wall that can't be built ends the sandbox, as it would have stopped the launch. */
static void cover(const struct guard *guard, const struct step *place)
{
	if (!mounts_add_wall(guard->walls, place))
		notice_give_up_if(guard->walls, NOTICE_FAILED,
		                  walls_failure(guard->walls, "mount over", place->path));
}

static bool is_adopted(const struct guard *guard, const char *path)
{
	return text_is_one_of(path, guard->adopted.items, guard->adopted.count);
}

static void adopt(struct guard *guard, struct step place, enum view view)
{
	struct arena *arena = guard->plan->arena;
	char target[PATH_MAX];

	place.view = view;
	cover(guard, &place);
	if (!is_adopted(guard, place.path))
		VECTOR_PUSH(arena, guard->adopted, arena_strdup(arena, place.path));
	/* A link to a folder above it must not freeze the whole project. */
	if (place.kind == PLACE_LINK && realpath(place.path, target) &&
	    !path_is_within(place.path, target) && plan_view(guard->plan, target) == VIEW_WRITABLE)
		cover(guard, &(struct step){.path = target, .view = VIEW_READ_ONLY});
}

/* False if the name is gone, lies behind a link, or has a mount on it already. */
static bool find_bare(struct guard *guard, const char *path, struct statx *status)
{
	const int place = mounts_open_place(path);

	if (place < 0) {
		note_failure(guard, path);
		return false;
	}
	const bool found =
		statx(place, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, status) == 0;
	close(place);
	return found && !(status->stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static void move_aside(struct guard *guard, struct arena *arena, const struct step *place)
{
	const struct absent_name name = {place->path, path_parent(arena, place->path)};
	const struct moved_name moved = watch_move_aside(arena, &name);

	/* It is tried again with the next scan. */
	guard->blind |= moved.error && moved.error != ENOENT;
	watch_record(guard->plan->arena, &guard->refusals, moved);
}

static bool is_new(const struct guard *guard, const struct statx *status)
{
	return !(status->stx_mask & STATX_BTIME) ||
	       status->stx_btime.tv_sec >= guard->walls->built_at - CLOCK_SLACK_SECONDS;
}

/* Some volumes show one owner for every file, so another owner clears a file only in /tmp. */
static bool may_have_opened(const struct guard *guard, const char *folder,
                            const struct statx *status)
{
	return S_ISREG(status->stx_mode) && is_new(guard, status) &&
	       (status->stx_uid == geteuid() || !text_equal(folder, guard->plan->roots->temp)) &&
	       (guard->blind || !sleep_has_lasted(guard->walls, &guard->sleep));
}

static void look_at(struct guard *guard, struct arena *arena, const char *path, unsigned suspects)
{
	const struct plan *plan = guard->plan;
	struct step place = {.path = path, .outer = plan_view(plan, path_parent(arena, path))};
	struct statx status;

	if (place.outer >= VIEW_EMPTY || !find_bare(guard, path, &status))
		return;
	place.kind = S_ISDIR(status.stx_mode)   ? PLACE_FOLDER
	             : S_ISLNK(status.stx_mode) ? PLACE_LINK
	                                        : PLACE_FILE;
	const bool writable = place.outer == VIEW_WRITABLE;
	/* Also where a wall has gone with its file, nothing has refused such an open(). */
	const bool opened = writable && (suspects & OPENS_UNHEARD) &&
	                    may_have_opened(guard, path_parent(arena, path), &status);
	const struct step *wall = names_wall_at(guard->names, path);
	if (wall && wall->view == VIEW_READ_ONLY && opened) {
		move_aside(guard, arena, &place);
		return;
	}
	if (wall) {
		adopt(guard, place, place.kind == PLACE_LINK ? VIEW_READ_ONLY : wall->view);
		return;
	}
	/* Without a listener, anything in a writable place may be the command's own. */
	if ((writable && guard->listener < 0) ||
	    text_is_one_of(path, plan->pins.items, plan->pins.count))
		return;
	const bool raced = writable && (suspects & ~(unsigned)OPENS_UNHEARD) &&
	                   status.stx_uid == geteuid() && !is_adopted(guard, path);
	const bool suspect = opened || raced;
	const bool guarded = names_is_guarded(guard->names, arena, path, place.kind == PLACE_LINK);
	/* The launch has judged the files that it could see. */
	const bool unjudged = is_new(guard, &status) || !writable;
	if (suspect && guarded)
		move_aside(guard, arena, &place);
	else if (!suspect && unjudged && place.kind != PLACE_LINK &&
	         is_secret(guard, arena, &place))
		adopt(guard, place, VIEW_EMPTY);
	else if (guarded)
		adopt(guard, place, VIEW_READ_ONLY);
}

/*
 * The watch comes first, so that a name is either in the listing or in an event. The subfolders
 * in `skipped`, which may be NULL, are left to the caller.
 */
static void scan_tree(struct guard *guard, struct arena *arena, const char *folder,
                      unsigned suspects, const struct table *skipped)
{
	string_list inner = {0};

	if (!names_count_in(guard->names, arena, folder) || is_adopted(guard, folder))
		return;
	open_up(guard, folder);
	watch_folder(guard, folder);
	const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
	if (!listing) {
		note_failure(guard, folder);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const unsigned could = entry->d_type == DT_UNKNOWN ? MAKES_ANY
		                       : entry->d_type == DT_DIR
		                               ? MAKES_FOLDER | RENAMES
		                               : MAKES_FILE | OPENS_UNHEARD | RENAMES;
		if (path_name_is_dots(entry->d_name))
			continue;
		if (names_may_matter(guard->names, entry->d_name))
			look_at(guard, arena, path_join(arena, folder, entry->d_name),
			        suspects & could);
		if (could & MAKES_FOLDER)
			VECTOR_PUSH(arena, inner, path_join(arena, folder, entry->d_name));
	}
	closedir(listing);
	VECTOR_EACH(path, inner)
		if (!skipped || !table_get(skipped, *path, strlen(*path)))
			scan_tree(guard, arena, *path, suspects, skipped);
}

/* Watches the way from the folder `top` down to a path that the plan names. */
static void scan_way(struct guard *guard, struct arena *arena, const char *top, const char *path,
                     unsigned suspects)
{
	const char *folder = path_parent(arena, path);

	if (!path_is_within(folder, top) || text_equal(path, top))
		return;
	scan_way(guard, arena, top, folder, suspects);
	open_up(guard, folder);
	watch_folder(guard, folder);
	look_at(guard, arena, path, suspects);
}

/* The plan's own places at or below `within`, wherever they are. */
static void scan_plan(struct guard *guard, struct arena *arena, const char *within,
                      unsigned suspects)
{
	const struct plan *plan = guard->plan;

	VECTOR_EACH(step, plan->steps)
		if (step->outer < step->view && step->view <= VIEW_EMPTY &&
		    path_is_within(step->path, within))
			scan_way(guard, arena, path_parent(arena, step->path), step->path,
			         suspects & OPENS_UNHEARD);
	VECTOR_EACH(absent, plan->absent_names)
		if (guard->listener >= 0 && path_is_within(absent->path, within))
			scan_way(guard, arena, absent->root, absent->path, suspects);
	VECTOR_EACH(path, plan->absent)
		if (path_is_within(*path, within) && plan_view(plan, *path) == VIEW_READ_ONLY)
			scan_way(guard, arena, path_parent(arena, *path), *path, 0);
}

void folders_scan(struct guard *guard, unsigned suspects)
{
	struct arena scratch = {0};

	/* A name that nothing watched may be older than the sandbox's sleep. */
	guard->sleep.is_known &= !guard->blind;
	guard->blind = false;
	guard->since_scan = guard->under_way;
	scan_plan(guard, &scratch, "/", suspects);
	VECTOR_EACH(project, guard->plan->projects)
		if (guard->listener >= 0)
			scan_tree(guard, &scratch, *project, suspects, NULL);
	arena_free(&scratch);
}

static string_list changed_folders(const struct plan *plan, struct arena *arena)
{
	string_list changed = {0};

	VECTOR_EACH(project, plan->projects) {
		const int top = mounts_open_place(*project);
		VECTOR_EACH(folder, plan->searched)
			if (path_is_within(folder->path, *project) &&
			    search_folder_has_changed(folder, top, *project))
				VECTOR_PUSH(arena, changed, folder->path);
		close(top);
	}
	return changed;
}

static void scan_changed(struct guard *guard, struct arena *arena, const string_list *changed)
{
	struct table searched = {0};

	if (!changed->count)
		return;
	VECTOR_EACH(folder, guard->plan->searched)
		*table_slot(arena, &searched, folder->path, strlen(folder->path)) = guard;
	VECTOR_EACH(path, *changed)
		scan_tree(guard, arena, *path, guard->unheard, &searched);
}

static bool any_has_appeared(const struct plan *plan)
{
	struct stat status;

	VECTOR_EACH(absent, plan->absent_names)
		if (lstat(absent->path, &status) == 0 || errno == EACCES)
			return true;
	return false;
}

void folders_scan_since_launch(struct guard *guard)
{
	const struct plan *plan = guard->plan;
	struct arena scratch = {0};

	if (guard->listener < 0 || !plan->searched.count) {
		folders_scan(guard, guard->unheard);
		return;
	}
	if (guard->watching || any_has_appeared(plan))
		scan_plan(guard, &scratch, "/", guard->unheard);
	if (guard->watching)
		VECTOR_EACH(folder, plan->searched)
			if (names_count_in(guard->names, &scratch, folder->path))
				watch_folder(guard, folder->path);
	const string_list changed = changed_folders(plan, &scratch);
	scan_changed(guard, &scratch, &changed);
	arena_free(&scratch);
}

static void take_event(struct guard *guard, const struct inotify_event *event)
{
	const bool is_folder = event->mask & IN_ISDIR;
	const unsigned could = event->mask & IN_MOVED_TO ? RENAMES
	                       : is_folder               ? MAKES_FOLDER
	                                                 : MAKES_FILE | OPENS_UNHEARD;
	struct arena scratch = {0};

	if (event->mask & IN_Q_OVERFLOW)
		folders_scan(guard, guard->under_way);
	if (!event->len || (size_t)event->wd >= guard->folders.count)
		return;
	const bool matters = names_may_matter(guard->names, event->name);
	if (!matters && !is_folder)
		return;
	const char *path = path_join(&scratch, guard->folders.items[event->wd], event->name);
	if (matters)
		look_at(guard, &scratch, path, guard->under_way & could);
	if (matters && is_folder)
		scan_plan(guard, &scratch, path, guard->under_way);
	if (is_folder && guard->listener >= 0)
		scan_tree(guard, &scratch, path, guard->under_way, NULL);
	arena_free(&scratch);
}

bool folders_read_changes(struct guard *guard)
{
	_Alignas(struct inotify_event) char events[EVENT_BUFFER_SIZE];
	bool any = false;

	for (ssize_t size; (size = read(guard->changes, events, sizeof events)) > 0; any = true)
		for (const char *at = events; at < events + size;) {
			const struct inotify_event *event = (const void *)at;
			take_event(guard, event);
			at += sizeof *event + event->len;
		}
	return any;
}
