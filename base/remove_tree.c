#include "base/remove_tree.h"

#include "base/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each level holds a descriptor. A deeper folder is moved to the top, for the next round. */
enum { MOST_LEVELS = 16 };

struct removal {
	struct arena *arena;
	const char *top;
	dev_t device;
	bool advanced;
};

static void remove_entry(struct removal *removal, int parent, const char *name, unsigned level);

static void remove_contents(struct removal *removal, int parent, const char *name, unsigned level)
{
	const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	DIR *listing = folder < 0 ? NULL : fdopendir(folder);

	if (!listing) {
		close(folder);
		return;
	}
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (!path_name_is_dots(entry->d_name))
			remove_entry(removal, folder, entry->d_name, level + 1);
	closedir(listing);
}

static void move_to_top(struct removal *removal, int parent, const char *name)
{
	char *place = arena_printf(removal->arena, "%s/deep.XXXXXX", removal->top);

	if (!mkdtemp(place))
		return;
	if (renameat(parent, name, AT_FDCWD, place) == 0)
		removal->advanced = true;
	else
		rmdir(place);
}

static void remove_entry(struct removal *removal, int parent, const char *name, unsigned level)
{
	struct stat status;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return;
	if (level == 0)
		removal->device = status.st_dev;
	if (S_ISDIR(status.st_mode)) {
		if (status.st_dev != removal->device)
			return;
		if ((status.st_mode & S_IRWXU) != S_IRWXU)
			(void)!fchmodat(parent, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
		if (level == MOST_LEVELS) {
			move_to_top(removal, parent, name);
			return;
		}
		remove_contents(removal, parent, name, level);
	}
	if (unlinkat(parent, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0)
		removal->advanced = true;
}

void remove_tree(struct arena *arena, const char *folder)
{
	struct removal removal = {.arena = arena, .top = folder};

	do {
		removal.advanced = false;
		remove_entry(&removal, AT_FDCWD, folder, 0);
	} while (removal.advanced);
}
