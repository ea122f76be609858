#include "runtime/supervise/record.h"

#include "base/file.h"
#include "base/json_text.h"
#include "policy/rules/chat_places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

static const char *commands_folder(const struct launch *launch)
{
	return path_join(launch->arena, launch->options.chat, CHAT_COMMANDS_FOLDER);
}

static const char *entry_text(struct arena *arena, const struct record *record)
{
	const struct launch *launch = record->launch;
	const string_list *words = &launch->options.command;
	const port_numbers ports = network_open_ports(arena, launch->network);
	struct buffer out = {.arena = arena};

	buffer_printf(&out, "{\"started\": %jd, \"ports\": [", (intmax_t)record->started);
	VECTOR_EACH(port, ports)
		buffer_printf(&out, "%s%u", port == ports.items ? "" : ", ", *port);
	buffer_add_text(&out, "], \"folder\": ");
	buffer_add_json(&out, launch->folder);
	buffer_add_text(&out, ", \"command\": ");
	buffer_add_json(&out, launch->options.label ? launch->options.label
	                                            : words->items[words->count - 1]);
	buffer_add_text(&out, "}\n");
	return buffer_text(&out);
}

/* The file is rewritten in place, since its lock is what shows that the command runs. */
int record_write(struct record *record)
{
	const struct launch *launch = record->launch;
	struct arena scratch = {0};

	record->port_changes = network_port_changes(launch->network);
	if (record->file < 0) {
		record->path =
			arena_printf(launch->arena, "%s/%d", commands_folder(launch), getpid());
		record->file = open(record->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
		if (record->file < 0 || !chat_lock(record->file, CHAT_LOCK_RUNNING, false))
			return errno;
	}
	const char *text = entry_text(&scratch, record);
	lseek(record->file, 0, SEEK_SET);
	int error = file_write_all(record->file, text, strlen(text));
	if (!error && ftruncate(record->file, (off_t)strlen(text)) != 0)
		error = errno;
	arena_free(&scratch);
	return error;
}

/* It leaves its own file alone, because closing that would unlock it. */
static uint64_t count_other_servers(const struct record *record)
{
	DIR *listing = opendir(commands_folder(record->launch));
	uint64_t count = 0;

	if (!listing)
		return 0;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		if (path_name_is_dots(entry->d_name) ||
		    text_equal(entry->d_name, path_last_name(record->path)))
			continue;
		const int file = openat(dirfd(listing), entry->d_name, O_RDONLY | O_CLOEXEC);
		count += chat_lock_owner(file, CHAT_LOCK_SERVER) != 0;
		close(file);
	}
	closedir(listing);
	return count;
}

const char *record_add_server(struct record *record)
{
	const struct launch *launch = record->launch;
	const uint64_t limit = launch->bundle.rules.limits.servers;
	const int error = record_write(record);

	if (error)
		return arena_printf(launch->arena, "%s: %s", record->path, strerror(error));
	const int turn = open(path_join(launch->arena, launch->options.chat, CHAT_HOLDER_FILE),
	                      O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	const bool has_room = !limit || (chat_lock(turn, CHAT_LOCK_TURN, true) &&
	                                 count_other_servers(record) < limit);
	if (has_room)
		chat_lock(record->file, CHAT_LOCK_SERVER, false);
	close(turn);
	return has_room ? NULL
	                : arena_printf(launch->arena,
	                               "at most %" PRIu64 " of a chat's commands may keep running "
	                               "(sandbox.limits.servers), so end one first",
	                               limit);
}

void record_remove(struct record *record)
{
	if (record->file < 0)
		return;
	unlink(record->path);
	close(record->file);
	record->file = -1;
}
