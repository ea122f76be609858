/* Finding one command's processes among a chat's. The filter keeps them in their mount namespace.
 */
#include "runtime/linux/chat.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/network/wire.h"

enum { ROUND_MS = 2, PATIENCE_MS = 10000 };

/* A process whose first thread has ended shows its namespaces only under the other threads. */
static bool find_mounts(int process, struct stat *status)
{
	if (fstatat(process, "ns/mnt", status, 0) == 0)
		return true;
	const int threads = openat(process, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = threads < 0 ? NULL : fdopendir(threads);
	char path[NAME_MAX + sizeof "/ns/mnt"];
	bool found = false;

	if (!listing)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(listing));) {
		snprintf(path, sizeof path, "%s/ns/mnt", entry->d_name);
		found = isdigit((unsigned char)*entry->d_name) &&
		        fstatat(threads, path, status, 0) == 0;
	}
	closedir(listing);
	return found;
}

size_t members_signal(int mounts, int number)
{
	struct stat ours, theirs;
	DIR *listing = fstat(mounts, &ours) == 0 ? opendir("/proc") : NULL;
	size_t count = 0;

	if (!listing)
		return 0;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (!isdigit((unsigned char)*entry->d_name))
			continue;
		/* The folder stands for one process, even if its number is used again. */
		const int process =
			openat(dirfd(listing), entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (process < 0)
			continue;
		if (find_mounts(process, &theirs) && theirs.st_ino == ours.st_ino)
			count += syscall(SYS_pidfd_send_signal, process, number, NULL, 0) == 0;
		close(process);
	}
	closedir(listing);
	return count;
}

bool members_are_gone(int listener, int patience_ms)
{
	struct pollfd waited = {listener, 0, 0};

	return poll(&waited, 1, patience_ms) > 0 && (waited.revents & POLLHUP);
}

/* A process can fork between two looks, so only the listener can say that none is left. */
bool members_end(int mounts, int listener)
{
	const int64_t deadline = monotonic_ms() + PATIENCE_MS;

	for (int wait_ms = 0; !members_are_gone(listener, wait_ms); wait_ms = ROUND_MS) {
		if (!members_signal(mounts, SIGKILL) && listener < 0)
			break;
		if (monotonic_ms() > deadline)
			return false;
		/* Before Linux 6.11, a process keeps its filter until it is reaped. */
		while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
			;
	}
	return true;
}
