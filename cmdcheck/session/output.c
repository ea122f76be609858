/*
 * A file is read back afterwards, so the command writes to it directly. A pipe or socket is relayed
 * through a pipe, and a terminal on standard error through a new terminal. A terminal on standard
 * output is left alone, because full-screen programs control it through that descriptor.
 */
#include "cmdcheck/session/output.h"

#include "analyzer/decision/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { KEPT_BYTES = 1 << 20, CHUNK = 64 << 10, LOG_LIMIT = 16 << 20 };

struct stream_copy {
	int real;         /* standard output or standard error */
	int ours, theirs; /* the ends of the relay; -1 without one */
	off_t file_start; /* -1 unless it is a file */
	struct buffer kept;
	size_t unsent; /* this much of the end of `kept` has yet to be passed on */
	struct process_watch watch;
};

struct output {
	struct stream_copy streams[2];
};

static void stop_relay(struct stream_copy *stream)
{
	close(stream->ours);
	stream->watch.descriptor = stream->ours = -1;
	stream->unsent = 0;
}

/* Returns how many bytes it took. */
static size_t take(struct stream_copy *stream)
{
	struct buffer *kept = &stream->kept;
	char chunk[CHUNK];
	const ssize_t got = read(stream->ours, chunk, sizeof chunk);

	if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
		stop_relay(stream);
	if (got <= 0)
		return 0;
	if (kept->length > (size_t)2 * KEPT_BYTES) {
		memmove(kept->bytes, kept->bytes + kept->length - KEPT_BYTES, KEPT_BYTES);
		kept->length = KEPT_BYTES;
	}
	buffer_add(kept, chunk, (size_t)got);
	return stream->unsent = (size_t)got;
}

/* A write of PIPE_BUF bytes to a ready pipe never blocks, so signals are still passed on. */
static void give(struct stream_copy *stream)
{
	const ssize_t put =
		write(stream->real, stream->kept.bytes + stream->kept.length - stream->unsent,
	              stream->unsent < PIPE_BUF ? stream->unsent : PIPE_BUF);

	if (put > 0)
		stream->unsent -= (size_t)put;
	else if (errno != EAGAIN && errno != EINTR)
		stop_relay(stream); /* the reader is gone, and the command must find that out */
}

static void relay(struct process_watch *watch)
{
	struct stream_copy *stream = watch->data;

	if (stream->unsent)
		give(stream);
	else
		take(stream);
	watch->for_writing = stream->unsent;
	watch->descriptor = stream->unsent ? stream->real : stream->ours;
}

static bool open_terminal(int real, int ends[2])
{
	const int master = posix_openpt(O_RDWR | O_NOCTTY);
	const char *name = master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0
	                           ? ptsname(master)
	                           : NULL;
	const int slave = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
	struct termios settings;
	struct winsize size;

	if (slave < 0) {
		close(master);
		return false;
	}
	/* The real terminal still turns newlines into its own. */
	if (tcgetattr(slave, &settings) == 0) {
		settings.c_oflag &= ~(tcflag_t)OPOST;
		tcsetattr(slave, TCSANOW, &settings);
	}
	if (ioctl(real, TIOCGWINSZ, &size) == 0)
		ioctl(slave, TIOCSWINSZ, &size);
	fcntl(master, F_SETFD, FD_CLOEXEC);
	ends[0] = master;
	ends[1] = slave;
	return true;
}

static off_t write_position(int descriptor, const struct stat *status)
{
	return fcntl(descriptor, F_GETFL) & O_APPEND ? status->st_size
	                                             : lseek(descriptor, 0, SEEK_CUR);
}

/* Returns the descriptor to give the command in its place, or 0. */
static int start_copy(struct stream_copy *stream, const struct stat *status,
                      process_watches *watches)
{
	int ends[2];

	if (S_ISREG(status->st_mode))
		stream->file_start = write_position(stream->real, status);
	const bool relayed = S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode)
	                             ? child_pipe(ends) == 0
	                             : stream->real == STDERR_FILENO && isatty(stream->real) &&
	                                       open_terminal(stream->real, ends);
	if (!relayed)
		return 0;
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	stream->ours = ends[0];
	stream->theirs = ends[1];
	stream->watch =
		(struct process_watch){.descriptor = ends[0], .ready = relay, .data = stream};
	VECTOR_PUSH(stream->kept.arena, *watches, &stream->watch);
	return stream->theirs;
}

struct output *output_capture(struct arena *arena, struct process *process,
                              process_watches *watches)
{
	struct output *output = ARENA_NEW(arena, struct output);
	struct stat out = {0}, errors = {0};

	for (int i = 0; i < 2; i++)
		output->streams[i] =
			(struct stream_copy){STDOUT_FILENO + i, -1, -1, -1, .kept.arena = arena};
	if (fstat(STDOUT_FILENO, &out) != 0 || fstat(STDERR_FILENO, &errors) != 0)
		return output;
	process->output = start_copy(&output->streams[0], &out, watches);
	/* Two relays into one pipe would change the order of the lines. */
	const bool shared =
		out.st_dev == errors.st_dev && out.st_ino == errors.st_ino && !S_ISCHR(out.st_mode);
	process->errors =
		shared ? process->output : start_copy(&output->streams[1], &errors, watches);
	return output;
}

static void flush(struct stream_copy *stream)
{
	while (stream->unsent) {
		poll(&(struct pollfd){stream->real, POLLOUT, 0}, 1, -1);
		give(stream);
	}
}

/* A process that goes on may never stop writing, so this takes about what a pipe holds. */
static void finish_relay(struct stream_copy *stream)
{
	size_t taken = 0;

	close(stream->theirs);
	flush(stream);
	for (size_t more; stream->ours >= 0 && taken < KEPT_BYTES && (more = take(stream));
	     taken += more)
		flush(stream);
}

static void append_to_log(int log, const char *bytes, size_t length)
{
	if (lseek(log, 0, SEEK_END) > LOG_LIMIT)
		(void)!ftruncate(log, 0);
	(void)!write(log, bytes, length);
}

/* Runs until the last writer has gone. A terminal goes on getting its output, as it would. */
static _Noreturn void drain(const struct output *output, int log)
{
	struct pollfd waited[] = {{output->streams[0].ours, POLLIN, 0},
	                          {output->streams[1].ours, POLLIN, 0}};
	const bool to_terminal = isatty(STDERR_FILENO);
	char chunk[CHUNK];

	setsid();
	(void)!chdir("/");
	for (int descriptor = 0; descriptor < FD_SETSIZE; descriptor++)
		if (descriptor != log && descriptor != waited[0].fd && descriptor != waited[1].fd &&
		    !(descriptor == STDERR_FILENO && to_terminal))
			close(descriptor);
	while (waited[0].fd >= 0 || waited[1].fd >= 0) {
		poll(waited, COUNT_OF(waited), -1);
		for (size_t i = 0; i < COUNT_OF(waited); i++) {
			const ssize_t got = read(waited[i].fd, chunk, sizeof chunk);
			if (got > 0 && i == 1 && to_terminal)
				(void)!write(STDERR_FILENO, chunk, (size_t)got);
			else if (got > 0)
				append_to_log(log, chunk, (size_t)got);
			else if (got == 0 || errno != EAGAIN)
				waited[i].fd = -1;
		}
	}
	_exit(0);
}

/* Without a log, as on a full disk, the output is dropped but its writers still go on. */
static const char *leave_drain(const struct output *output, const char *folder)
{
	const struct stream_copy *streams = output->streams;
	char *path = arena_printf(streams->kept.arena, "%s/output.XXXXXX", folder);
	const bool has_pipe =
		streams[0].ours >= 0 || (streams[1].ours >= 0 && !isatty(STDERR_FILENO));
	const int log = has_pipe ? mkstemp(path) : -1;

	fcntl(log, F_SETFL, O_APPEND);
	if ((has_pipe || streams[1].ours >= 0) && fork() == 0)
		drain(output, log);
	close(log);
	return log < 0 ? NULL : path;
}

/* On macOS, /dev/fd gives the same descriptor again, and that is open for writing only. */
static const char *path_of_descriptor(struct arena *arena, int descriptor)
{
#ifdef __APPLE__
	char path[PATH_MAX];

	if (fcntl(descriptor, F_GETPATH, path) == 0)
		return arena_strdup(arena, path);
#endif
	return arena_printf(arena, "/dev/fd/%d", descriptor);
}

/* A command could have put another file at that path. */
static bool is_same_file(const struct stat *opened, int descriptor)
{
	struct stat status;

	return fstat(descriptor, &status) == 0 && status.st_dev == opened->st_dev &&
	       status.st_ino == opened->st_ino;
}

static void read_back(struct stream_copy *stream)
{
	struct arena *arena = stream->kept.arena;
	const int file =
		open(path_of_descriptor(arena, stream->real), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;

	if (file < 0)
		return;
	if (fstat(file, &status) == 0 && is_same_file(&status, stream->real) &&
	    status.st_size > stream->file_start) {
		const off_t added = status.st_size - stream->file_start;
		const size_t size = added < KEPT_BYTES ? (size_t)added : KEPT_BYTES;
		char *bytes = arena_reserve(arena, size);
		const ssize_t got = pread(file, bytes, size, status.st_size - (off_t)size);
		buffer_add(&stream->kept, bytes, got > 0 ? (size_t)got : 0);
	}
	close(file);
}

struct buffer output_finish(struct output *output, const char *log_folder, const char **log)
{
	struct buffer *text = &output->streams[0].kept;

	for (size_t i = 0; i < COUNT_OF(output->streams); i++) {
		struct stream_copy *stream = &output->streams[i];
		if (stream->theirs >= 0)
			finish_relay(stream);
		else if (stream->file_start >= 0)
			read_back(stream);
	}
	*log = log_folder ? leave_drain(output, log_folder) : NULL;
	for (size_t i = 0; i < COUNT_OF(output->streams); i++)
		if (output->streams[i].ours >= 0)
			stop_relay(&output->streams[i]);
	buffer_add_char(text, '\n');
	buffer_add(text, buffer_text(&output->streams[1].kept), output->streams[1].kept.length);
	return *text;
}
