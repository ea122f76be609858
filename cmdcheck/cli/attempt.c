/* One start of a command: polrun's questions while it runs, and afterwards what stopped it. */
#include "analyzer/decision/saved/store.h"
#include "base/file.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/run.h"
#include "policy/layers/json_hold.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

enum { CHUNK = 4096, OVERLAP = 64, REPORT_LIMIT = 4 << 20, EXIT_NOT_STARTED = 125 };

/* The kernel refuses silently, so the command's own complaints are the only sign. */
static const struct {
	const char *text;
	enum obstacle obstacle;
} complaints[] = {
	{"Network is unreachable", OBSTACLE_NETWORK},
	{"network is unreachable", OBSTACLE_NETWORK},
	{"Could not resolve host", OBSTACLE_NETWORK},
	{"Temporary failure in name resolution", OBSTACLE_NETWORK},
	{"Name or service not known", OBSTACLE_NETWORK},
	{"ENETUNREACH", OBSTACLE_NETWORK},
	{"EAI_AGAIN", OBSTACLE_NETWORK},
	{"connect to the Docker daemon", OBSTACLE_FILES},
	{"Read-only file system", OBSTACLE_FILES},
	{"read-only file system", OBSTACLE_FILES},
	{"Permission denied", OBSTACLE_FILES},
	{"permission denied", OBSTACLE_FILES},
	{"Operation not permitted", OBSTACLE_FILES},
	{"operation not permitted", OBSTACLE_FILES},
};

/* Ours first, then the end that polrun inherits; -1 where there is none. */
struct channel {
	int ours, theirs;
};

struct watcher {
	const struct run *run;
	struct attempt *attempt;
	struct channel report, questions, errors;
	struct buffer report_text, question_text;
	char seen[OVERLAP + CHUNK + 1];
	bool declined;
};

static void note(struct attempt *attempt, enum obstacle obstacle, const char *evidence)
{
	if (attempt->obstacle == OBSTACLE_NONE) {
		attempt->obstacle = obstacle;
		attempt->evidence = evidence;
	}
}

static bool take(int descriptor, struct buffer *text)
{
	char chunk[CHUNK];
	const ssize_t got = read(descriptor, chunk, sizeof chunk);

	if (got > 0 && text->length < REPORT_LIMIT)
		buffer_add(text, chunk, (size_t)got);
	return got > 0;
}

static bool read_report(void *data)
{
	struct watcher *watcher = data;

	return take(watcher->report.ours, &watcher->report_text);
}

static bool pass_errors(void *data)
{
	struct watcher *watcher = data;
	char *const fresh = watcher->seen + OVERLAP;
	const ssize_t got = read(watcher->errors.ours, fresh, CHUNK);

	if (got <= 0)
		return false;
	file_write_all(STDERR_FILENO, fresh, (size_t)got);
	for (size_t i = 0; i < COUNT_OF(complaints); i++)
		if (memmem(watcher->seen, OVERLAP + (size_t)got, complaints[i].text,
		           strlen(complaints[i].text)))
			note(watcher->attempt, complaints[i].obstacle,
			     arena_printf(watcher->run->arena, "it said \"%s\"",
			                  complaints[i].text));
	memmove(watcher->seen, watcher->seen + got, OVERLAP);
	return true;
}

static json_t *parse(struct arena *arena, const char *text, size_t length)
{
	return json_hold(arena, json_loadb(text, length, 0, NULL));
}

static void answer_question(struct watcher *watcher, const char *line, size_t length)
{
	const struct run *run = watcher->run;
	struct endpoint endpoint = {0};
	json_int_t id = 0;
	const char *host;
	int port;
	bool allow = false;

	if (json_unpack(parse(run->arena, line, length), "{s:I s:s s:i}", "id", &id, "host", &host,
	                "port", &port) == 0 &&
	    domain_normalize(host, strlen(host), endpoint.host)) {
		endpoint.port = (uint16_t)port;
		allow = saved_allows_website(run->checker->saved, &endpoint) ||
		        (run->terminal >= 0 &&
		         card_for_website(run, endpoint_text(run->arena, &endpoint),
		                          watcher->questions.ours));
	}
	watcher->declined |= !allow;
	const char *reply = arena_printf(run->arena, "{\"id\":%lld,\"allow\":%s}\n", (long long)id,
	                                 allow ? "true" : "false");
	send(watcher->questions.ours, reply, strlen(reply), MSG_NOSIGNAL);
}

static bool read_questions(void *data)
{
	struct watcher *watcher = data;
	struct buffer *text = &watcher->question_text;

	close(watcher->questions.theirs);
	watcher->questions.theirs = -1;
	if (!take(watcher->questions.ours, text))
		return false;
	for (const char *newline; (newline = memchr(text->bytes, '\n', text->length));) {
		const size_t length = (size_t)(newline - text->bytes) + 1;
		answer_question(watcher, text->bytes, length);
		memmove(text->bytes, text->bytes + length, text->length -= length);
	}
	return true;
}

static struct channel channel_of(int ours, int theirs)
{
	if (ours < 0 || theirs < 0)
		cli_fail(EXIT_NOT_STARTED, "can't start the command: %s", strerror(errno));
	fcntl(ours, F_SETFD, FD_CLOEXEC);
	fcntl(ours, F_SETFL, O_NONBLOCK);
	return (struct channel){ours, theirs};
}

static struct channel open_pair(bool both_ways)
{
	int ends[2] = {-1, -1};

	if ((both_ways ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) != 0)
		ends[0] = -1;
	return channel_of(ends[0], ends[1]);
}

/* Where standard error is a terminal the command must still find one, or its output would change.
 */
static struct channel open_errors(void)
{
	const int master = isatty(STDERR_FILENO) ? posix_openpt(O_RDWR | O_NOCTTY) : -1;
	const char *name = master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0
	                           ? ptsname(master)
	                           : NULL;
	const int slave = name ? open(name, O_RDWR | O_NOCTTY) : -1;
	struct termios settings;
	struct winsize size;

	if (slave < 0) {
		close(master);
		return open_pair(false);
	}
	if (tcgetattr(slave, &settings) == 0) {
		settings.c_oflag &= ~(tcflag_t)OPOST;
		tcsetattr(slave, TCSANOW, &settings);
	}
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0)
		ioctl(slave, TIOCSWINSZ, &size);
	return channel_of(master, slave);
}

static void close_channel(struct channel *channel)
{
	if (channel->ours >= 0)
		close(channel->ours);
	if (channel->theirs >= 0)
		close(channel->theirs);
	*channel = (struct channel){-1, -1};
}

static void close_channels(struct watcher *watcher)
{
	close_channel(&watcher->report);
	close_channel(&watcher->questions);
	close_channel(&watcher->errors);
}

static void open_channels(struct watcher *watcher, const struct answer *answer,
                          struct launch_options *options)
{
	struct arena *arena = watcher->run->arena;

	watcher->report = open_pair(false);
	VECTOR_PUSH(arena, options->polrun_flags,
	            arena_printf(arena, "--report=/dev/fd/%d", watcher->report.theirs));
	if (answer->profile.network == NETWORK_ALLOWLIST) {
		watcher->questions = open_pair(true);
		VECTOR_PUSH(arena, options->polrun_flags,
		            arena_printf(arena, "--ask-fd=%d", watcher->questions.theirs));
	}
	if (watcher->run->terminal >= 0 && answer->proof->verdict == VERDICT_UNPROVEN)
		watcher->errors = open_errors();
}

static void weigh_report(struct watcher *watcher)
{
	struct arena *arena = watcher->run->arena;
	struct attempt *attempt = watcher->attempt;

	if (attempt->status == 0)
		return;
	const json_t *report =
		parse(arena, buffer_text(&watcher->report_text), watcher->report_text.length);
	const char *outcome = json_string_value(json_object_get(report, "outcome"));
	const json_t *refusal = json_array_get(json_object_get(report, "refusals"), 0);
	const char *kind = json_string_value(json_object_get(refusal, "kind"));
	const char *host = json_string_value(json_object_get(refusal, "host"));

	attempt->started = !outcome || !text_equal(outcome, "failed");
	if (kind && text_equal(kind, "network")) {
		attempt->obstacle = OBSTACLE_NONE;
		note(attempt, OBSTACLE_NETWORK,
		     arena_printf(arena, "%s was refused", host ? host : "an address"));
	}
	if (!outcome || !text_equal(outcome, "exited") ||
	    (watcher->declined && watcher->run->terminal >= 0))
		attempt->obstacle = OBSTACLE_NONE;
}

struct attempt attempt_run(const struct run *run, const struct answer *answer,
                           struct launch_options options)
{
	struct attempt attempt = {.status = EXIT_NOT_STARTED};
	struct watcher watcher = {.run = run,
	                          .attempt = &attempt,
	                          .report = {-1, -1},
	                          .questions = {-1, -1},
	                          .errors = {-1, -1},
	                          .report_text.arena = run->arena,
	                          .question_text.arena = run->arena};
	struct buffer messages = {.arena = run->arena};

	open_channels(&watcher, answer, &options);
	/* A proxy could leave orphans of its own. */
	if (launch_lacks_sockets(answer))
		attempt.adoption = adoption_begin();
	if (attempt.adoption.active)
		VECTOR_PUSH(run->arena, options.polrun_flags, "--no-wait");
	const struct launch *prepared =
		launch_prepare(run->arena, run->checker, answer, &options, &messages);
	fputs(buffer_text(&messages), stderr);
	if (!prepared || !prepared->sandboxed) {
		close_channels(&watcher);
		adoption_cancel(&attempt.adoption);
	}
	if (!prepared)
		return attempt;

	struct launch launch = *prepared;
	struct launch_watch watches[] = {{watcher.errors.ours, pass_errors, &watcher},
	                                 {watcher.questions.ours, read_questions, &watcher},
	                                 {watcher.report.ours, read_report, &watcher}};
	launch.errors = watcher.errors.theirs < 0 ? 0 : watcher.errors.theirs;
	attempt.status = launch_and_watch(&launch, watches, COUNT_OF(watches));
	attempt.started = true;
	attempt.sandboxed = launch.sandboxed;
	while (watcher.errors.ours >= 0 && pass_errors(&watcher))
		;
	while (watcher.report.ours >= 0 && read_report(&watcher))
		;
	if (launch.sandboxed)
		weigh_report(&watcher);
	if (!attempt.started)
		adoption_cancel(&attempt.adoption);
	close_channels(&watcher);
	return attempt;
}
