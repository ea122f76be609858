#include "cmdcheck/cli/log_since.h"

#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/audit/audit.h"

#include <stdlib.h>

#define DIGITS "0123456789"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY, MOST_DIGITS = 9 };

static bool read_age(const char *text, time_t now, time_t *moment)
{
	static const struct {
		const char *name;
		time_t seconds;
	} units[] = {{"s", 1},    {"m", MINUTE}, {"min", MINUTE},
	             {"h", HOUR}, {"d", DAY},    {"w", WEEK}};
	const size_t digits = strspn(text, DIGITS);

	for (size_t i = 0; digits && digits <= MOST_DIGITS && i < COUNT_OF(units); i++)
		if (text_equal(text + digits, units[i].name)) {
			*moment = now - strtol(text, NULL, 10) * units[i].seconds;
			return true;
		}
	return false;
}

static bool read_day(const char *text, time_t now, time_t *moment)
{
	const bool yesterday = text_equal(text, "yesterday");

	*moment = now - now % DAY - (yesterday ? DAY : 0);
	return yesterday || text_equal(text, "today");
}

/* What follows a time of day: nothing, Z, or an offset from UTC such as +02:00 or -0500. */
static bool read_offset(const char *text, time_t *offset)
{
	static const char *const forms[] = {"%H:%M", "%H%M", "%H"};

	*offset = 0;
	if (*text == '.')
		text += 1 + strspn(text + 1, DIGITS);
	if (!*text || text_equal(text, "Z"))
		return true;
	for (size_t i = 0; (*text == '+' || *text == '-') && i < COUNT_OF(forms); i++) {
		struct tm parts = {0};
		const char *rest = strptime(text + 1, forms[i], &parts);
		*offset = (time_t)(*text == '+' ? 1 : -1) *
		          (parts.tm_hour * HOUR + parts.tm_min * MINUTE);
		if (rest && !*rest)
			return true;
	}
	return false;
}

static bool read_date(const char *text, time_t *moment)
{
	static const char *const forms[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
	                                    "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"};

	for (size_t i = 0; strspn(text, DIGITS) == strlen("2000") && i < COUNT_OF(forms); i++) {
		struct tm parts = {0};
		const char *rest = strptime(text, forms[i], &parts);
		const int day = parts.tm_mday;
		time_t offset;
		if (!rest || !read_offset(rest, &offset))
			continue;
		*moment = timegm(&parts) - offset;
		/* timegm() turns 30 February into a day of March. */
		return parts.tm_mday == day;
	}
	return false;
}

const char *log_since(struct arena *arena, const char *text)
{
	const time_t now = time(NULL);
	time_t moment;

	if (!read_age(text, now, &moment) && !read_day(text, now, &moment) &&
	    !read_date(text, &moment))
		cli_fail(
			EXIT_USAGE,
			"--since takes an age such as 30m, 2h or 7d, or a time such as 2030-01-31 or 2030-01-31T14:00; not '%s'",
			text);
	return audit_time_text(arena, moment > 0 ? moment : 0);
}
