#include "policy/rules/chat_places.h"

#include "base/file.h"
#include "base/remove_tree.h"
#include "base/sha256.h"
#include "policy/rules/places.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define VAR_TMP "/private/var/tmp" /* /var is a link */
#else
#define VAR_TMP "/var/tmp"
#endif

bool chat_is_wanted(const struct sandbox_rules *rules)
{
	return rules->lasts_for_chat;
}

bool chat_has_own_loopback(void)
{
#ifdef __linux__
	return true;
#else
	return false;
#endif
}

static const char *short_hash(struct arena *arena, const char *text)
{
	return arena_strndup(arena, digest_hex(arena, sha256(text, strlen(text))), 16);
}

const char *chat_name_prefix(struct arena *arena, const char *id)
{
	return arena_printf(arena, "%s-", short_hash(arena, id));
}

const char *chat_folder(struct arena *arena, const struct path_roots *roots, const char *id)
{
	return arena_printf(arena, "%s/" SANDBOX_STORE "/%s%s", roots->state,
	                    chat_name_prefix(arena, id),
	                    short_hash(arena, roots->workspace ? roots->workspace : ""));
}

/*
 * /var/tmp is on the disk, where /tmp is often in memory. But some systems make it a link, and
 * another user may have taken our name there.
 */
const char *chat_temp_parent(struct arena *arena, const char *state)
{
	const char *path = arena_printf(arena, VAR_TMP "/cmdcheck-%u", geteuid());
	struct stat status;
	const bool usable =
		lstat(VAR_TMP, &status) == 0 && S_ISDIR(status.st_mode) &&
		(status.st_mode & S_ISVTX) &&
		(lstat(path, &status) == 0 ? S_ISDIR(status.st_mode) && status.st_uid == geteuid()
	                                   : access(VAR_TMP, W_OK) == 0);

	return usable ? path : path_join(arena, state, "cmdcheck-temp");
}

const char *chat_temp(struct arena *arena, const char *folder)
{
	const char *state = path_parent(arena, path_parent(arena, path_parent(arena, folder)));

	return path_join(arena, chat_temp_parent(arena, state), short_hash(arena, folder));
}

/* Another user could have taken the name first, and a command could have closed its TMPDIR. */
static int make_private_folder(const char *path)
{
	struct stat status;

	if (lstat(path, &status) != 0 &&
	    ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || lstat(path, &status) != 0))
		return errno;
	if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
		return EEXIST;
	return (status.st_mode & 0777) == S_IRWXU || chmod(path, S_IRWXU) == 0 ? 0 : errno;
}

const char *chat_make_folders(struct arena *arena, const char *folder)
{
	const char *temp = chat_temp(arena, folder);
	const char *path = path_join(arena, folder, CHAT_COMMANDS_FOLDER);
	int error = access(path, F_OK) == 0 ? 0 : file_make_folders(path, S_IRWXU);

	if (!error)
		error = make_private_folder(path = path_parent(arena, temp));
	if (!error)
		error = make_private_folder(path = temp);
	return error ? arena_printf(arena, "can't make the chat's folder %s: %s", path,
	                            error == EEXIST ? "it is not a folder of this user's"
	                                            : strerror(error))
	             : NULL;
}

void chat_remove_folders(struct arena *arena, const char *folder)
{
	const char *temp = chat_temp(arena, folder);
	struct stat status;

	if (lstat(path_parent(arena, temp), &status) == 0 && S_ISDIR(status.st_mode) &&
	    status.st_uid == geteuid())
		remove_tree(arena, temp);
	remove_tree(arena, folder);
}

static struct flock byte_of(enum chat_lock lock, short type)
{
	return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

bool chat_lock(int file, enum chat_lock lock, bool wait)
{
	struct flock range = byte_of(lock, F_WRLCK);

	return fcntl(file, wait ? F_SETLKW : F_SETLK, &range) == 0;
}

void chat_unlock(int file, enum chat_lock lock)
{
	struct flock range = byte_of(lock, F_UNLCK);

	fcntl(file, F_SETLK, &range);
}

/* Asking for a read lock finds write locks alone, and those take the right to write the file. */
pid_t chat_lock_owner(int file, enum chat_lock lock)
{
	struct flock range = byte_of(lock, F_RDLCK);

	if (fcntl(file, F_GETLK, &range) != 0 || range.l_type == F_UNLCK)
		return 0;
	return range.l_pid > 0 ? range.l_pid : -1;
}
