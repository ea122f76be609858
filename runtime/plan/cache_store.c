/* The workspaces' private caches on the disk: who writes which slot, and when they go. */
#include "runtime/plan/caches.h"

#include "base/file.h"
#include "base/remove_tree.h"
#include "policy/rules/caches.h"
#include "policy/rules/chat_places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Links: in a store to its workspace, and in a slot to the folder of the chat that took it last. */
#define WORKSPACE_LINK "workspace"
#define CHAT_LINK "chat"
/* Backup programs leave out a folder that has this file. */
#define CACHE_TAG "Signature: 8a477f597d28d172789f06886806bc55\n"

/* "" if there is no such link. */
static const char *link_in(struct arena *arena, const char *folder, const char *name)
{
	char target[PATH_MAX];
	const ssize_t length = readlink(path_join(arena, folder, name), target, sizeof target);

	return length > 0 ? arena_strndup(arena, target, (size_t)length) : "";
}

static int open_locked(const char *folder, int how)
{
	const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (descriptor < 0 || flock(descriptor, how) == 0)
		return descriptor;
	close(descriptor);
	return -1;
}

const char *cache_store_prepare(struct arena *arena, const struct path_roots *roots)
{
	const char *store = cache_store(arena, roots);

	if (*link_in(arena, store, WORKSPACE_LINK))
		return store;
	if (file_make_folders(store, S_IRWXU) != 0)
		return NULL;
	const int tag = open(path_join(arena, store, "CACHEDIR.TAG"),
	                     O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (tag >= 0) {
		file_write_all(tag, CACHE_TAG, strlen(CACHE_TAG));
		close(tag);
	}
	return symlink(roots->workspace, path_join(arena, store, WORKSPACE_LINK)) == 0 ||
	                       errno == EEXIST
	               ? store
	               : NULL;
}

static const char *slot_folder(struct arena *arena, const char *store, int slot)
{
	return arena_printf(arena, "%s/%d", store, slot);
}

static bool holder_runs(struct arena *arena, const char *chat)
{
	const int file =
		*chat ? open(path_join(arena, chat, CHAT_HOLDER_FILE), O_RDONLY | O_CLOEXEC) : -1;
	const bool runs = file >= 0 && chat_lock_owner(file, CHAT_LOCK_RUNNING);

	if (file >= 0)
		close(file);
	return runs;
}

static bool is_taken(struct arena *arena, const char *slot)
{
	const int lock = open_locked(slot, LOCK_EX | LOCK_NB);

	if (lock < 0)
		return errno != ENOENT;
	close(lock);
	return holder_runs(arena, link_in(arena, slot, CHAT_LINK));
}

static void remove_if_unused(struct arena *arena, const struct path_roots *roots, const char *store)
{
	const int lock = open_locked(store, LOCK_EX | LOCK_NB);
	bool used = lock < 0;

	for (int slot = 0; slot < CACHE_MOST_SLOTS && !used; slot++)
		used = is_taken(arena, slot_folder(arena, store, slot));
	if (!used) {
		/* The link to the workspace outlasts them, in case this process is killed. */
		remove_tree(arena, cache_substitutes(arena, roots, store));
		for (int slot = 0; slot < CACHE_MOST_SLOTS; slot++)
			remove_tree(arena, slot_folder(arena, store, slot));
		remove_tree(arena, store);
	}
	if (lock >= 0)
		close(lock);
}

void cache_store_sweep(struct arena *arena, const struct path_roots *roots)
{
	const char *stores = path_parent(arena, cache_store(arena, roots));
	DIR *listing = opendir(stores);

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const char *store = path_join(arena, stores, entry->d_name);
		if (!path_name_is_dots(entry->d_name) &&
		    access(path_join(arena, store, WORKSPACE_LINK), F_OK) != 0 &&
		    (errno == ENOENT || errno == ENOTDIR) && *link_in(arena, store, WORKSPACE_LINK))
			remove_if_unused(arena, roots, store);
	}
	closedir(listing);
}

static int slot_of_chat(struct arena *arena, const char *store, const char *chat)
{
	for (int slot = 0; chat && slot < CACHE_MOST_SLOTS; slot++)
		if (text_equal(link_in(arena, slot_folder(arena, store, slot), CHAT_LINK), chat))
			return slot;
	return -1;
}

/* The one that was taken last, since its files are the likeliest to be current. Else a new one. */
static int free_slot(struct arena *arena, const char *store)
{
	time_t latest = 0;
	int best = -1;

	for (int slot = 0; slot < CACHE_MOST_SLOTS; slot++) {
		const char *folder = slot_folder(arena, store, slot);
		struct stat status;
		if (stat(folder, &status) != 0)
			return best >= 0 || mkdir(folder, S_IRWXU) != 0 ? best : slot;
		if ((best < 0 || status.st_mtime > latest) && !is_taken(arena, folder)) {
			best = slot;
			latest = status.st_mtime;
		}
	}
	return best;
}

static bool claim_slot(struct arena *arena, const char *slot, const char *chat)
{
	const char *link = path_join(arena, slot, CHAT_LINK);

	unlink(link);
	utimensat(AT_FDCWD, slot, NULL, 0);
	/* The lock's descriptor stays open. */
	return chat ? symlink(chat, link) == 0 : open_locked(slot, LOCK_EX | LOCK_NB) >= 0;
}

int cache_store_take_slot(struct arena *arena, const struct path_roots *roots, const char *chat)
{
	const char *store = cache_store(arena, roots);
	const int turn = open_locked(store, LOCK_EX);

	if (turn < 0)
		return -1;
	int slot = slot_of_chat(arena, store, chat);
	const bool is_new = slot < 0;
	if (is_new && (slot = free_slot(arena, store)) >= 0 &&
	    !claim_slot(arena, slot_folder(arena, store, slot), chat))
		slot = -1;
	close(turn);
	if (is_new)
		cache_store_sweep(arena, roots);
	return slot;
}
