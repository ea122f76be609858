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
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { KEPT_BYTES = 1 << 20, CHUNK = 64 << 10 };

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

static void finish_relay(struct stream_copy *stream)
{
	close(stream->theirs);
	do
		flush(stream);
	while (stream->ours >= 0 && take(stream));
	if (stream->ours >= 0)
		stop_relay(stream);
}

static void read_back(struct stream_copy *stream)
{
	struct arena *arena = stream->kept.arena;
	const int file =
		open(arena_printf(arena, "/dev/fd/%d", stream->real), O_RDONLY | O_CLOEXEC);
	struct stat status;

	if (file < 0)
		return;
	if (fstat(file, &status) == 0 && status.st_size > stream->file_start) {
		const off_t added = status.st_size - stream->file_start;
		const size_t size = added < KEPT_BYTES ? (size_t)added : KEPT_BYTES;
		char *bytes = arena_reserve(arena, size);
		const ssize_t got = pread(file, bytes, size, status.st_size - (off_t)size);
		buffer_add(&stream->kept, bytes, got > 0 ? (size_t)got : 0);
	}
	close(file);
}

struct buffer output_finish(struct output *output)
{
	struct buffer *text = &output->streams[0].kept;

	for (size_t i = 0; i < COUNT_OF(output->streams); i++) {
		struct stream_copy *stream = &output->streams[i];
		if (stream->theirs >= 0)
			finish_relay(stream);
		else if (stream->file_start >= 0)
			read_back(stream);
	}
	buffer_add_char(text, '\n');
	buffer_add(text, buffer_text(&output->streams[1].kept), output->streams[1].kept.length);
	return *text;
}
