/*
 * The file systems that a chat's commands share. The holder mounts each once, in a mount namespace
 * that no command enters. A keeper takes copies with chat_copy_mounts().
 */
#include "runtime/linux/chat.h"

#include <errno.h>
#include <sys/mount.h>
#include <unistd.h>

const char *holder_mount_all(const struct launch *launch)
{
	const unsigned long plain = MS_NOSUID | MS_NODEV;
	/* Debuggers write to /proc, but root could change the kernel's settings there. */
	const unsigned long for_proc = plain | MS_NOEXEC | (geteuid() == 0 ? MS_RDONLY : 0);
	const char *failed = NULL;

	if (mount("proc", "/proc", "proc", for_proc, NULL) != 0)
		failed = "/proc";
	else if (mount("tmpfs", PRIVATE_SHM, "tmpfs", plain, "mode=1777") != 0)
		failed = PRIVATE_SHM;
	return failed ? arena_printf(launch->arena, "can't mount %s: %s", failed, strerror(errno))
	              : NULL;
}
