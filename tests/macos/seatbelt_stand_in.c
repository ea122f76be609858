/*
 * In place of runtime/darwin/seatbelt.c, on Linux. It confines nothing: it writes the profile and
 * its parameters, each ended by a NUL, to the file that PROFILE_COPY names. A limit that
 * means nothing to ordinary processes marks those inside with the number of their keeper.
 */
#include "runtime/darwin/seatbelt.h"
#include "runtime/platform.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *seatbelt_apply(const char *profile, const char *const *parameters)
{
	const char *path = getenv("PROFILE_COPY");
	FILE *copy = path ? fopen(path, "w") : NULL;

	if (!copy)
		return "the stand-in has nowhere to write";
	setrlimit(RLIMIT_RTTIME, &(struct rlimit){(rlim_t)getppid(), (rlim_t)getppid()});
	for (const char *text = profile; text; text = *parameters++)
		fwrite(text, 1, strlen(text) + 1, copy);
	return fclose(copy) == 0 ? NULL : strerror(errno);
}

size_t seatbelt_signal_marked(struct arena *arena, const char *mark, int number)
{
	DIR *listing = opendir("/proc");
	size_t found = 0;

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		const pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
		struct rlimit limit;
		/* A zombie has no program. */
		if (process > 0 && prlimit(process, RLIMIT_RTTIME, NULL, &limit) == 0 &&
		    limit.rlim_max == (rlim_t)getpid() &&
		    access(arena_printf(arena, "/proc/%d/exe", process), F_OK) == 0)
			found += kill(process, number) == 0;
	}
	if (listing)
		closedir(listing);
	return found;
}

const char *seatbelt_user_temp(struct arena *arena)
{
	return getenv("USER_TEMP");
}

int platform_watch_process(pid_t process)
{
	return (int)syscall(SYS_pidfd_open, process, 0);
}

int platform_rename_new(int folder, const char *from, const char *to)
{
	return renameat2(folder, from, folder, to, RENAME_NOREPLACE) == 0 ? 0 : errno;
}
