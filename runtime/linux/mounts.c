/*
 * The plan as mounts. Copies of the places to let through are taken first, then everything becomes
 * read-only, and then each step is mounted over its path, outermost first.
 *
 * Masks and private folders all come from one tmpfs, the store, in which each has its own path.
 * The store is mounted beneath the new /proc, where no path leads.
 */
#include "base/file.h"
#include "runtime/linux/chat.h"
#include "runtime/plan/caches.h"
#include "runtime/plan/masks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/mount.h>
#include <linux/openat2.h>

#ifndef AT_RECURSIVE
#define AT_RECURSIVE 0x8000
#endif

/* In the store. No step can have these paths there: /proc is never made from it. */
#define EMPTY_FOLDER "proc"
#define EMPTY_FILE "proc.empty"
#define CLOSED_FOLDER "proc.closed-folder"
#define CLOSED_FILE "proc.closed-file"
#define SSH_SETTINGS "/etc/ssh/ssh_config.d"

enum { SSH_FILE_LIMIT = 1 << 20 };

struct mounts {
	struct walls *walls;
	const struct plan *plan;
	int store, proc;
	int chat_shm; /* -1 without a chat */
	int *copies;  /* for each step; -1 if it needs none, or its place has gone */
	int terminal;
	int home; /* the real one, beneath its mask; or -1 */
};

static int open_place(int folder, const char *path)
{
	const struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
	                             .resolve = RESOLVE_NO_SYMLINKS};

	return (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
}

int mounts_open_place(const char *path)
{
	return open_place(AT_FDCWD, path);
}

/* The functions on descriptors pass a -1 on with its errno, so that calls can be nested. */

static int closing(int descriptor, int result)
{
	const int error = errno;

	close(descriptor);
	errno = error;
	return result;
}

static int copy_at(int folder, const char *name)
{
	return (int)syscall(SYS_open_tree, folder, name,
	                    OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH |
	                            AT_SYMLINK_NOFOLLOW);
}

int mounts_copy_place(const char *path)
{
	const int place = mounts_open_place(path);

	return place < 0 ? -1 : closing(place, copy_at(place, ""));
}

static bool set_attributes(int folder, const char *path, struct mount_attr attributes)
{
	return syscall(SYS_mount_setattr, folder, path, AT_RECURSIVE | AT_EMPTY_PATH, &attributes,
	               sizeof attributes) == 0;
}

static int read_only(int tree)
{
	if (tree < 0 ||
	    set_attributes(tree, "", (struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY}))
		return tree;
	return closing(tree, -1);
}

/* Leaves the tree's descriptor open. */
static int attach_keeping(int tree, const char *path)
{
	const int place = tree < 0 ? -1 : mounts_open_place(path);

	return place < 0 ? -1
	                 : closing(place,
	                           (int)syscall(SYS_move_mount, tree, "", place, "",
	                                        MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}

static bool attach(int tree, const char *path)
{
	return tree >= 0 && closing(tree, attach_keeping(tree, path)) == 0;
}

static int new_file_system(const char *type, const char *key, const char *value,
                           unsigned attributes)
{
	const int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);

	if (context < 0)
		return -1;
	if ((key && syscall(SYS_fsconfig, context, FSCONFIG_SET_STRING, key, value, 0) != 0) ||
	    syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
		return closing(context, -1);
	return closing(context, (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC,
	                                     attributes | MOUNT_ATTR_NOSUID));
}

/* Debuggers write to /proc, but root could change the kernel's settings there. */
static int new_proc(void)
{
	return new_file_system("proc", NULL, NULL,
	                       MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC |
	                               (geteuid() == 0 ? MOUNT_ATTR_RDONLY : 0));
}

const char *mounts_begin(struct walls *walls, struct mounts **result)
{
	struct mounts *mounts = *result = ARENA_NEW(walls->launch->arena, struct mounts);

	*mounts = (struct mounts){.walls = walls,
	                          .plan = &walls->launch->plan,
	                          .chat_shm = -1,
	                          .terminal = -1,
	                          .home = -1};
	/* What the host mounts later would arrive writable. */
	if (!set_attributes(AT_FDCWD, "/", (struct mount_attr){.propagation = MS_PRIVATE}))
		return walls_failure(walls, "change mounts", NULL);
	if (walls->chat) {
		static const char *const shared[] = {"/proc", PRIVATE_SHM};
		int copies[COUNT_OF(shared)];
		const char *problem = chat_copy_mounts(walls, shared, COUNT_OF(shared), copies);
		if (problem)
			return problem;
		mounts->proc = copies[0];
		mounts->chat_shm = copies[1];
	} else {
		mounts->proc = new_proc();
	}
	walls->has_own_proc = mounts->proc >= 0;
	if (!walls->has_own_proc)
		mounts->proc = read_only(mounts_copy_place("/proc"));
	walls->store = mounts->store = new_file_system("tmpfs", "mode", "755", MOUNT_ATTR_NODEV);
	return mounts->proc < 0 || mounts->store < 0 ? walls_failure(walls, "mount", NULL) : NULL;
}

static int make_name(int folder, const char *name, enum place_kind kind, const char *target)
{
	return kind == PLACE_FOLDER ? mkdirat(folder, name, 0755)
	       : kind == PLACE_LINK ? symlinkat(target, folder, name)
	                            : mknodat(folder, name, S_IFREG | 0444, 0);
}

/* Makes a name in the store, and the folders above it. `target` is for a link. */
static bool store_add(const struct mounts *mounts, const char *path, enum place_kind kind,
                      const char *target)
{
	const char *name = path[1] ? path + 1 : ".";

	for (int tries = 0; tries < 2; tries++) {
		if (make_name(mounts->store, name, kind, target) == 0 || errno == EEXIST)
			return true;
		if (errno != ENOENT || tries ||
		    !store_add(mounts, path_parent(mounts->plan->arena, path), PLACE_FOLDER, NULL))
			break;
	}
	return false;
}

static int copy_from_store(const struct mounts *mounts, const char *path)
{
	return store_add(mounts, path, PLACE_FOLDER, NULL) ? copy_at(mounts->store, path + 1) : -1;
}

/*
 * Gone since the plan was made, or in another user's folder that only root could look into: then
 * there is nothing to cover. A folder that was closed meanwhile could be opened again.
 */
static bool is_gone(void)
{
	return errno == ENOENT || errno == ENOTDIR || (errno == EACCES && geteuid() == 0);
}

static const struct step *step_around(const struct mounts *mounts, const struct step *step)
{
	return step->around ? &mounts->plan->steps.items[step->around - 1] : NULL;
}

/* HOME may have more entries than a process has descriptors, so each is copied when it is due. */
static bool is_home_entry(const struct mounts *mounts, const struct step *step)
{
	const struct step *outer = step_around(mounts, step);

	return mounts->home >= 0 && !step->layer && outer && outer->view == VIEW_EMPTY &&
	       (step->view == VIEW_READ_ONLY || step->kind == PLACE_LINK) &&
	       text_equal(outer->path, mounts->plan->roots->home) &&
	       !strchr(step->path + strlen(outer->path) + 1, '/');
}

static bool let_home_entry_through(const struct mounts *mounts, const struct step *step)
{
	const char *name = path_last_name(step->path);
	char target[PATH_MAX] = "";

	if (step->kind == PLACE_LINK)
		return readlinkat(mounts->home, name, target, sizeof target - 1) <= 0 ||
		       store_add(mounts, step->path, PLACE_LINK, target);
	const int copy = copy_at(mounts->home, name);
	if (copy < 0)
		return is_gone();
	return closing(copy, store_add(mounts, step->path, step->kind, NULL) &&
	                             (syscall(SYS_move_mount, copy, "", AT_FDCWD, step->path,
	                                      MOVE_MOUNT_F_EMPTY_PATH) == 0 ||
	                              is_gone()));
}

static bool store_stand_in(const struct mounts *mounts, const struct step *step)
{
	if (step->kind == PLACE_FOLDER)
		return store_add(mounts, step->path, PLACE_FOLDER, NULL);
	if (!store_add(mounts, path_parent(mounts->plan->arena, step->path), PLACE_FOLDER, NULL))
		return false;
	const int file = openat(mounts->store, step->path + 1,
	                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	return file < 0 ? errno == EEXIST
	                : closing(file, file_write_all(file, step->stand_in,
	                                               strlen(step->stand_in))) == 0;
}

static const char *take_copies(struct mounts *mounts, bool writable)
{
	for (size_t i = 0; i < mounts->plan->steps.count; i++) {
		const struct step *step = &mounts->plan->steps.items[i];
		const bool link = step->kind == PLACE_LINK;
		if (writable ? step->view != VIEW_WRITABLE
		             : step->outer < VIEW_EMPTY || !(link || step->view == VIEW_READ_ONLY))
			continue;
		if (is_home_entry(mounts, step) || step->layer)
			continue;
		int copy = link ? mounts_open_place(step->path) : mounts_copy_place(step->path);
		if (!writable && !link && mounts->plan->root == VIEW_WRITABLE)
			copy = read_only(copy);
		if (copy < 0 && !is_gone())
			return walls_failure(mounts->walls, "let through", step->path);
		mounts->copies[i] = copy;
	}
	return NULL;
}

static int private_tree(const struct mounts *mounts, const char *path)
{
	if (text_equal(path, "/proc"))
		return mounts->proc;
	if (text_equal(path, "/dev/pts"))
		return new_file_system("devpts", "ptmxmode", "666", MOUNT_ATTR_NOEXEC);
	if (!store_add(mounts, path, PLACE_FOLDER, NULL) ||
	    fchmodat(mounts->store, path + 1, 01777, 0) != 0)
		return -1;
	return copy_at(mounts->store, path + 1);
}

/*
 * Mode 000 gives EACCES, since the command has no capability and the mount is read-only. The file
 * has a size because some archivers don't open an empty one, and `test -s` would call it missing.
 */
static int closed_mask(const struct mounts *mounts, enum place_kind kind)
{
	if (kind == PLACE_FOLDER)
		return mkdirat(mounts->store, CLOSED_FOLDER, 0) == 0 || errno == EEXIST
		               ? copy_at(mounts->store, CLOSED_FOLDER)
		               : -1;
	const int file = openat(mounts->store, CLOSED_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0);
	return file >= 0 && closing(file, ftruncate(file, 1)) == 0
	               ? copy_at(mounts->store, CLOSED_FILE)
	               : -1;
}

static int plain_mask(const struct mounts *mounts, const struct step *step)
{
	if (plan_mask_is_closed(mounts->plan, step))
		return read_only(closed_mask(mounts, step->kind));
	return read_only(
		copy_at(mounts->store, step->kind == PLACE_FOLDER ? EMPTY_FOLDER : EMPTY_FILE));
}

static int tree_for(const struct mounts *mounts, const struct step *step)
{
	const step_list *steps = &mounts->plan->steps;
	const bool has_inner =
		step + 1 < steps->items + steps->count && path_is_within(step[1].path, step->path);

	/* Only the store can have places made in it, to mount others on. */
	if (mounts->chat_shm >= 0 && text_equal(step->path, PRIVATE_SHM) && !has_inner)
		return mounts->chat_shm;
	if (step->view == VIEW_PRIVATE)
		return private_tree(mounts, step->path);
	if (step->link_to)
		return store_add(mounts, step->path, PLACE_LINK, step->link_to)
		               ? read_only(copy_at(mounts->store, step->path + 1))
		               : -1;
	if (step->view == VIEW_READ_ONLY)
		return read_only(mounts_copy_place(step->path));
	if (step->stand_in && step->kind == PLACE_FILE)
		return store_stand_in(mounts, step)
		               ? read_only(copy_at(mounts->store, step->path + 1))
		               : -1;
	if (step->kind == PLACE_FOLDER && has_inner)
		return read_only(copy_from_store(mounts, step->path));
	return plain_mask(mounts, step);
}

/* In a private layer, where commands may have left links. */
static bool layer_add(struct arena *arena, const char *path, enum place_kind kind,
                      const char *target)
{
	const char *above = path_parent(arena, path), *name = path_last_name(path);
	int folder = mounts_open_place(above);

	if (folder < 0 && errno == ENOENT && layer_add(arena, above, PLACE_FOLDER, NULL))
		folder = mounts_open_place(above);
	return folder >= 0 &&
	       (closing(folder, make_name(folder, name, kind, target)) == 0 || errno == EEXIST);
}

/* Makes the step's name in the covered folder around it. */
static bool add_place(const struct mounts *mounts, const struct step *step, const char *target)
{
	const struct step *outer = step_around(mounts, step);

	return outer && outer->layer
	               ? layer_add(mounts->plan->arena, step->path, step->kind, target)
	               : store_add(mounts, step->path, step->kind, target);
}

static bool take_step(const struct mounts *mounts, const struct step *step, int copy)
{
	const struct step *outer = step_around(mounts, step);
	const bool in_layer = outer && outer->layer, covered = step->outer >= VIEW_EMPTY;
	const bool copied =
		step->layer || step->view == VIEW_WRITABLE || (covered && step->view < VIEW_EMPTY);
	char target[PATH_MAX] = "";

	if (is_home_entry(mounts, step))
		return let_home_entry_through(mounts, step);
	if (covered && step->stand_in && !in_layer)
		return store_stand_in(mounts, step);
	if (copied && copy < 0)
		return true;
	if (step->kind == PLACE_LINK)
		return closing(copy, (int)readlinkat(copy, "", target, sizeof target - 1)) > 0 &&
		       add_place(mounts, step, target);
	if (covered && !add_place(mounts, step, NULL))
		return false;
	/* A real place that a layer has lost must not leave its changes to that layer. */
	return attach(copied ? copy : tree_for(mounts, step), step->path) ||
	       (step->view != VIEW_PRIVATE && !step->layer && !(in_layer && copied) && is_gone());
}

/* What a command has left in a layer may be in a step's way. The launch then does without it. */
static const char *step_failure(const struct mounts *mounts, const struct step *step)
{
	for (const struct step *at = step; at; at = step_around(mounts, at))
		notice_give_up_on_caches(mounts->walls, at->layer ? at->layer->bit : 0);
	return walls_failure(mounts->walls, "mount over", step->path);
}

static bool furnish_dev(const struct mounts *mounts)
{
	static const char *const links[][2] = {
		{"/dev/fd", "/proc/self/fd"},       {"/dev/stdin", "/proc/self/fd/0"},
		{"/dev/stdout", "/proc/self/fd/1"}, {"/dev/stderr", "/proc/self/fd/2"},
		{"/dev/ptmx", "pts/ptmx"},
	};

	for (size_t i = 0; i < COUNT_OF(links); i++)
		if (!store_add(mounts, links[i][0], PLACE_LINK, links[i][1]))
			return false;
	/* ttyname() searches /dev for a terminal that isn't in the new /dev/pts. */
	return mounts->terminal < 0 || (store_add(mounts, "/dev/console", PLACE_FILE, NULL) &&
	                                attach(read_only(mounts->terminal), "/dev/console"));
}

static int copy_terminal(void)
{
	char name[PATH_MAX];

	for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
		if (ttyname_r(descriptor, name, sizeof name) == 0)
			return mounts_copy_place(name);
	return -1;
}

/* ssh refuses to include a file of nobody's, which is what root looks like. It gets copies. */
static void own_ssh_settings(const struct mounts *mounts)
{
	struct arena *arena = mounts->plan->arena;
	DIR *listing = opendir(SSH_SETTINGS);
	bool any = false;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const char *path = path_join(arena, SSH_SETTINGS, entry->d_name);
		struct buffer text = {.arena = arena};
		if (file_read(path, SSH_FILE_LIMIT, &text) != 0 ||
		    !store_add(mounts, SSH_SETTINGS, PLACE_FOLDER, NULL))
			continue;
		const int copy = openat(mounts->store, path + 1,
		                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
		any |= copy >= 0 &&
		       closing(copy, file_write_all(copy, text.bytes, text.length)) == 0;
	}
	closedir(listing);
	if (any)
		attach(read_only(copy_from_store(mounts, SSH_SETTINGS)), SSH_SETTINGS);
}

/* Under `denyRead: [/]`. A mount over / takes effect only for a process that moves its root there.
 */
static bool empty_root(const struct mounts *mounts)
{
	const int root = read_only(copy_at(mounts->store, "."));

	return attach_keeping(root, "/") == 0 && fchdir(root) == 0 && chroot(".") == 0;
}

static const char *lay_ground(struct mounts *mounts)
{
	const struct plan *plan = mounts->plan;
	const char *problem = take_copies(mounts, true);

	if (problem)
		return problem;
	if (plan->root != VIEW_WRITABLE &&
	    !set_attributes(AT_FDCWD, "/", (struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY}))
		return walls_failure(mounts->walls, "make / read-only", NULL);
	if (!plan->rules.disabled)
		mounts->terminal = copy_terminal();
	if (plan->root == VIEW_READ_ONLY)
		mounts->home = mounts_open_place(plan->roots->home);
	if ((problem = take_copies(mounts, false)))
		return problem;
	/*
	 * A name can't be renamed or removed while anything is mounted on it, even where no path
	 * leads. So pins go beneath the writable copies, and make no border that rename() can't
	 * cross.
	 */
	VECTOR_EACH(pin, plan->pins)
		if (!attach(mounts_copy_place(*pin), *pin) && !is_gone())
			return walls_failure(mounts->walls, "hold in place", *pin);
	if (attach_keeping(mounts->store, "/proc") != 0 ||
	    !store_add(mounts, "/" EMPTY_FOLDER, PLACE_FOLDER, NULL) ||
	    !store_add(mounts, "/" EMPTY_FILE, PLACE_FILE, NULL) ||
	    (plan->root == VIEW_EMPTY && !empty_root(mounts)))
		return walls_failure(mounts->walls, "prepare the masks", NULL);
	return NULL;
}

/* It comes first, so that every later copy of a place in these folders inherits it. */
static const char *refuse_links(const struct mounts *mounts)
{
	VECTOR_EACH(folder, mounts->walls->launch->options.linkless) {
		const int copy = mounts_copy_place(*folder);
		if (copy < 0 ||
		    !set_attributes(copy, "",
		                    (struct mount_attr){.attr_set = MOUNT_ATTR_NOSYMFOLLOW}) ||
		    !attach(copy, *folder))
			return walls_failure(mounts->walls, "turn links off in", *folder);
	}
	return NULL;
}

const char *mounts_follow_plan(struct mounts *mounts)
{
	const struct plan *plan = mounts->plan;
	const mode_t mask = umask(0);

	mounts->copies = ARENA_ARRAY(plan->arena, int, plan->steps.count);
	const char *problem = mounts->walls->cache_slot >= 0
	                              ? overlays_copy(mounts->walls, mounts->copies)
	                              : NULL;
	if (problem || (problem = refuse_links(mounts)) || (problem = lay_ground(mounts)))
		return problem;
	for (size_t i = 0; i < plan->steps.count; i++)
		if (!take_step(mounts, &plan->steps.items[i], mounts->copies[i]))
			return step_failure(mounts, &plan->steps.items[i]);
	if (mounts->home >= 0)
		close(mounts->home);
	if ((!plan->roots->chat_temp && mkdirat(mounts->store, &PRIVATE_TEMP[1], 0700) != 0) ||
	    (!plan->rules.disabled && !furnish_dev(mounts)))
		return walls_failure(mounts->walls, "fill /dev", NULL);
	if (mounts->walls->launch->bundle.rules.network.mode != NETWORK_OFF)
		own_ssh_settings(mounts);
	umask(mask);
	return NULL;
}

bool mounts_add_wall(const struct walls *walls, const struct step *step)
{
	const struct mounts mounts = {.plan = &walls->launch->plan, .store = walls->store};
	const int tree = step->view == VIEW_EMPTY ? plain_mask(&mounts, step)
	                                          : read_only(mounts_copy_place(step->path));

	/* If the name has been replaced again meanwhile, another call follows. */
	return attach(tree, step->path) || errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
}
