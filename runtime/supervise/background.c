#include "runtime/supervise/background.h"

#include "base/file.h"
#include "runtime/network/wire.h"
#include "runtime/supervise/job.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The caller's descriptors are those that survived an exec. Its pipes must see their end. */
static void let_go_of_caller(const struct launch *launch, const struct run *run)
{
	const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	DIR *listing = opendir("/dev/fd");

	setsid();
	(void)!chdir("/");
	dup2(nothing, launch->terminal);
	dup2(nothing, run->report_stream);
	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		const int descriptor = options_number(entry->d_name, '\0');
		if (fcntl(descriptor, F_GETFD) == 0)
			dup2(nothing, descriptor);
	}
	if (listing)
		closedir(listing);
}

static bool has_ended(struct launch *launch, struct sandbox *sandbox)
{
	return platform_next_event(launch, sandbox).kind != EVENT_REFUSAL;
}

static void supervise(struct launch *launch, struct run *run, struct record *record, int signals,
                      int64_t deadline)
{
	const bool sweeps = launch->plan.absent_names.count && !run->sandbox.guards_names;
	struct pollfd waited[] = {{run->sandbox.events, POLLIN, 0}, {signals, POLLIN, 0}};
	struct caught_signal caught;

	do {
		const int64_t left = deadline - monotonic_ms();
		const int timeout = sweeps           ? WATCH_INTERVAL_MS
		                    : left < INT_MAX ? (int)left
		                                     : INT_MAX;
		if (left <= 0) {
			platform_kill(&run->sandbox);
			deadline = INT64_MAX;
			continue;
		}
		waited[0].revents = 0;
		network_poll(launch->network, waited, COUNT_OF(waited), timeout);
		while (read(signals, &caught, sizeof caught) == sizeof caught)
			if (caught.number == SIGTERM)
				platform_terminate(&run->sandbox);
		if (sweeps)
			watch_sweep(&launch->plan, &run->moved);
		if (record->file >= 0 &&
		    record->port_changes != network_port_changes(launch->network))
			record_write(record);
	} while (!waited[0].revents || !has_ended(launch, &run->sandbox));
}

static void end(struct launch *launch, struct run *run, struct record *record)
{
	platform_kill(&run->sandbox);
	while (!has_ended(launch, &run->sandbox))
		;
	network_stop(launch->network);
	record_remove(record);
}

const char *background_start(struct launch *launch, struct run *run, struct record *record,
                             int signals, int64_t deadline)
{
	struct buffer problem = {.arena = launch->arena};
	int verdict[2];

	/* A lock doesn't pass to a child. */
	record_remove(record);
	const pid_t child = socket_pair(verdict) ? fork() : -1;
	if (child < 0) {
		buffer_printf(&problem, "can't start a process: %s", strerror(errno));
		end(launch, run, record);
		return buffer_text(&problem);
	}
	if (child == 0) {
		let_go_of_caller(launch, run);
		const char *refusal = record_add_server(record);
		if (refusal) {
			end(launch, run, record);
			file_write_all(verdict[1], refusal, strlen(refusal));
			_exit(0);
		}
		close(verdict[1]);
		supervise(launch, run, record, signals, deadline);
		end(launch, run, record);
		_exit(0);
	}
	close(verdict[1]);
	file_read_descriptor(verdict[0], PIPE_BUF, &problem);
	close(verdict[0]);
	return problem.length ? buffer_text(&problem) : NULL;
}
