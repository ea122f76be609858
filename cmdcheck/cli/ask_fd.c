#include "cmdcheck/cli/ask_fd.h"

#include "base/json_text.h"
#include "cmdcheck/cli/cli.h"
#include "policy/layers/json_hold.h"
#include "policy/rules/domain.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROTOCOL_VERSION = 1, REPLY_LIMIT = 64 << 10 };
enum { TICK_MILLISECONDS = 200, NOTICE_SECONDS = 5, MICROSECONDS = 1000000 };
/* Above the numbers that a session's shell reports on. */
enum { LOWEST_DESCRIPTOR = 64 };

struct ask_fd {
	struct arena *arena;
	int out, in;
	unsigned seconds;
	json_int_t last_id;
	struct buffer unread;
	bool refuses; /* it has closed, or sent a wrong line: every further question gets a no */
	bool cut;     /* a line was left half written, so no other can follow */
};

/* What ends a wait. */
struct patience {
	uint64_t deadline; /* 0: none */
	int lifeline;
};

static bool is_standard_stream(const struct stat *status)
{
	struct stat stream;

	for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
		if (fstat(number, &stream) == 0 && stream.st_dev == status->st_dev &&
		    stream.st_ino == status->st_ino && stream.st_mode == status->st_mode)
			return true;
	return false;
}

static int take_descriptor(int number, int wrong_access)
{
	struct stat status;

	if (fstat(number, &status) != 0)
		cli_fail(EXIT_USAGE, "--ask-fd: descriptor %d is not open", number);
	if (is_standard_stream(&status))
		cli_fail(
			EXIT_USAGE,
			"--ask-fd: descriptor %d is also a standard stream, which the command gets",
			number);
	if ((fcntl(number, F_GETFL) & O_ACCMODE) == wrong_access)
		cli_fail(
			EXIT_USAGE,
			"--ask-fd: descriptor %d can't be %s: give a socket, or two pipes as OUT,IN",
			number, wrong_access == O_RDONLY ? "written" : "read");
	const int copy = fcntl(number, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
	if (copy < 0)
		cli_fail(EXIT_NOT_STARTED, "--ask-fd: %s", strerror(errno));
	return copy;
}

static int number_at(const char **text)
{
	char *end;
	const long number = **text >= '0' && **text <= '9' ? strtol(*text, &end, 10) : -1;

	if (number < 0 || number > INT_MAX)
		return -1;
	*text = end;
	return (int)number;
}

struct ask_fd *ask_fd_open(struct arena *arena, const char *descriptors, unsigned seconds)
{
	struct ask_fd *host = ARENA_NEW(arena, struct ask_fd);
	const char *rest = descriptors;
	const int out = number_at(&rest);
	int in = out;

	if (*rest == ',') {
		rest++;
		in = number_at(&rest);
	}
	if (out < 0 || in < 0 || *rest)
		cli_fail(EXIT_USAGE, "--ask-fd takes a descriptor's number, or OUT,IN, not '%s'",
		         descriptors);
	*host = (struct ask_fd){arena, take_descriptor(out, O_RDONLY),
	                        take_descriptor(in, O_WRONLY), seconds, .unread.arena = arena};
	close(out);
	if (in != out)
		close(in);
	return host;
}

static struct patience patience_of(unsigned seconds, int lifeline)
{
	return (struct patience){seconds ? audit_clock() + (uint64_t)seconds * MICROSECONDS : 0,
	                         lifeline};
}

/* While a command runs these signals are blocked, and wait to be passed on to it. */
static bool is_told_to_end(void)
{
	sigset_t waiting;

	return sigpending(&waiting) == 0 &&
	       (sigismember(&waiting, SIGTERM) || sigismember(&waiting, SIGINT) ||
	        sigismember(&waiting, SIGHUP) || sigismember(&waiting, SIGQUIT));
}

static bool await(int descriptor, short event, struct patience patience)
{
	struct pollfd watched[] = {{descriptor, event, 0}, {patience.lifeline, 0, 0}};

	for (;;) {
		const int ready = poll(watched, COUNT_OF(watched), TICK_MILLISECONDS);
		if ((ready < 0 && errno != EINTR) || (ready > 0 && watched[1].revents) ||
		    (patience.deadline && audit_clock() > patience.deadline))
			return false;
		if (ready > 0)
			return true;
		if (is_told_to_end())
			return false;
	}
}

/* In pieces that can't block, and with a reader that has gone as an error, not a signal. */
static bool send_line(struct ask_fd *host, const char *line, struct patience patience)
{
	const size_t length = strlen(line);
	struct sigaction before;
	size_t sent = 0;

	sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
	while (!host->cut && sent < length && await(host->out, POLLOUT, patience)) {
		const ssize_t written = write(host->out, line + sent,
		                              length - sent < PIPE_BUF ? length - sent : PIPE_BUF);
		if (written < 0 && errno != EAGAIN && errno != EINTR)
			break;
		sent += written > 0 ? (size_t)written : 0;
	}
	sigaction(SIGPIPE, &before, NULL);
	host->cut |= sent > 0 && sent < length;
	return sent == length;
}

static void refuse_all(struct ask_fd *host, const char *why)
{
	fprintf(stderr, "cmdcheck: --ask-fd: %s, which counts as no\n",
	        text_visible(host->arena, why));
	host->refuses = true;
}

/* The next line that isn't blank, without its end. False if none comes. */
static bool receive_line(struct ask_fd *host, struct patience patience, struct buffer *line)
{
	struct buffer *unread = &host->unread;

	while (!host->refuses) {
		const char *start = buffer_text(unread);
		const char *newline = memchr(start, '\n', unread->length);
		char chunk[PIPE_BUF];

		if (newline) {
			const size_t length = (size_t)(newline - start);
			line->length = 0;
			buffer_add(line, start, length);
			memmove(unread->bytes, newline + 1, unread->length -= length + 1);
			if (strspn(buffer_text(line), " \t\r") < length)
				return true;
		} else if (unread->length > REPLY_LIMIT) {
			refuse_all(host, "the answer is longer than 64 KiB");
		} else if (await(host->in, POLLIN, patience)) {
			const ssize_t got = read(host->in, chunk, sizeof chunk);
			if (got > 0)
				buffer_add(unread, chunk, (size_t)got);
			else if (got == 0 || (errno != EAGAIN && errno != EINTR))
				refuse_all(host,
				           "the descriptor was closed before a whole line came");
		} else {
			return false;
		}
	}
	return false;
}

struct reply {
	json_int_t id;
	const char *name; /* NULL for the plain yes */
};

/* Returns NULL, or what is wrong. */
static const char *parse_reply(struct arena *arena, struct buffer *line, struct reply *reply)
{
	static const char mark[] = "\xef\xbb\xbf";
	const size_t skipped = text_starts_with(buffer_text(line), mark) ? strlen(mark) : 0;
	json_error_t error;
	json_t *root = json_hold(arena, json_loadb(line->bytes + skipped, line->length - skipped,
	                                           JSON_REJECT_DUPLICATES, &error));
	int allow = -1;

	*reply = (struct reply){0};
	if (!root || json_unpack_ex(root, &error, 0, "{s:I s?b s?s}", "id", &reply->id, "allow",
	                            &allow, "answer", &reply->name) != 0)
		return arena_printf(arena, "the answer is malformed (%s)", error.text);
	if (allow < 0 && !reply->name)
		return "the answer has neither \"allow\" nor \"answer\"";
	if (reply->name && allow == text_equal(reply->name, "no"))
		return "the answer's \"allow\" and \"answer\" disagree";
	if (!allow)
		reply->name = "no";
	return NULL;
}

/* False if the open question got no proper answer. Those to earlier ones came too late. */
static bool receive_reply(struct ask_fd *host, struct patience patience, struct reply *reply)
{
	struct buffer line = {.arena = host->arena};

	while (receive_line(host, patience, &line)) {
		const char *problem = parse_reply(host->arena, &line, reply);
		if (!problem && (reply->id < 1 || reply->id > host->last_id))
			problem = "the answer's \"id\" is that of no question";
		if (problem)
			refuse_all(host, problem);
		else if (reply->id == host->last_id)
			return true;
	}
	return false;
}

static void add_field(struct buffer *out, const char *name, const char *text)
{
	buffer_printf(out, ", \"%s\": ", name);
	buffer_add_json(out, text);
}

static struct buffer open_line(const struct ask_fd *host, const char *kind)
{
	struct buffer out = {.arena = host->arena};

	buffer_printf(&out, "{\"version\": %d, \"id\": %lld", PROTOCOL_VERSION,
	              (long long)host->last_id);
	add_field(&out, "kind", kind);
	return out;
}

static const char *question_line(const struct ask_fd *host, struct card *card,
                                 const char *explanation)
{
	struct buffer out = open_line(host, card->kind);
	struct endpoint endpoint;

	if (card->website &&
	    endpoint_from_authority(card->website, strlen(card->website), 0, &endpoint)) {
		add_field(&out, "host", endpoint.host);
		buffer_printf(&out, ", \"port\": %u", endpoint.port);
	}
	add_field(&out, "title", card->title);
	add_field(&out, "command", card->answer->command);
	add_field(&out, "cwd", card->answer->cwd);
	add_field(&out, "explanation", explanation);
	add_field(&out, "reason", card->reason);
	add_field(&out, "text", buffer_text(&card->text));
	buffer_add_text(&out, ", \"choices\": [");
	VECTOR_EACH(choice, card->choices) {
		buffer_printf(&out, "{\"answer\": \"%s\"", choice->name);
		add_field(&out, "label", choice->label);
		buffer_add_text(&out, "}, ");
	}
	buffer_add_text(&out, "{\"answer\": \"no\", \"label\": \"no\"}], \"check\": ");
	answer_add_json(&out, card->answer, NULL);
	buffer_add_text(&out, "}\n");
	return buffer_text(&out);
}

const struct choice *ask_fd_put(struct ask_fd *host, struct card *card, const char *explanation)
{
	const struct patience patience = patience_of(host->seconds, card->lifeline);
	struct reply reply;

	if (host->refuses)
		return NULL;
	host->last_id++;
	if (!send_line(host, question_line(host, card, explanation), patience)) {
		refuse_all(host, "the question wasn't read");
		return NULL;
	}
	if (!receive_reply(host, patience, &reply)) {
		struct buffer notice = open_line(host, "withdrawn");
		buffer_add_text(&notice, "}\n");
		if (!host->refuses)
			send_line(host, buffer_text(&notice), patience_of(NOTICE_SECONDS, -1));
		return NULL;
	}
	if (!reply.name)
		return card->choices.items;
	const struct choice *choice = choice_find(&card->choices, reply.name);
	if (!choice && !text_equal(reply.name, "no"))
		fprintf(stderr, "cmdcheck: --ask-fd: \"%s\" wasn't offered, which counts as no\n",
		        text_visible(host->arena, reply.name));
	return choice;
}

void ask_fd_finish(struct ask_fd *host, const char *line)
{
	send_line(host, line, patience_of(NOTICE_SECONDS, -1));
}
