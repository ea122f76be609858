#include "cmdcheck/session/chat.h"

#include "analyzer/decision/saved/store.h"
#include "base/file.h"
#include "base/json_text.h"
#include "policy/layers/json_hold.h"
#include "policy/layers/snapshot.h"
#include "policy/rules/chat_places.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* In a chat's folder: its id, its workspace, and the policy of its last command. */
#define ABOUT_FILE "about.json"

enum {
	FILE_LIMIT = 16 << 20,
	GRACE_MS = 3000, /* between SIGTERM and SIGKILL */
	LOOK_MS = 2,
	/* A holder ends its chat after a day. This is for those that were killed, as by a reboot.
	 */
	ABANDONED_SECONDS = 7 * 24 * 60 * 60,
};

static const json_t *read_json(struct arena *arena, const char *path)
{
	struct buffer text = {.arena = arena};

	return file_read(path, FILE_LIMIT, &text) == 0
	               ? json_hold(arena, json_loadb(buffer_text(&text), text.length, 0, NULL))
	               : NULL;
}

static const char *text_in(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

/* The process that holds the file's lock: 0 for none, -1 for one that can't be named from here. */
static pid_t owner_of(const char *path)
{
	const int file = open(path, O_RDONLY | O_CLOEXEC);
	const pid_t owner = file < 0 ? 0 : chat_lock_owner(file, CHAT_LOCK_RUNNING);

	if (file >= 0)
		close(file);
	return owner;
}

static void signal_owner(const char *path, int number)
{
	const pid_t owner = owner_of(path);

	if (owner > 0)
		kill(owner, number);
}

static int add_entries(struct arena *arena, const char *folder, const char *prefix,
                       string_list *paths)
{
	DIR *listing = opendir(folder);

	if (!listing)
		return errno == ENOENT ? 0 : errno;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (!path_name_is_dots(entry->d_name) && text_starts_with(entry->d_name, prefix))
			VECTOR_PUSH(arena, *paths, path_join(arena, folder, entry->d_name));
	closedir(listing);
	return 0;
}

static int find_folders(struct arena *arena, const struct path_roots *roots, const char *id,
                        string_list *folders)
{
	return add_entries(arena, path_join(arena, roots->state, SANDBOX_STORE),
	                   id ? chat_name_prefix(arena, id) : "", folders);
}

static void add_commands(struct arena *arena, const char *folder, chat_commands *commands)
{
	const json_t *about = read_json(arena, path_join(arena, folder, ABOUT_FILE));
	string_list records = {0};

	add_entries(arena, path_join(arena, folder, CHAT_COMMANDS_FOLDER), "", &records);
	VECTOR_EACH(path, records) {
		const json_t *record = read_json(arena, *path);
		const json_t *ports = json_object_get(record, "ports");
		struct chat_command command = {
			.id = owner_of(*path),
			.chat = text_in(about, "chat"),
			.workspace = text_in(about, "workspace"),
			.folder = text_in(record, "folder"),
			.command = text_in(record, "command"),
			.started = (time_t)json_integer_value(json_object_get(record, "started")),
			.record = *path};
		for (size_t i = 0; i < json_array_size(ports); i++)
			VECTOR_PUSH(arena, command.ports,
			            (uint16_t)json_integer_value(json_array_get(ports, i)));
		if (command.id)
			VECTOR_PUSH(arena, *commands, command);
	}
}

static int compare_ages(const void *first, const void *second)
{
	const struct chat_command *left = first, *right = second;

	if (left->started != right->started)
		return left->started < right->started ? -1 : 1;
	return (left->id > right->id) - (left->id < right->id);
}

int chat_list(struct arena *arena, const struct path_roots *roots, const char *id,
              chat_commands *commands)
{
	string_list folders = {0};
	const int error = find_folders(arena, roots, id, &folders);

	VECTOR_EACH(folder, folders)
		add_commands(arena, *folder, commands);
	if (commands->count)
		qsort(commands->items, commands->count, sizeof *commands->items, compare_ages);
	return error;
}

static bool await_unlocked(const char *path, int *patience_ms)
{
	for (; owner_of(path) && *patience_ms > 0; *patience_ms -= LOOK_MS)
		poll(NULL, 0, LOOK_MS);
	return !owner_of(path);
}

static bool await_commands(const chat_commands *commands)
{
	int patience_ms = GRACE_MS;
	bool ended = true;

	VECTOR_EACH(command, *commands)
		ended &= await_unlocked(command->record, &patience_ms);
	return ended;
}

/* A command's keeper ends all its processes when the supervisor is gone. */
bool chat_stop(const chat_commands *commands)
{
	VECTOR_EACH(command, *commands)
		signal_owner(command->record, SIGTERM);
	if (await_commands(commands))
		return true;
	VECTOR_EACH(command, *commands)
		signal_owner(command->record, SIGKILL);
	return await_commands(commands);
}

static bool end_holder(struct arena *arena, const char *folder)
{
	const char *path = path_join(arena, folder, CHAT_HOLDER_FILE);
	chat_commands commands = {0};
	int patience_ms = GRACE_MS;

	add_commands(arena, folder, &commands);
	signal_owner(path, SIGKILL);
	/* Without a holder, as on a machine that has no namespaces, commands end one by one. */
	return await_unlocked(path, &patience_ms) && chat_stop(&commands);
}

const char *chat_end(struct arena *arena, const struct checker *checker)
{
	string_list folders = {0};
	const char *problem = saved_remove(arena, checker, STORE_CHAT, NULL);

	if (!checker->options.chat)
		return problem;
	const int error = find_folders(arena, &checker->roots, checker->options.chat, &folders);
	if (error)
		return arena_printf(arena, "can't read the list of chats: %s", strerror(error));
	VECTOR_EACH(folder, folders) {
		struct checker there = *checker;
		there.roots.workspace = json_string_value(json_object_get(
			read_json(arena, path_join(arena, *folder, ABOUT_FILE)), "workspace"));
		const char *unremoved = saved_remove(arena, &there, STORE_CHAT, NULL);
		problem = problem ? problem : unremoved;
		if (end_holder(arena, *folder))
			chat_remove_folders(arena, *folder);
		else
			problem = "the chat's sandbox doesn't end";
	}
	return problem;
}

static void remove_abandoned(struct arena *arena, const struct path_roots *roots, const char *own)
{
	string_list folders = {0};
	struct stat status;

	find_folders(arena, roots, NULL, &folders);
	VECTOR_EACH(folder, folders)
		if (!text_equal(*folder, own) &&
		    stat(path_join(arena, *folder, CHAT_COMMANDS_FOLDER), &status) == 0 &&
		    time(NULL) - status.st_mtime > ABANDONED_SECONDS &&
		    !owner_of(path_join(arena, *folder, CHAT_HOLDER_FILE)))
			chat_remove_folders(arena, *folder);
}

static void write_about(struct arena *arena, const struct checker *checker, const char *path,
                        const char *hash)
{
	struct buffer out = {.arena = arena};

	buffer_add_text(&out, "{\"chat\": ");
	buffer_add_json(&out, checker->options.chat);
	buffer_add_text(&out, ", \"workspace\": ");
	buffer_add_json(&out, checker->roots.workspace);
	buffer_printf(&out, ", \"hash\": \"%s\", \"policy\": ", hash);
	policy_add_snapshot(&out, checker->policy);
	buffer_add_text(&out, "}\n");
	file_replace(path, out.bytes, out.length, 0600);
}

bool chat_enter(struct arena *arena, const struct checker *checker)
{
	const char *folder = chat_folder(arena, &checker->roots, checker->options.chat);
	const char *path = path_join(arena, folder, ABOUT_FILE);
	const char *hash = checker->saved->chat_policy;
	const json_t *about = read_json(arena, path);
	chat_commands commands = {0};

	if (text_equal(text_in(about, "hash"), hash))
		return false;
	if (about &&
	    policy_is_stricter_than(arena, checker->policy, json_object_get(about, "policy"))) {
		add_commands(arena, folder, &commands);
		end_holder(arena, folder);
	}
	if (!about && checker->roots.chat_temp)
		remove_abandoned(arena, &checker->roots, folder);
	if (about || (checker->roots.chat_temp && !chat_make_folders(arena, folder)))
		write_about(arena, checker, path, hash);
	return commands.count;
}

static const char *const socket_listers[] = {"ss", "netstat"};

/* These read /proc/PID/fd, which Landlock closes between one command and another. */
static bool looks_for_owners(const struct invocation *call)
{
	static const char *const always[] = {"lsof", "fuser"};

	if (!call->name || !TEXT_IN(call->name, socket_listers))
		return call->name && TEXT_IN(call->name, always);
	VECTOR_EACH(word, call->arguments)
		if (word->text && *word->text == '-' && strchr(word->text, 'p'))
			return true;
	return false;
}

bool chat_looks_for_owners(const struct answer *answer)
{
	VECTOR_EACH(each, answer->proof->invocations)
		if (looks_for_owners(*each))
			return true;
	return false;
}

/* polrun shows them who has a socket, but not who has a file open. */
static bool looks_for_files(const struct invocation *call)
{
	if (!looks_for_owners(call) || TEXT_IN(call->name, socket_listers))
		return false;
	VECTOR_EACH(word, call->arguments)
		if (word->text &&
		    ((*word->text == '-' && text_equal(call->name, "lsof") &&
		      strchr(word->text, 'i')) ||
		     text_ends_with(word->text, "tcp") || text_ends_with(word->text, "udp")))
			return false;
	return true;
}

const char *chat_blind_spot(struct arena *arena, const struct checker *checker,
                            const struct answer *answer)
{
	chat_commands commands = {0};
	const char *program = NULL;

	VECTOR_EACH(each, answer->proof->invocations)
		program = looks_for_files(*each) ? (*each)->name : program;
	if (program && checker->roots.chat_temp)
		add_commands(arena, chat_folder(arena, &checker->roots, checker->options.chat),
		             &commands);
	if (!commands.count)
		return proof_lists_processes(answer->proof)
		               ? "in the sandbox, ps shows only what was started there, not the rest of the machine"
		               : NULL;
	return arena_printf(
		arena,
		"in the sandbox, %s can't see which files an earlier command's processes have open",
		program);
}

/* Looks at the rest of the line, up to the next quote. The & of &&, &>, >&, <& and |& is another.
 */
static bool is_followed_by_ampersand(const char *rest)
{
	for (const char *at = rest; *(at += strcspn(at, "&\n\"'#")) == '&'; at++)
		if (at[1] != '&' && at[1] != '>' && (at == rest || !strchr("&<>|;", at[-1])))
			return true;
	return false;
}

/* A script may do so too, but that can't be known beforehand. */
static bool leaves_something_running(const struct answer *answer)
{
	static const char *const detachers[] = {"setsid", "daemonize", "start-stop-daemon"};
	bool detaches = false, starts = false, waits = false;

	VECTOR_EACH(each, answer->proof->invocations) {
		starts |= (*each)->span.end <= answer->length &&
		          is_followed_by_ampersand(answer->command + (*each)->span.end);
		detaches |= (*each)->name && TEXT_IN((*each)->name, detachers);
		waits |= (*each)->name && text_equal((*each)->name, "wait") &&
		         (*each)->arguments.count == 1;
	}
	return detaches || (starts && !waits);
}

const char *chat_lifetime_text(const struct checker *checker, const struct answer *answer,
                               bool in_background)
{
	if (!in_background && !leaves_something_running(answer))
		return NULL;
	if (answer->profile.filesystem == PROFILE_NONE)
		return "it will keep running in the background, outside the sandbox";
	if (checker->roots.chat_temp && checker_walls(checker) == WALLS_FULL)
		return "it will keep running in the background, until the chat ends or you run `cmdcheck stop`";
	return in_background ? "it will keep running in the background"
	                     : "what it starts in the background is ended when the command ends";
}
