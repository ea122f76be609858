/*
 * The caches' private layers (policy/rules/caches.h) as mounts. A layer is an overlay on the real
 * folder and on what the workspace's other slots hold; with neither, it is a plain folder.
 *
 * A chat's overlays are mounted once, in its holder's namespace, so that its commands share their
 * file locks. All paths are relative to the workspace's store, and so need no escaping.
 */
#include "runtime/linux/chat.h"

#include "base/file.h"
#include "base/remove_tree.h"
#include "base/sha256.h"
#include "policy/rules/caches.h"
#include "runtime/plan/caches.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * `volatile` spares each end of a mount from flushing the whole disk. The features that are turned
 * off would tie a layer to the folders that lay below it when it was written.
 */
#define OPTIONS "userxattr,volatile,index=off,xino=off,metacopy=off"

enum { FLAGS = MS_NOSUID | MS_NODEV };

struct overlay {
	struct arena *arena;
	const struct step *step;
	int slot;
	const char *folder; /* SLOT/LAYER */
	const char *work;   /* this mount's own */
};

static const char *part(const struct overlay *overlay, const char *name)
{
	return path_join(overlay->arena, overlay->folder, name);
}

/* It changes when the real folder is replaced, or other names have to be veiled. */
static const char *version_wanted(const struct overlay *overlay)
{
	struct buffer below = {.arena = overlay->arena};
	struct stat real = {0};

	if (overlay->step->view == VIEW_READ_ONLY)
		stat(overlay->step->path, &real);
	buffer_printf(&below, "%ju %ju", (uintmax_t)real.st_dev, (uintmax_t)real.st_ino);
	VECTOR_EACH(name, overlay->step->layer->veiled)
		buffer_printf(&below, "//%s", *name);
	return digest_hex(overlay->arena, sha256(below.bytes, below.length));
}

/* A device with the number 0 hides a name of the layers below it. */
static bool make_veil(const struct overlay *overlay, const char *veil)
{
	VECTOR_EACH(name, overlay->step->layer->veiled) {
		const char *path = path_join(overlay->arena, veil, *name);
		if (file_make_folders(path_parent(overlay->arena, path), 0755) != 0 ||
		    (mknod(path, S_IFCHR, 0) != 0 && errno != EEXIST))
			return false;
	}
	return true;
}

/* What the other slots hold of this cache, each after a colon. */
static const char *other_slots(const struct overlay *overlay)
{
	struct arena *arena = overlay->arena;
	struct buffer list = {.arena = arena};

	for (int slot = 0; access(arena_printf(arena, "%d", slot), F_OK) == 0; slot++) {
		const char *upper =
			arena_printf(arena, "%d/%s/upper", slot, overlay->step->layer->name);
		if (slot != overlay->slot && cache_layer_has_entries(upper))
			buffer_printf(&list, ":%s", upper);
	}
	return buffer_text(&list);
}

/* The top of an overlay shows the mode of its upper folder. */
static bool make_upper(const struct overlay *overlay)
{
	const char *upper = part(overlay, "upper");
	struct stat real;

	if (access(upper, R_OK | W_OK | X_OK) == 0)
		return true;
	const mode_t mode = stat(overlay->step->path, &real) == 0 ? real.st_mode & 01777 : 0755;
	return file_make_folders(overlay->folder, S_IRWXU) == 0 &&
	       (symlink(overlay->step->path, part(overlay, "real")) == 0 || errno == EEXIST) &&
	       (mkdir(upper, S_IRWXU) == 0 || errno == EEXIST) && chmod(upper, mode | S_IRWXU) == 0;
}

/* A command that still runs keeps an old mount, and that needs its work folder. */
static bool make_work_folder(struct overlay *overlay, bool after_another)
{
	char *work = arena_printf(overlay->arena, "%s/work/XXXXXX", overlay->folder);

	if (!after_another)
		remove_tree(overlay->arena, part(overlay, "work"));
	mkdir(part(overlay, "work"), S_IRWXU);
	mkdir(part(overlay, "merged"), S_IRWXU);
	overlay->work = mkdtemp(work);
	return overlay->work;
}

static bool mount_overlay(struct overlay *overlay, const char *others)
{
	struct arena *arena = overlay->arena;
	const struct step *step = overlay->step;
	struct buffer lowers = {.arena = arena};

	buffer_add_text(&lowers, others);
	if (step->layer->veiled.count) {
		const char *veil = arena_printf(arena, "%s.veil", overlay->work);
		if (!make_veil(overlay, veil))
			return false;
		buffer_printf(&lowers, ":%s", veil);
	}
	if (step->view == VIEW_READ_ONLY)
		buffer_printf(&lowers, ":%s", part(overlay, "real"));
	return mount("overlay", part(overlay, "merged"), "overlay", FLAGS,
	             arena_printf(arena, OPTIONS ",lowerdir=%s,upperdir=%s,workdir=%s",
	                          buffer_text(&lowers) + 1, part(overlay, "upper"),
	                          overlay->work)) == 0;
}

/* Returns where the layer can be copied from, or NULL. */
static const char *provide_layer(struct overlay *overlay, bool in_chat)
{
	const char *merged = part(overlay, "merged"), *record = part(overlay, "version");
	/* A remount drops what the overlay remembers of the real folder, which may have changed. */
	const bool mounted = in_chat && mount(NULL, merged, NULL, MS_REMOUNT | FLAGS, NULL) == 0;
	char version[2 * SHA256_SIZE + 1] = "";

	if (mounted && readlink(record, version, sizeof version - 1) > 0 &&
	    text_equal(version, version_wanted(overlay)))
		return merged;
	if ((mounted && umount2(merged, MNT_DETACH) != 0) || !make_upper(overlay))
		return NULL;
	const char *others = other_slots(overlay);
	if (!*others && overlay->step->view != VIEW_READ_ONLY)
		return part(overlay, "upper");
	if (in_chat && ((unlink(record) != 0 && errno != ENOENT) ||
	                symlink(version_wanted(overlay), record) != 0))
		return NULL;
	return make_work_folder(overlay, mounted) && mount_overlay(overlay, others) ? merged : NULL;
}

static uint64_t copy_layers(const struct walls *walls, int *copies)
{
	const struct plan *plan = &walls->launch->plan;
	struct arena *arena = plan->arena;
	uint64_t failed = 0;

	for (size_t i = 0; i < plan->steps.count; i++) {
		const struct step *step = &plan->steps.items[i];
		if (!step->layer)
			continue;
		struct overlay overlay = {arena, step, walls->cache_slot,
		                          .folder = arena_printf(arena, "%d/%s", walls->cache_slot,
		                                                 step->layer->name)};
		const char *source = provide_layer(&overlay, walls->chat);
		copies[i] = source ? mounts_copy_place(source) : -1;
		failed |= copies[i] < 0 ? step->layer->bit : 0;
	}
	return failed;
}

const char *overlays_copy(const struct walls *walls, int *copies)
{
	const struct launch *launch = walls->launch;
	const struct chat *chat = walls->chat;
	uint64_t failed = ALL_CACHES;

	if (chat && setns(chat->holder, CLONE_NEWNS) != 0)
		return walls_failure(walls, "reach the chat's mounts", NULL);
	if (chdir(cache_store(launch->arena, &launch->roots)) == 0) {
		/* Two commands of a chat take turns, so that only one mounts. */
		const int turn = chat ? open(arena_printf(launch->arena, "%d", walls->cache_slot),
		                             O_RDONLY | O_CLOEXEC)
		                      : -1;
		if (!chat || flock(turn, LOCK_EX) == 0)
			failed = copy_layers(walls, copies);
		if (chat)
			close(turn);
	}
	notice_give_up_on_caches(walls, failed);
	return !chat || setns(chat->mounts, CLONE_NEWNS) == 0
	               ? NULL
	               : walls_failure(walls, "return to the command's mounts", NULL);
}
