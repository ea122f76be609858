/* Reasons quote the command, so only their codes are kept; command and rule are redacted. */
#include "cmdcheck/session/audit/audit.h"

#include "base/file.h"
#include "base/json_text.h"
#include "cmdcheck/session/audit/redact.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LOCK_ATTEMPTS = 200, LOCK_PAUSE_NANOSECONDS = 1000000 };

static const char *const outcome_names[] = {
#define X(name, text) text,
	AUDIT_OUTCOMES(X)
#undef X
};

uint64_t audit_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

const char *audit_new_id(struct arena *arena)
{
	struct digest random = {0};

	if (getentropy(random.bytes, AUDIT_ID_LENGTH / 2) != 0)
		return NULL;
	return arena_strndup(arena, digest_hex(arena, random), AUDIT_ID_LENGTH);
}

const char *audit_path(struct arena *arena, const struct checker *checker)
{
	const char *path = checker->policy->audit.path;

	return path ? path : path_join(arena, checker->roots.state, "cmdcheck/audit.jsonl");
}

static void add_text(struct buffer *line, const char *key, const char *value)
{
	if (!value)
		return;
	buffer_add_text(line, ",\"");
	buffer_add_text(line, key);
	buffer_add_text(line, "\":");
	buffer_add_json(line, value);
}

static void add_milliseconds(struct buffer *line, const char *key, uint64_t microseconds)
{
	buffer_printf(line, ",\"%s\":%llu.%03u", key, (unsigned long long)(microseconds / 1000),
	              (unsigned)(microseconds % 1000));
}

static void begin(struct buffer *line, const char *event, const char *id)
{
	const time_t now = time(NULL);
	char stamp[sizeof "2000-01-01T00:00:00Z"] = "";
	struct tm parts;

	if (gmtime_r(&now, &parts))
		strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &parts);
	buffer_printf(line, "{\"version\":%d", AUDIT_VERSION);
	add_text(line, "event", event);
	add_text(line, "id", id);
	add_text(line, "time", stamp);
}

/* The log may lie where a command can write, so a link or FIFO in its place is refused. */
static int open_log(struct arena *arena, const char *path)
{
	const int flags = O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	const int descriptor = open(path, flags, 0600);

	if (descriptor >= 0 || errno != ENOENT)
		return descriptor;
	errno = file_make_folders(path_parent(arena, path), 0700);
	return errno ? -1 : open(path, flags, 0600);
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

static int append_line(struct arena *arena, int descriptor, const char *path, struct buffer *line)
{
	const bool alone = lock_log(descriptor);
	struct stat status, named;
	char last = '\n';

	if (fstat(descriptor, &status) != 0)
		return errno;
	if (S_ISCHR(status.st_mode))
		return file_write_all(descriptor, line->bytes, line->length);
	if (!S_ISREG(status.st_mode))
		return EINVAL;
	/* A writer that was killed may have left half a line. */
	if (status.st_size && pread(descriptor, &last, 1, status.st_size - 1) != 1)
		return errno;
	int error = last == '\n' ? 0 : file_write_all(descriptor, "\n", 1);
	if (!error)
		error = file_write_all(descriptor, line->bytes, line->length);
	if (error && alone && ftruncate(descriptor, status.st_size) != 0)
		return errno;
	if (status.st_size > AUDIT_ROTATION_SIZE && stat(path, &named) == 0 &&
	    named.st_ino == status.st_ino)
		rename(path, arena_printf(arena, "%s" AUDIT_OLDER_ENDING, path));
	return error;
}

static int append(const struct checker *checker, struct buffer *line)
{
	const char *path = audit_path(line->arena, checker);

	buffer_add_text(line, "}\n");
	const int descriptor = open_log(line->arena, path);
	if (descriptor < 0)
		return errno;
	const int error = append_line(line->arena, descriptor, path, line);
	close(descriptor);
	return error;
}

/* A saved answer's rule is a command, bare or in Bash(), and is kept as far as commands are. */
static const char *rule_to_keep(struct arena *arena, const struct decision_reason *reason,
                                bool keeps_commands)
{
	static const char opening[] = "Bash(";
	const char *rule = reason->rule;
	const bool is_pattern = text_starts_with(rule, opening) && text_ends_with(rule, ")");

	if (!is_pattern && !text_equal(reason->code, "saved-answer"))
		return rule;
	if (!keeps_commands)
		return NULL;
	if (!is_pattern)
		return redact_command(arena, rule);
	const char *pattern =
		arena_strndup(arena, rule + strlen(opening), strlen(rule) - sizeof opening);
	return arena_printf(arena, "%s%s)", opening, redact_command(arena, pattern));
}

static void add_reasons(struct buffer *line, const struct answer *answer, bool keeps_commands)
{
	const struct decision_reason *ruled = NULL;
	const char *previous = "";

	add_text(line, "row", decision_row_name(answer->row));
	buffer_add_text(line, ",\"reasons\":[");
	VECTOR_EACH(reason, answer->reasons) {
		if (!ruled && reason->rule)
			ruled = reason;
		if (text_equal(previous, reason->code))
			continue;
		buffer_add_text(line, *previous ? "," : "");
		buffer_add_json(line, previous = reason->code);
	}
	buffer_add_char(line, ']');
	if (!ruled)
		return;
	add_text(line, "rule", rule_to_keep(line->arena, ruled, keeps_commands));
	add_text(line, "source", origin_text(line->arena, ruled->origin));
}

int audit_decision(struct arena *arena, const struct checker *checker, const char *id,
                   const char *caller, const struct answer *answer, uint64_t microseconds)
{
	const bool keeps_commands = checker->policy->audit.keep_commands;
	struct buffer line = {.arena = arena};

	begin(&line, "decision", id);
	add_text(&line, "caller", caller);
	add_text(&line, "workspace", checker->roots.workspace);
	add_text(&line, "cwd", answer->cwd);
	if (keeps_commands) {
		const char *command = arena_strndup(arena, answer->command, answer->length);
		const char *kept = redact_command(arena, command);
		add_text(&line, "command", kept);
		buffer_add_text(&line, kept == command ? "" : ",\"redacted\":true");
	}
	add_text(&line, "verdict", verdict_name(answer->proof->verdict));
	add_text(&line, "decision", policy_decision_names[answer->decision]);
	add_text(&line, "mode", policy_mode_names[answer->mode]);
	add_reasons(&line, answer, keeps_commands);
	add_milliseconds(&line, "checkMs", microseconds);
	return append(checker, &line);
}

int audit_outcome(struct arena *arena, const struct checker *checker, const char *id,
                  const struct audit_result *result)
{
	struct buffer line = {.arena = arena};

	begin(&line, "outcome", id);
	add_text(&line, "outcome", outcome_names[result->outcome]);
	add_text(&line, "answer", result->answer);
	if (result->outcome == OUTCOME_RAN || result->outcome == OUTCOME_TIMED_OUT) {
		buffer_printf(&line, ",\"exit\":%d,\"sandboxed\":%s", result->status,
		              result->sandboxed ? "true" : "false");
		add_milliseconds(&line, "durationMs", result->microseconds);
	}
	if (result->refused.count) {
		buffer_add_text(&line, ",\"refused\":");
		grant_add_json(&line, &result->refused);
	}
	return append(checker, &line);
}
