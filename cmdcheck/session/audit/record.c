#include "cmdcheck/session/audit/record.h"

#include "base/account.h"
#include "base/file.h"
#include "base/json_text.h"
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/audit/place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_ATTEMPTS = 200, LOCK_PAUSE_NANOSECONDS = 1000000, OPEN_ATTEMPTS = 4 };

static const char *stated_path(struct arena *arena, const struct checker *checker)
{
	const char *path = checker->policy->audit.path;

	return path ? path : path_join(arena, checker->roots.state, "cmdcheck/audit.jsonl");
}

const char *audit_path(struct arena *arena, const struct checker *checker)
{
	return audit_place_choose(arena, stated_path(arena, checker));
}

string_list audit_files(struct arena *arena, const struct checker *checker)
{
	return audit_place_files(arena, stated_path(arena, checker));
}

void audit_record_add_text(struct buffer *line, const char *key, const char *value)
{
	if (!value)
		return;
	buffer_add_text(line, ",\"");
	buffer_add_text(line, key);
	buffer_add_text(line, "\":");
	buffer_add_json(line, value);
}

/* An account of a directory service is known here only by what the login has set. */
static const char *user_name(struct arena *arena)
{
	const struct passwd *account = account_own();
	const char *name = account ? account->pw_name : getenv("LOGNAME");

	name = name ? name : getenv("USER");
	return name ? name : arena_printf(arena, "%u", (unsigned)getuid());
}

struct buffer audit_record_begin(struct arena *arena, const struct checker *checker,
                                 const char *event, const char *id)
{
	struct buffer line = {.arena = arena};
	struct utsname machine;

	buffer_printf(&line, "{\"version\":%d", AUDIT_VERSION);
	audit_record_add_text(&line, "event", event);
	audit_record_add_text(&line, "id", id);
	audit_record_add_text(&line, "time", audit_time_text(arena, time(NULL)));
	audit_record_add_text(&line, "user", user_name(arena));
	buffer_printf(&line, ",\"uid\":%u", (unsigned)getuid());
	audit_record_add_text(&line, "machine", uname(&machine) == 0 ? machine.nodename : NULL);
	audit_record_add_text(&line, "chat", checker->options.chat);
	audit_record_add_text(&line, "policyHash", checker->policy_hash);
	return line;
}

struct log {
	const char *path;
	int descriptor;
	struct stat status;
};

/* The log may lie where a command can write, so a link or FIFO in its place is refused. */
static int open_file(struct arena *arena, const char *path)
{
	const int flags = O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	/* Without O_CREAT, which Linux may refuse for another's file in a sticky folder. */
	const int descriptor = open(path, O_RDWR | flags);

	if (descriptor < 0 && errno == EACCES)
		return open(path, O_WRONLY | flags);
	if (descriptor >= 0 || errno != ENOENT)
		return descriptor;
	errno = file_make_folders(path_parent(arena, path), 0700);
	return errno ? -1 : open(path, O_RDWR | O_CREAT | flags, 0600);
}

static int check_opened(struct arena *arena, struct log *log)
{
	if (fstat(log->descriptor, &log->status) != 0)
		return errno;
	if (!audit_place_is_safe(arena, log->path, &log->status))
		return EPERM;
	return S_ISREG(log->status.st_mode) || S_ISCHR(log->status.st_mode) ? 0 : EINVAL;
}

/* In a shared folder, another user may take the name between choosing and opening it. */
static int open_log(struct arena *arena, const struct checker *checker, struct log *log)
{
	int error = 0;

	for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
		log->path = audit_path(arena, checker);
		log->descriptor = open_file(arena, log->path);
		if (log->descriptor < 0) {
			error = errno;
			continue;
		}
		error = check_opened(arena, log);
		if (!error)
			return 0;
		close(log->descriptor);
	}
	return error;
}

int audit_try_file(struct arena *arena, const struct checker *checker)
{
	struct statvfs disk;
	struct log log;

	if (lstat(audit_path(arena, checker), &log.status) != 0)
		return errno;
	const int error = open_log(arena, checker, &log);
	if (error)
		return error;
	const bool is_full = S_ISREG(log.status.st_mode) && fstatvfs(log.descriptor, &disk) == 0 &&
	                     disk.f_blocks && !(geteuid() ? disk.f_bavail : disk.f_bfree);
	close(log.descriptor);
	return is_full ? ENOSPC : 0;
}

/* Any reader can hold the lock, a sandboxed command too, so the wait for it has an end. */
static bool lock_log(int descriptor)
{
	for (int attempt = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; attempt++) {
		if (errno != EWOULDBLOCK || attempt == LOCK_ATTEMPTS)
			return false;
		nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NANOSECONDS}, NULL);
	}
	return true;
}

static int append_line(struct log *log, const struct buffer *line)
{
	const int descriptor = log->descriptor;
	char last = '\n';

	if (S_ISCHR(log->status.st_mode))
		return file_write_all(descriptor, line->bytes, line->length);
	/* In a file for everybody, one user could make all others wait for the lock. */
	const bool alone = log->status.st_uid == geteuid() && lock_log(descriptor);
	if (fstat(descriptor, &log->status) != 0)
		return errno;
	/* A writer that was killed may have left half a line. */
	const off_t size = log->status.st_size;
	const bool is_torn = size && pread(descriptor, &last, 1, size - 1) == 1 && last != '\n';
	int error = is_torn ? file_write_all(descriptor, "\n", 1) : 0;
	if (!error)
		error = file_write_all(descriptor, line->bytes, line->length);
	if (error && alone && ftruncate(descriptor, size) != 0)
		return errno;
	return error;
}

/* A file for several users is left to the administrator. Another writer may have rotated it. */
static bool is_due(const struct log *log, const struct policy *policy)
{
	const mode_t for_others = S_IWOTH | (geteuid() ? 0 : S_IWGRP);
	struct stat named;

	return policy->audit.max_size && S_ISREG(log->status.st_mode) &&
	       (uint64_t)log->status.st_size > policy->audit.max_size &&
	       log->status.st_uid == geteuid() && !(log->status.st_mode & for_others) &&
	       stat(log->path, &named) == 0 && named.st_ino == log->status.st_ino;
}

static void send_to_syslog(const struct buffer *line)
{
	static bool has_warned;
	const int error = audit_syslog_send(line);

	if (error && !has_warned)
		fprintf(stderr, "cmdcheck: audit.syslog: the system's log takes no record: %s\n",
		        strerror(error));
	has_warned |= error != 0;
}

static int send_line(const struct checker *checker, struct buffer *line, bool may_rotate)
{
	struct buffer rotation = {0};
	struct log log;

	buffer_add_text(line, "}\n");
	if (checker->policy->audit.syslog)
		send_to_syslog(line);
	int error = open_log(line->arena, checker, &log);
	if (error)
		return error;
	error = append_line(&log, line);
	if (may_rotate && is_due(&log, checker->policy))
		rotation = audit_rotate(line->arena, checker, log.path);
	const int later_error = rotation.length ? send_line(checker, &rotation, false) : 0;
	close(log.descriptor);
	return error ? error : later_error;
}

int audit_record_send(const struct checker *checker, struct buffer *line)
{
	return send_line(checker, line, true);
}
