/* Buffered reading from a blocking descriptor, and copying between two. Nothing here grows. */
#pragma once

#include "base/text.h"

enum { STREAM_SIZE = 32 * 1024 }; /* and so the longest line */
#define STREAM_TO_END UINT64_MAX

struct stream {
	int descriptor;
	size_t start, end;
	char bytes[STREAM_SIZE];
};

void stream_open(struct stream *stream, int descriptor);
/* The next byte without taking it; -1 at the end. */
int stream_peek(struct stream *stream);
bool stream_read(struct stream *stream, void *bytes, size_t length);
/* A line without its LF or CRLF, until the next call. NULL if too long or if it holds NUL or CR. */
const char *stream_line(struct stream *stream);
/* Copies exactly `length` bytes, or everything for STREAM_TO_END. */
bool stream_copy(struct stream *from, int to, uint64_t length);
/* Limits each wait for a socket's bytes; 0 lifts the limit. */
void stream_set_patience(const struct stream *stream, int seconds);

/* Runs work(data) on a detached thread. */
bool stream_start_thread(void *(*work)(void *), void *data);

/* One direction of a connection; false if it broke off. */
typedef bool stream_pump(struct stream *from, int to, const void *context);
stream_pump stream_pump_all;
/* Runs both directions to their ends, passing a half-close on. If one breaks off, both end. */
void stream_join(struct stream *client, struct stream *server, stream_pump *up, stream_pump *down,
                 const void *context);
