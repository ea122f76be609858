/*
 * The calls that make names, as seccomp notifications. All that is read here comes from the
 * sandbox, and decides only whether the call gets an error. A call that can't be made out is let
 * through, and folders.c sees what it did. The main filter refuses io_uring and other ABIs.
 */
#include "base/file.h"
#include "runtime/linux/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

/* The kernel's interface, which is newer than distributions' headers. */
enum { FILTER_WAIT_KILLABLE = 1 << 5, LISTENER_SYNC_WAKE_UP = 1 << 0 };
#define LISTENER_SET_FLAGS SECCOMP_IOW(4, uint64_t)

enum {
	NONE = -1,
	PROC_FILE_LIMIT = 4096,
	RETURNED_AFTER_TICKS = 10, /* of user time, in hundredths of a second */
	USER_TIME_FIELD = 12,      /* of /proc/PID/stat, counted from the program's name */
};

enum form {
	FORM_OPEN,
	FORM_OPEN_HOW,
	FORM_FOLDER,
	FORM_NODE,
	FORM_BIND,
	FORM_SYMLINK,
	FORM_LINK,
	FORM_RENAME
};

/* The numbers of the arguments that hold a path, and the folder where it starts. */
struct path_arguments {
	int folder, path;
};

static const struct signature {
	int number;
	enum form form;
	struct path_arguments to, from;
	int flags;
} signatures[] = {
	{SYS_openat, FORM_OPEN, {0, 1}, {NONE, NONE}, 2},
	{SYS_openat2, FORM_OPEN_HOW, {0, 1}, {NONE, NONE}, 2},
	{SYS_mkdirat, FORM_FOLDER, {0, 1}, {NONE, NONE}, NONE},
	{SYS_mknodat, FORM_NODE, {0, 1}, {NONE, NONE}, NONE},
	{SYS_bind, FORM_BIND, {NONE, 1}, {NONE, NONE}, NONE},
	{SYS_symlinkat, FORM_SYMLINK, {1, 2}, {NONE, NONE}, NONE},
	{SYS_linkat, FORM_LINK, {2, 3}, {0, 1}, NONE},
	{SYS_renameat, FORM_RENAME, {2, 3}, {0, 1}, NONE},
	{SYS_renameat2, FORM_RENAME, {2, 3}, {0, 1}, 4},
#ifdef SYS_open
	{SYS_open, FORM_OPEN, {NONE, 0}, {NONE, NONE}, 1},
	{SYS_creat, FORM_OPEN, {NONE, 0}, {NONE, NONE}, NONE},
	{SYS_mkdir, FORM_FOLDER, {NONE, 0}, {NONE, NONE}, NONE},
	{SYS_mknod, FORM_NODE, {NONE, 0}, {NONE, NONE}, NONE},
	{SYS_symlink, FORM_SYMLINK, {NONE, 1}, {NONE, NONE}, NONE},
	{SYS_link, FORM_LINK, {NONE, 1}, {NONE, 0}, NONE},
	{SYS_rename, FORM_RENAME, {NONE, 1}, {NONE, 0}, NONE},
#endif
};

/* ports.c answers these. */
static const unsigned network_calls[] = {SYS_bind, SYS_listen, SYS_connect};

static int load(struct sock_fprog program, unsigned flags)
{
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
	                    SECCOMP_FILTER_FLAG_SPEC_ALLOW | SECCOMP_FILTER_FLAG_NEW_LISTENER |
	                            flags,
	                    &program);
}

int calls_intercept(unsigned heard)
{
	const struct sock_filter notify = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
				 allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	struct sock_filter code[5 * COUNT_OF(signatures) +
	                        2 * (COUNT_OF(network_calls) + OWNERS_MOST_CALLS) + 2],
		*next = code;

	*next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
	                                       offsetof(struct seccomp_data, nr));
	for (size_t i = 0; (heard & HEAR_NETWORK) && i < COUNT_OF(network_calls); i++) {
		*next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, network_calls[i],
		                                       0, 1);
		*next++ = notify;
	}
	for (size_t i = 0; (heard & HEAR_OWNERS) && owners_call(i) >= 0; i++) {
		*next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
		                                       (unsigned)owners_call(i), 0, 1);
		*next++ = notify;
	}
	for (const struct signature *each = signatures;
	     (heard & HEAR_NAMES) && each < signatures + COUNT_OF(signatures); each++) {
		const bool by_flag = each->form == FORM_OPEN && each->flags != NONE;
		if ((each->form == FORM_OPEN || each->form == FORM_OPEN_HOW) &&
		    !(heard & HEAR_OPENS))
			continue;
		*next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
		                                       (unsigned)each->number, 0, by_flag ? 4 : 1);
		if (by_flag) {
			*next++ = (struct sock_filter)BPF_STMT(
				BPF_LD | BPF_W | BPF_ABS,
				(unsigned)(offsetof(struct seccomp_data, args) +
			                   sizeof(uint64_t) * (size_t)each->flags));
			*next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_CREAT,
			                                       1, 0);
			*next++ = allow;
		}
		*next++ = notify;
	}
	*next++ = allow;
	const struct sock_fprog program = {(unsigned short)(next - code), code};
	/*
	 * Without this flag, which came with Linux 5.19, any signal fails a waiting call. Programs
	 * expect that of the network, but not of mkdir().
	 */
	const int listener = load(program, FILTER_WAIT_KILLABLE);
	return listener < 0 && errno == EINVAL && !(heard & HEAR_NAMES) ? load(program, 0)
	                                                                : listener;
}

bool calls_can_be_intercepted(void)
{
	const int listener = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 ? calls_intercept(0) : -1;

	return listener >= 0 && close(listener) == 0;
}

/* From Linux 6.6. Waking another processor would take several times as long as the answer. */
void calls_prefer_same_processor(int listener)
{
	ioctl(listener, LISTENER_SET_FLAGS, (unsigned long)LISTENER_SYNC_WAKE_UP);
}

/* For the number of a call that makes names. */
static const struct signature *signature_of(int number)
{
	size_t i = 0;

	while (i + 1 < COUNT_OF(signatures) && signatures[i].number != number)
		i++;
	return &signatures[i];
}

bool calls_receive(int listener, struct call *call)
{
	struct seccomp_notif received = {0};

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &received) != 0)
		return false;
	const enum form form = signature_of(received.data.nr)->form;
	*call = (struct call){.id = received.id,
	                      .thread = (pid_t)received.pid,
	                      .inner_thread = (pid_t)received.pid,
	                      .number = received.data.nr,
	                      .effect = form == FORM_RENAME   ? RENAMES
	                                : form == FORM_FOLDER ? MAKES_FOLDER
	                                                      : MAKES_FILE};
	memcpy(call->arguments, received.data.args, sizeof call->arguments);
	return true;
}

void calls_answer(int listener, const struct call *call, int error)
{
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
	      &(struct seccomp_notif_resp){
		      .id = call->id,
		      .error = -error,
		      .flags = error ? 0 : (uint32_t)SECCOMP_USER_NOTIF_FLAG_CONTINUE});
}

void calls_finish(int listener, const struct call *call, int error)
{
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
	      &(struct seccomp_notif_resp){.id = call->id, .error = -error});
}

void calls_return(int listener, const struct call *call, int64_t value)
{
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
	      &(struct seccomp_notif_resp){.id = call->id, .val = value});
}

bool calls_is_waiting(int listener, const struct call *call)
{
	return ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id) == 0;
}

size_t calls_read_memory(const struct call *call, int argument, void *bytes, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	const struct iovec remote = {(void *)(uintptr_t)call->arguments[argument], size};
	const ssize_t got =
		process_vm_readv(call->thread, &(struct iovec){bytes, size}, 1, &remote, 1, 0);

	return got > 0 ? (size_t)got : 0;
}

bool calls_write_memory(const struct call *call, int argument, void *bytes, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	const struct iovec remote = {(void *)(uintptr_t)call->arguments[argument], size};

	return process_vm_writev(call->thread, &(struct iovec){bytes, size}, 1, &remote, 1, 0) ==
	       (ssize_t)size;
}

static bool read_path(const struct call *call, int argument, char path[PATH_MAX])
{
	enum { USUAL_LENGTH = 256 };

	return memchr(path, '\0', calls_read_memory(call, argument, path, USUAL_LENGTH)) ||
	       memchr(path, '\0', calls_read_memory(call, argument, path, PATH_MAX));
}

static bool read_socket_path(const struct call *call, char path[PATH_MAX])
{
	struct sockaddr_un address = {0};
	const size_t size = (uint32_t)call->arguments[2];

	calls_read_memory(call, 1, &address, size < sizeof address ? size : sizeof address);
	snprintf(path, PATH_MAX, "%.*s", (int)sizeof address.sun_path, address.sun_path);
	return address.sun_family == AF_UNIX;
}

/* A path by which the keeper reaches what the thread means. */
static const char *reach(struct arena *arena, const struct call *call, int argument,
                         const char *path)
{
	const int folder = argument == NONE ? AT_FDCWD : (int)call->arguments[argument];

	if (text_starts_with(path, "/proc/self/"))
		return arena_printf(arena, "/proc/%d%s", call->inner_thread,
		                    path + strlen("/proc/self"));
	if (*path == '/')
		return arena_strdup(arena, path);
	return folder == AT_FDCWD
	               ? arena_printf(arena, "/proc/%d/cwd/%s", call->inner_thread, path)
	               : arena_printf(arena, "/proc/%d/fd/%d/%s", call->inner_thread, folder, path);
}

static void trim_slashes(char *path)
{
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
		path[--length] = '\0';
}

/* Resolves the links before the last component. NULL if that folder isn't there. */
static const char *resolve(struct arena *arena, const char *path)
{
	char folder[PATH_MAX];

	return realpath(path_parent(arena, path), folder)
	               ? path_clean(arena, folder, path_last_name(path))
	               : NULL;
}

static const char *guarded_if_new(const struct guard *guard, struct arena *arena, const char *path,
                                  bool is_link)
{
	struct stat status;

	/* For a name that exists, the kernel has the right answer. */
	if (!names_may_matter(guard->names, path_last_name(path)) || lstat(path, &status) == 0 ||
	    !(path = resolve(arena, path)))
		return NULL;
	const bool guarded = names_is_guarded(guard->names, arena, path, is_link) ||
	                     names_wall_at(guard->names, path);
	return guarded ? path : NULL;
}

static const char *guarded_in_move(const struct guard *guard, struct arena *arena, const char *from,
                                   const char *to)
{
	struct stat status;

	if (lstat(from, &status) != 0)
		return NULL;
	if (!S_ISDIR(status.st_mode))
		return guarded_if_new(guard, arena, to, S_ISLNK(status.st_mode));
	if (!(from = resolve(arena, from)) || !(to = resolve(arena, to)))
		return NULL;
	/* The folders above a wall stay in place, as they do for the walls of the launch. */
	VECTOR_EACH(adopted, guard->adopted)
		if (path_is_within(*adopted, from) && lstat(*adopted, &status) == 0)
			return *adopted;
	const char *guarded = guarded_if_new(guard, arena, to, false);
	return guarded ? guarded : names_brought(guard->names, arena, from, to);
}

const char *calls_guarded_name(const struct guard *guard, struct arena *arena,
                               const struct call *call)
{
	const struct signature *signature = signature_of(call->number);
	const enum form form = signature->form;
	uint64_t flags = signature->flags == NONE ? 0 : call->arguments[signature->flags];
	char path[PATH_MAX];

	if (form == FORM_OPEN_HOW &&
	    !(calls_read_memory(call, signature->flags, &flags, sizeof flags) && (flags & O_CREAT)))
		return NULL;
	if (!(form == FORM_BIND ? read_socket_path(call, path)
	                        : read_path(call, signature->to.path, path)))
		return NULL;
	trim_slashes(path);
	const bool follows =
		(form == FORM_OPEN || form == FORM_OPEN_HOW) && !(flags & (O_EXCL | O_NOFOLLOW));
	if (!follows && form != FORM_RENAME &&
	    !names_may_matter(guard->names, path_last_name(path)))
		return NULL;
	const char *to = reach(arena, call, signature->to.folder, path);
	if (signature->from.path == NONE)
		/* open() makes the file that a dangling link names. */
		return guarded_if_new(guard, arena, follows ? file_follow_links(arena, to) : to,
		                      form == FORM_SYMLINK);
	if (!read_path(call, signature->from.path, path))
		return NULL;
	trim_slashes(path);
	const char *from = reach(arena, call, signature->from.folder, path);
	const char *guarded = guarded_in_move(guard, arena, from, to);
	return guarded || !(flags & RENAME_EXCHANGE) ? guarded
	                                             : guarded_in_move(guard, arena, to, from);
}

static int read_proc(pid_t thread, const char *name, struct buffer *text)
{
	return file_read(arena_printf(text->arena, "/proc/%d/task/%d/%s", thread, thread, name),
	                 PROC_FILE_LIMIT, text);
}

/* The kernel doesn't say where a running thread is, but time in its own code shows its return. */
static bool has_run_own_code(struct arena *arena, struct open_call *open_call)
{
	struct buffer text = {.arena = arena};

	read_proc(open_call->call.inner_thread, "stat", &text);
	const char *field = strrchr(buffer_text(&text), ')');
	for (int i = 0; field && i < USER_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return false;
	const long user_time = strtol(field, NULL, 10);
	if (open_call->first_time < 0)
		open_call->first_time = user_time;
	return user_time - open_call->first_time >= RETURNED_AFTER_TICKS;
}

bool calls_has_returned(struct open_call *open_call)
{
	struct arena scratch = {0};
	struct buffer text = {.arena = &scratch};
	const int error = read_proc(open_call->call.inner_thread, "syscall", &text);
	bool returned = error == ENOENT || error == ESRCH;

	if (!error && text.length && !text_starts_with(buffer_text(&text), "running"))
		returned = strtol(buffer_text(&text), NULL, 10) != open_call->call.number;
	else if (!returned)
		returned = has_run_own_code(&scratch, open_call);
	arena_free(&scratch);
	return returned;
}
