#include "runtime/supervise/watch.h"

#include "runtime/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOVED_LIST_LIMIT = 1000, NAME_ATTEMPTS = 100 };

/* The command owns these folders too, and may have closed them to keep a name in place. */
static void open_up(int parent, const char *name)
{
	struct stat status;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode) &&
	    (status.st_mode & S_IRWXU) != S_IRWXU)
		(void)!fchmodat(parent, name, (status.st_mode & 07777) | S_IRWXU,
		                AT_SYMLINK_NOFOLLOW);
}

static int enter(int parent, const char *name)
{
	open_up(parent, name);
	return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static struct moved_name rename_aside(struct arena *arena, int folder, const char *path)
{
	const char *new_path = arena_printf(arena, "%s.moved-by-polrun", path);
	int error = EEXIST;

	for (int attempt = 0; error == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
		struct timespec now;
		/* Not a counter, whose names the command could all take first. */
		if (attempt && clock_gettime(CLOCK_REALTIME, &now) == 0)
			new_path = arena_printf(arena, "%s.moved-by-polrun-%jd.%09ld", path,
			                        (intmax_t)now.tv_sec, now.tv_nsec);
		error = platform_rename_new(folder, path_last_name(path), path_last_name(new_path));
	}
	return (struct moved_name){path, error ? NULL : new_path, error, false};
}

/*
 * Goes down from the root without following a link: through `.github -> elsewhere`, polrun would
 * be renaming the host's files for the command. Such a link is itself what is moved.
 */
struct moved_name watch_move_aside(struct arena *arena, const struct absent_name *absent_name)
{
	const char *rest = absent_name->path + strlen(absent_name->root), *path = absent_name->root;
	struct moved_name moved = {.error = ENOENT};
	struct stat status;

	for (int folder = enter(AT_FDCWD, path), next; folder >= 0; folder = next) {
		rest += *rest == '/';
		const char *name = arena_strndup(arena, rest, strcspn(rest, "/"));
		rest += strlen(name);
		path = path_join(arena, path, name);
		next = *rest ? enter(folder, name) : -1;
		if (next < 0 && fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    (!*rest || S_ISLNK(status.st_mode)))
			moved = rename_aside(arena, folder, path);
		close(folder);
	}
	return moved;
}

static bool is_news(const moved_names *moved, const struct moved_name *name)
{
	/* Refusals leave room, so that they can't crowd out a move, which changes the exit status.
	 */
	if (name->error == ENOENT || moved->count >= MOVED_LIST_LIMIT / (name->refused ? 2 : 1))
		return false;
	VECTOR_EACH(old, *moved)
		if (!name->new_path && !old->new_path && name->refused == old->refused &&
		    text_equal(old->path, name->path))
			return false;
	return true;
}

void watch_record(struct arena *arena, moved_names *moved, struct moved_name name)
{
	if (!is_news(moved, &name))
		return;
	name.path = arena_strdup(arena, name.path);
	name.new_path = name.new_path ? arena_strdup(arena, name.new_path) : NULL;
	VECTOR_PUSH(arena, *moved, name);
}

/* What another user makes in the shared temp folder is not the command's doing. */
static bool is_filled(const struct absent_name *absent_name)
{
	struct stat status;

	if (lstat(absent_name->path, &status) != 0)
		return errno == EACCES;
	return status.st_uid == getuid() || stat(absent_name->root, &status) != 0 ||
	       !(status.st_mode & S_ISVTX) || status.st_uid == getuid();
}

void watch_sweep(const struct plan *plan, moved_names *moved)
{
	VECTOR_EACH(absent_name, plan->absent_names) {
		if (!is_filled(absent_name))
			continue;
		/* A sandbox may live for days, so a sweep keeps only what it reports. */
		struct arena scratch = {0};
		watch_record(plan->arena, moved, watch_move_aside(&scratch, absent_name));
		arena_free(&scratch);
	}
}

const char *watch_describe(struct arena *arena, const struct moved_name *moved)
{
	if (moved->refused)
		return arena_printf(arena, "%s is a protected name, so the sandbox can't make it",
		                    moved->path);
	if (!moved->new_path)
		return arena_printf(arena,
		                    "%s is a protected name, and could not be moved aside: %s",
		                    moved->path, strerror(moved->error));
	return arena_printf(arena, "%s is a protected name: moved aside as %s", moved->path,
	                    path_last_name(moved->new_path));
}
