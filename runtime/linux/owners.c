/*
 * Lets `lsof -i`, `fuser` and `ss -p` find the process behind a chat's port.
 *
 * They read the links in /proc/PID/fd, which Landlock closes between one command and another. With
 * --socket-owners the keeper reads such a link in the command's place, if it is a socket's. The
 * answer is a name and an inode number, which /proc/net shows anyway, and never a descriptor.
 */
#include "runtime/linux/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NONE = -1, NAME_SIZE = 64 };
enum question { ASKS_LINK, ASKS_STAT, ASKS_STATX };

/* The numbers of the arguments. readlink()'s size follows its result. */
static const struct lookup {
	int number;
	enum question question;
	int path, result, flags;
} lookups[] = {
	{SYS_readlinkat, ASKS_LINK, 1, 2, NONE}, {SYS_newfstatat, ASKS_STAT, 1, 2, 3},
	{SYS_statx, ASKS_STATX, 1, 4, 2},
#ifdef SYS_readlink
	{SYS_readlink, ASKS_LINK, 0, 1, NONE},   {SYS_stat, ASKS_STAT, 0, 1, NONE},
#endif
};

_Static_assert(COUNT_OF(lookups) <= OWNERS_MOST_CALLS, "the filter has room for them");

int owners_call(size_t index)
{
	return index < COUNT_OF(lookups) ? lookups[index].number : -1;
}

/* The holder's own sockets are no command's business. */
static bool names_a_descriptor(const char *path)
{
	int length = 0;

	sscanf(path, "/proc/%*[0-9]/fd/%*[0-9]%n", &length);
	return length && !path[length] && !text_starts_with(path, "/proc/1/");
}

union answer {
	char link[NAME_SIZE];
	struct stat status;
	struct statx extended;
};

/* Returns the size of the answer; 0 leaves the call to the kernel. */
static size_t look_up(const struct lookup *lookup, const struct call *call, union answer *answer)
{
	char path[NAME_SIZE] = "";

	if (lookup->flags != NONE && call->arguments[lookup->flags] & AT_SYMLINK_NOFOLLOW)
		return 0;
	calls_read_memory(call, lookup->path, path, sizeof path - 1);
	if (!names_a_descriptor(path))
		return 0;
	if (lookup->question == ASKS_STAT)
		return stat(path, &answer->status) == 0 && S_ISSOCK(answer->status.st_mode)
		               ? sizeof answer->status
		               : 0;
	if (lookup->question == ASKS_STATX)
		return statx(AT_FDCWD, path, 0, STATX_BASIC_STATS, &answer->extended) == 0 &&
		                       S_ISSOCK(answer->extended.stx_mode)
		               ? sizeof answer->extended
		               : 0;
	const ssize_t length = readlink(path, answer->link, sizeof answer->link - 1);
	return length > 0 && text_starts_with(answer->link, "socket:[") &&
	                       length <= (int)call->arguments[lookup->result + 1]
	               ? (size_t)length
	               : 0;
}

bool owners_answer(int listener, const struct call *call)
{
	const struct lookup *lookup = lookups;
	union answer answer = {0};

	while (lookup < lookups + COUNT_OF(lookups) && lookup->number != call->number)
		lookup++;
	if (lookup == lookups + COUNT_OF(lookups))
		return false;
	const size_t size = look_up(lookup, call, &answer);
	if (size && calls_is_waiting(listener, call) &&
	    calls_write_memory(call, lookup->result, &answer, size))
		calls_return(listener, call, lookup->question == ASKS_LINK ? (int64_t)size : 0);
	else
		calls_answer(listener, call, 0);
	return true;
}
