/* A copy of each record for the system's log, where its user can't change it. */
#include "cmdcheck/session/audit/audit.h"
#include "cmdcheck/session/audit/record.h"
#include "policy/layers/json_hold.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

/* Commands are private, and most systems let only administrators read this facility. */
enum { PRIORITY = LOG_AUTHPRIV | LOG_INFO };
/* rsyslog cuts a message at 8 KiB, which would leave broken JSON. */
enum { RECORD_LIMIT = 7900, PATIENCE_MICROSECONDS = 250000 };

static size_t size_of(const json_t *value)
{
	return json_dumpb(value, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY);
}

static void halve(json_t *value);

static void halve_largest_member(json_t *object)
{
	json_t *largest = NULL, *member;
	const char *key;

	json_object_foreach(object, key, member) if (!largest || size_of(member) > size_of(largest))
		largest = member;
	halve(largest);
}

static void halve(json_t *value)
{
	const char *text = json_string_value(value);
	size_t kept = (text ? json_string_length(value) : json_array_size(value)) / 2;

	if (json_is_object(value))
		halve_largest_member(value);
	while (json_array_size(value) > kept)
		json_array_remove(value, json_array_size(value) - 1);
	while (text && kept && ((unsigned char)text[kept] & 0xc0) == 0x80)
		kept--;
	if (text)
		json_string_setn(value, text, kept);
}

/* The line without its newline. One that is too long loses the ends of its longest values. */
static const char *fitted(const struct buffer *line)
{
	enum { FORMAT = JSON_COMPACT | JSON_REAL_PRECISION(15), MOST_CUTS = 256 };

	if (line->length <= RECORD_LIMIT)
		return arena_strndup(line->arena, line->bytes, line->length - 1);
	json_t *record =
		json_hold(line->arena, json_loadb(line->bytes, line->length, JSON_ALLOW_NUL, NULL));
	char *text = arena_alloc(line->arena, RECORD_LIMIT + 1, 1);

	json_object_set_new(record, "shortened", json_true());
	for (int cuts = 0; cuts < MOST_CUTS && size_of(record) > RECORD_LIMIT; cuts++)
		halve(record);
	json_dumpb(record, text, RECORD_LIMIT, FORMAT);
	return text;
}

#ifdef __APPLE__
int audit_try_syslog(void)
{
	return 0;
}

int audit_syslog_send(const struct buffer *line)
{
	openlog("cmdcheck", LOG_PID, LOG_AUTHPRIV);
	syslog(PRIORITY, "%s", fitted(line));
	closelog();
	return 0;
}
#else
/* Without a message it only connects. */
static int send_as(int type, const char *message)
{
	static const struct sockaddr_un address = {AF_UNIX, "/dev/log"};
	static const struct timeval patience = {.tv_usec = PATIENCE_MICROSECONDS};
	/* On a stream, a NUL ends each message. */
	const size_t length = message ? strlen(message) + (type == SOCK_STREAM) : 0;
	const int handle = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);

	if (handle < 0)
		return errno;
	setsockopt(handle, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
	const bool sent = connect(handle, (const struct sockaddr *)&address, sizeof address) == 0 &&
	                  (!message || send(handle, message, length, MSG_NOSIGNAL) >= 0);
	const int error = sent ? 0 : errno;
	close(handle);
	return error;
}

static int deliver(const char *message)
{
	const int error = send_as(SOCK_DGRAM, message);

	return error == EPROTOTYPE ? send_as(SOCK_STREAM, message) : error;
}

int audit_try_syslog(void)
{
	return deliver(NULL);
}

/* Not syslog(), which tells of no failure and waits for ever if the daemon hangs. */
int audit_syslog_send(const struct buffer *line)
{
	const time_t now = time(NULL);
	char stamp[sizeof "Jan  1 00:00:00"] = "";
	struct tm parts;

	if (localtime_r(&now, &parts))
		strftime(stamp, sizeof stamp, "%b %e %H:%M:%S", &parts);
	const char *message = arena_printf(line->arena, "<%d>%s cmdcheck[%d]: %s", PRIORITY, stamp,
	                                   (int)getpid(), fitted(line));
	return deliver(message);
}
#endif
