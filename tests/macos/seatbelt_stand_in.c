/*
 * In place of runtime/darwin/seatbelt.c, on Linux. It confines nothing: it writes the profile and
 * its parameters, each ended by a NUL, to the file that PROFILE_COPY names.
 */
#include "runtime/darwin/seatbelt.h"
#include "runtime/platform.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *seatbelt_apply(const char *profile, const char *const *parameters)
{
	const char *path = getenv("PROFILE_COPY");
	FILE *copy = path ? fopen(path, "w") : NULL;

	if (!copy)
		return "the stand-in has nowhere to write";
	for (const char *text = profile; text; text = *parameters++)
		fwrite(text, 1, strlen(text) + 1, copy);
	return fclose(copy) == 0 ? NULL : strerror(errno);
}

size_t seatbelt_kill_marked(struct arena *arena, const char *mark)
{
	return 0;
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
