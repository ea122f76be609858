#include "runtime/darwin/seatbelt.h"

#include "runtime/platform.h"

#include <errno.h>
#include <libproc.h>
#include <limits.h>
#include <stdio.h>
#include <sys/event.h>
#include <unistd.h>

/* In libSystem, but in no public header. */
int sandbox_init_with_parameters(const char *profile, uint64_t flags, const char *const *parameters,
                                 char **error);
int sandbox_check(pid_t process, const char *operation, int filter, ...);
extern const int SANDBOX_CHECK_NO_REPORT;
enum { SANDBOX_FILTER_GLOBAL_NAME = 2 };
enum { CHECK_ALLOWED, CHECK_DENIED };

/* Room for the processes that start between counting and listing. */
enum { SPARE_PROCESSES = 256 };

const char *seatbelt_apply(const char *profile, const char *const *parameters)
{
	char *error = NULL;

	if (sandbox_init_with_parameters(profile, 0, parameters, &error) == 0)
		return NULL;
	return error ? error : strerror(errno);
}

static int check_lookup(pid_t process, const char *service)
{
	return sandbox_check(process, "mach-lookup",
	                     SANDBOX_FILTER_GLOBAL_NAME | SANDBOX_CHECK_NO_REPORT, service);
}

/* A process without a profile may look up any name, so a longer one must also be denied. */
size_t seatbelt_signal_marked(struct arena *arena, const char *mark, int number)
{
	const char *other = arena_printf(arena, "%s.not", mark);
	const int room = proc_listallpids(NULL, 0) + SPARE_PROCESSES;
	pid_t *processes = ARENA_ARRAY(arena, pid_t, (size_t)room);
	const int count = proc_listallpids(processes, room * (int)sizeof *processes);
	size_t found = 0;

	for (int i = 0; i < count; i++)
		if (processes[i] > 1 && check_lookup(processes[i], mark) == CHECK_ALLOWED &&
		    check_lookup(processes[i], other) == CHECK_DENIED)
			found += kill(processes[i], number) == 0;
	return found;
}

const char *seatbelt_user_temp(struct arena *arena)
{
	char folder[PATH_MAX];
	const size_t size = confstr(_CS_DARWIN_USER_TEMP_DIR, folder, sizeof folder);

	return size && size <= sizeof folder ? arena_strdup(arena, folder) : NULL;
}

int platform_watch_process(pid_t process)
{
	const int queue = kqueue();
	struct kevent change;

	EV_SET(&change, process, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
	if (queue >= 0 && kevent(queue, &change, 1, NULL, 0, NULL) != 0) {
		close(queue);
		return -1;
	}
	return queue;
}

int platform_rename_new(int folder, const char *from, const char *to)
{
	return renameatx_np(folder, from, folder, to, RENAME_EXCL) == 0 ? 0 : errno;
}
