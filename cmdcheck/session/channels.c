#include "cmdcheck/session/channels.h"

#include "analyzer/decision/saved/store.h"
#include "policy/layers/json_hold.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CHUNK = 4096, TEXT_LIMIT = 4 << 20 };

struct channel {
	int ours, theirs; /* -1 where there is none */
	struct buffer text;
	struct process_watch watch;
};

struct channels {
	const struct checker *checker;
	website_question *ask;
	const void *data;
	struct channel report, questions;
};

/* Whether there may be more. */
static bool take(struct channel *channel)
{
	char chunk[CHUNK];
	const ssize_t got = read(channel->ours, chunk, sizeof chunk);

	if (got > 0 && channel->text.length < TEXT_LIMIT)
		buffer_add(&channel->text, chunk, (size_t)got);
	if (got == 0 || (got < 0 && errno != EAGAIN))
		channel->watch.descriptor = -1;
	return got > 0;
}

static void read_report(struct process_watch *watch)
{
	take(&((struct channels *)watch->data)->report);
}

static void answer_question(struct channels *channels, const char *line, size_t length)
{
	struct arena *arena = channels->questions.text.arena;
	struct endpoint endpoint = {0};
	json_int_t id = 0;
	const char *host;
	int port;
	bool allow = false;

	if (json_unpack(json_hold(arena, json_loadb(line, length, 0, NULL)), "{s:I s:s s:i}", "id",
	                &id, "host", &host, "port", &port) == 0 &&
	    domain_normalize(host, strlen(host), endpoint.host)) {
		endpoint.port = (uint16_t)port;
		allow = saved_allows_website(channels->checker->saved, &endpoint) ||
		        (channels->ask &&
		         channels->ask(channels->data, endpoint_text(arena, &endpoint),
		                       channels->questions.ours));
	}
	const char *reply = arena_printf(arena, "{\"id\":%lld,\"allow\":%s}\n", (long long)id,
	                                 allow ? "true" : "false");
	send(channels->questions.ours, reply, strlen(reply), MSG_NOSIGNAL);
}

static void read_questions(struct process_watch *watch)
{
	struct channels *channels = watch->data;
	struct buffer *text = &channels->questions.text;

	/* Now only polrun holds that end, so its exit ends a question that is still open. */
	close(channels->questions.theirs);
	channels->questions.theirs = -1;
	if (!take(&channels->questions))
		return;
	for (const char *newline; (newline = memchr(text->bytes, '\n', text->length));) {
		const size_t length = (size_t)(newline - text->bytes) + 1;
		answer_question(channels, text->bytes, length);
		memmove(text->bytes, text->bytes + length, text->length -= length);
	}
}

static bool open_channel(struct channel *channel, struct process_watch watch,
                         process_watches *watches)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return false;
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	watch.descriptor = channel->ours = ends[0];
	channel->theirs = ends[1];
	channel->watch = watch;
	VECTOR_PUSH(channel->text.arena, *watches, &channel->watch);
	return true;
}

struct channels *channels_open(struct arena *arena, const struct checker *checker,
                               const struct answer *answer, website_question *ask, const void *data,
                               string_list *flags, process_watches *watches)
{
	const struct channel closed = {-1, -1, .text.arena = arena};
	struct channels *channels = ARENA_NEW(arena, struct channels);

	*channels = (struct channels){checker, ask, data, closed, closed};
	if (!open_channel(&channels->report,
	                  (struct process_watch){.ready = read_report, .data = channels}, watches))
		return NULL;
	VECTOR_PUSH(arena, *flags,
	            arena_printf(arena, "--report=/dev/fd/%d", channels->report.theirs));
	if (answer->profile.network != NETWORK_ALLOWLIST ||
	    !(ask || saved_find(checker->saved, SAVED_EVERYTHING)))
		return channels;
	if (!open_channel(&channels->questions,
	                  (struct process_watch){.ready = read_questions, .data = channels},
	                  watches))
		return NULL;
	VECTOR_PUSH(arena, *flags, arena_printf(arena, "--ask-fd=%d", channels->questions.theirs));
	return channels;
}

static void close_channel(const struct channel *channel)
{
	if (channel->ours >= 0)
		close(channel->ours);
	if (channel->theirs >= 0)
		close(channel->theirs);
}

struct buffer channels_close(struct channels *channels)
{
	while (take(&channels->report))
		;
	close_channel(&channels->report);
	close_channel(&channels->questions);
	return channels->report.text;
}
