#include "runtime/supervise/git_lock.h"

#include "runtime/network/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>

/* Commands wait long for a pull, which ends. A pull may be waiting for a daemon, so it gives up. */
enum { ALONE_PATIENCE_MS = 5000, SHARED_PATIENCE_MS = 120000, PAUSE_MS = 20 };

static int lock(const char *path, bool alone)
{
	const int64_t deadline = monotonic_ms() + (alone ? ALONE_PATIENCE_MS : SHARED_PATIENCE_MS);
	const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder < 0)
		return errno;
	while (flock(folder, (alone ? LOCK_EX : LOCK_SH) | LOCK_NB) != 0) {
		if (errno != EWOULDBLOCK || monotonic_ms() > deadline)
			return errno;
		poll(NULL, 0, PAUSE_MS);
	}
	return 0;
}

const char *git_lock_take(const struct launch *launch)
{
	const bool alone = launch->options.git_alone;

	VECTOR_EACH(folder, launch->plan.open_git_folders) {
		const int error = lock(*folder, alone);
		if (error == EWOULDBLOCK && alone)
			return "a command that is still running can write to .git, and could get your login through this one. Run `git fetch`, and then `git merge` or `git rebase` as a command of its own";
		if (error == EWOULDBLOCK)
			return "a pull is still running in this repository. Try again when it has ended";
		/* Other commands may go on without a lock, because no pull can get one here. */
		if (error && alone)
			return arena_printf(launch->arena, "can't lock %s: %s", *folder,
			                    strerror(error));
	}
	return NULL;
}
