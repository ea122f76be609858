#include "runtime/network/attempts.h"

#include "base/file.h"

enum { SNMP_LIMIT = 1 << 16 };

/* The table is pairs of lines: the counters' names, and their values. */
static bool has_counted(const char *table, const char *name)
{
	const char *at = strstr(table, name), *value = at ? strchr(at, '\n') : NULL;

	for (; value && at >= table && *at != '\n'; at--)
		if (*at == ' ')
			value = strchr(value + 1, ' ');
	return value && value[1] != '0';
}

/* The kernel counts connections that found no route, and queries to a resolver on loopback. */
bool network_saw_attempt(struct arena *arena)
{
	struct buffer text = {.arena = arena};

	buffer_add_char(&text, '\n');
	file_read("/proc/self/net/snmp", SNMP_LIMIT, &text);
	return has_counted(buffer_text(&text), " OutNoRoutes") ||
	       has_counted(buffer_text(&text), " NoPorts");
}
