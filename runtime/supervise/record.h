/* A command's entry in its chat's list of what keeps running, for `cmdcheck ps` and `stop`. */
#pragma once

#include "runtime/launch.h"

#include <time.h>

/* A command that ends sooner is never listed. */
enum { RECORD_AFTER_MS = 100 };

struct record {
	const struct launch *launch;
	time_t started;
	int file; /* -1 until it is written */
	const char *path;
	size_t port_changes; /* when it was last written */
};

/* Writes the entry, or brings it up to date. Returns 0 or an errno value. */
int record_write(struct record *record);
/* Lists the command as one that counts against limits.servers. Returns NULL, or why it can't. */
const char *record_add_server(struct record *record);
void record_remove(struct record *record);
