/*
 * Walls that are added while the command runs. Their masks come from a tmpfs that is mounted
 * beneath the new /proc, where no path leads, since only a mounted tree can be copied.
 */
#include "runtime/linux/walls.h"
#include "runtime/network/wire.h"
#include "runtime/plan/masks.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/mount.h>

/* They look like the masks of the launch: empty, or closed and, for a file, not empty. */
static bool make_masks(int store)
{
	int closed = openat(store, "closed-file", O_WRONLY | O_CREAT | O_CLOEXEC, 0);
	const bool made = closed >= 0 && ftruncate(closed, 1) == 0 &&
	                  mknodat(store, "empty-file", S_IFREG | 0444, 0) == 0 &&
	                  mkdirat(store, "closed-folder", 0) == 0 &&
	                  mkdirat(store, "empty-folder", 0555) == 0;

	descriptor_close(&closed);
	return made;
}

int cover_make_store(void)
{
	int context = (int)syscall(SYS_fsopen, "tmpfs", FSOPEN_CLOEXEC), store = -1;

	if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		store = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC,
		                     MOUNT_ATTR_NODEV | MOUNT_ATTR_NOSUID);
	descriptor_close(&context);
	if (store < 0 || !make_masks(store) ||
	    syscall(SYS_move_mount, store, "", AT_FDCWD, "/proc", MOVE_MOUNT_F_EMPTY_PATH) != 0)
		descriptor_close(&store);
	return store;
}

static int open_mask(const struct walls *walls, const struct step *step)
{
	const bool closed = plan_mask_is_closed(&walls->launch->plan, step);
	const char *name = step->kind == PLACE_FOLDER ? (closed ? "closed-folder" : "empty-folder")
	                                              : (closed ? "closed-file" : "empty-file");

	return openat(walls->cover_store, name, O_PATH | O_CLOEXEC);
}

bool cover_add(const struct walls *walls, const struct step *step)
{
	const struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY};
	int place = mounts_open_place(step->path);

	if (place < 0)
		return errno == ENOENT || errno == ENOTDIR || errno == ELOOP;
	int mask = step->view == VIEW_EMPTY ? open_mask(walls, step) : -1;
	int tree = (int)syscall(SYS_open_tree, step->view == VIEW_EMPTY ? mask : place, "",
	                        OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH);
	const bool covered = tree >= 0 &&
	                     syscall(SYS_mount_setattr, tree, "", AT_RECURSIVE | AT_EMPTY_PATH,
	                             &read_only, sizeof read_only) == 0 &&
	                     syscall(SYS_move_mount, tree, "", place, "",
	                             MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;

	descriptor_close(&tree);
	descriptor_close(&mask);
	descriptor_close(&place);
	/* If the name has been replaced again meanwhile, another call follows. */
	return covered || errno == ENOENT;
}
