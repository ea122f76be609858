/* Each direction of a connection has a thread, so that all of the proxy is straight-line code. */
#include "runtime/proxy/stream.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum {
	STACK_SIZE = 512 * 1024,
	BULK_SIZE = 1024 * 1024, /* a transfer that gets this far is worth a pipe of this size */
};

void stream_open(struct stream *stream, int descriptor)
{
	stream->descriptor = descriptor;
	stream->start = stream->end = 0;
}

/* The host's end of --ask-fd may be non-blocking. On a blocking socket, EAGAIN is a time-out. */
static bool can_retry(int descriptor)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	return fcntl(descriptor, F_GETFL) & O_NONBLOCK &&
	       poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, -1) > 0;
}

/* Like read(): how many bytes were added. */
static ssize_t fill(struct stream *stream)
{
	ssize_t count;

	stream->end -= stream->start;
	memmove(stream->bytes, stream->bytes + stream->start, stream->end);
	stream->start = 0;
	if (stream->end == STREAM_SIZE)
		return -1;
	do
		count = read(stream->descriptor, stream->bytes + stream->end,
		             STREAM_SIZE - stream->end);
	while (count < 0 && can_retry(stream->descriptor));
	stream->end += count > 0 ? (size_t)count : 0;
	return count;
}

int stream_peek(struct stream *stream)
{
	if (stream->start == stream->end && fill(stream) <= 0)
		return -1;
	return (unsigned char)stream->bytes[stream->start];
}

bool stream_read(struct stream *stream, void *bytes, size_t length)
{
	while (stream->end - stream->start < length)
		if (fill(stream) <= 0)
			return false;
	memcpy(bytes, stream->bytes + stream->start, length);
	stream->start += length;
	return true;
}

const char *stream_line(struct stream *stream)
{
	char *end;

	while (!(end = memchr(stream->bytes + stream->start, '\n', stream->end - stream->start)))
		if (fill(stream) <= 0)
			return NULL;

	char *line = stream->bytes + stream->start;

	stream->start += (size_t)(end - line) + 1;
	if (end > line && end[-1] == '\r')
		end--;
	*end = '\0';
	return line + strcspn(line, "\r") == end ? line : NULL;
}

/*
 * Moves bytes inside the kernel for as long as that works, and counts them off `left`. The caller's
 * next read meets the end or the error that stopped it. False if bytes were lost on the way.
 */
static bool copy_in_kernel(int from, int to, uint64_t *left)
{
#ifdef __linux__
	ssize_t held = 0, sent;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return true;
	fcntl(ends[1], F_SETPIPE_SZ, BULK_SIZE);
	while (*left && held == 0 &&
	       (held = splice(from, NULL, ends[1], NULL, *left < BULK_SIZE ? *left : BULK_SIZE,
	                      0)) > 0) {
		*left -= (uint64_t)held;
		while (held > 0 && (sent = splice(ends[0], NULL, to, NULL, (size_t)held, 0)) > 0)
			held -= sent;
	}

	bool whole = held == 0 || (held < 0 && errno != ECONNRESET);

	close(ends[0]);
	close(ends[1]);
	return whole;
#else
	(void)from, (void)to, (void)left;
	return true;
#endif
}

bool stream_copy(struct stream *from, int to, uint64_t length)
{
	bool tried_kernel = false;

	for (uint64_t left = length; left > 0;) {
		ssize_t added = from->start == from->end ? fill(from) : 1;

		if (added <= 0)
			return added == 0 && length == STREAM_TO_END;

		size_t count = from->end - from->start < left ? from->end - from->start : left;

		if (file_write_all(to, from->bytes + from->start, count) != 0)
			return false;
		from->start += count;
		left -= count;
		if (!tried_kernel && length - left > BULK_SIZE) {
			tried_kernel = true;
			if (!copy_in_kernel(from->descriptor, to, &left))
				return false;
		}
	}
	return true;
}

void stream_set_patience(const struct stream *stream, int seconds)
{
	struct timeval patience = {.tv_sec = seconds};

	setsockopt(stream->descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
}

static bool thread_create(pthread_t *thread, void *(*work)(void *), void *data)
{
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);

	int error = pthread_create(thread, &attributes, work, data);

	pthread_attr_destroy(&attributes);
	return error == 0;
}

bool stream_start_thread(void *(*work)(void *), void *data)
{
	pthread_t thread;

	return thread_create(&thread, work, data) && pthread_detach(thread) == 0;
}

bool stream_pump_all(struct stream *from, int to, const void *context)
{
	(void)context;
	return stream_copy(from, to, STREAM_TO_END);
}

struct direction {
	struct stream *from;
	int to;
	stream_pump *pump;
	const void *context;
};

static void *run_direction(void *data)
{
	const struct direction *direction = data;
	int yes = 1;

	/* The two ends have already decided how to batch their bytes. */
	setsockopt(direction->to, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
	setsockopt(direction->to, SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
	stream_set_patience(direction->from, 0);
	/* Waking the other direction's read ends it, once it has passed on what had arrived. */
	bool whole = direction->pump(direction->from, direction->to, direction->context);

	shutdown(direction->to, whole ? SHUT_WR : SHUT_RDWR);
	return NULL;
}

void stream_join(struct stream *client, struct stream *server, stream_pump *up, stream_pump *down,
                 const void *context)
{
	struct direction upward = {client, server->descriptor, up, context};
	struct direction downward = {server, client->descriptor, down, context};
	pthread_t thread;

	if (!thread_create(&thread, run_direction, &upward))
		return;
	run_direction(&downward);
	pthread_join(thread, NULL);
}
