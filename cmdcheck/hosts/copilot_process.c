#include "cmdcheck/hosts/copilot_process.h"

#include "base/file.h"
#include "cmdcheck/hosts/settings.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DENY_FLAG "--deny-tool"
#define MODE_EVENT "{\"type\":\"session.mode_changed\""

enum {
	MOST_ANCESTORS = 4, /* shells and a loader stand between Copilot CLI and the hook */
	PROCESS_FILE_LIMIT = 4 << 20,
	EVENTS_TRIES = 150,
	EVENTS_PAUSE_MS = 20,
};

static struct buffer process_file(struct arena *arena, const char *process, const char *name)
{
	struct buffer content = {.arena = arena};

	file_read(arena_printf(arena, "/proc/%s/%s", process, name), PROCESS_FILE_LIMIT, &content);
	return content;
}

/* The nearest first. Without /proc, as on macOS, only the parent is known. */
static string_list ancestors(struct arena *arena)
{
	string_list processes = {0};

	for (long next = getppid(); next > 0 && processes.count < MOST_ANCESTORS;) {
		const char *process = arena_printf(arena, "%ld", next);
		struct buffer status = process_file(arena, process, "status");
		const char *parent = strstr(buffer_text(&status), "\nPPid:");

		VECTOR_PUSH(arena, processes, process);
		next = parent ? strtol(parent + strlen("\nPPid:"), NULL, 10) : 0;
	}
	return processes;
}

/* A subagent has an id but no folder. The process leaves a lock in the folder of its chat. */
static const char *folder_of_chat(struct arena *arena, const char *store, const char *chat)
{
	const char *own = path_join(arena, store, chat);
	string_list folders = {0};

	if (access(own, F_OK) == 0)
		return own;
	settings_list(arena, store, "", &folders);
	const string_list processes = ancestors(arena);
	VECTOR_EACH(process, processes)
		VECTOR_EACH(folder, folders)
			if (access(arena_printf(arena, "%s/inuse.%s.lock", *folder, *process),
			           F_OK) == 0)
				return *folder;
	return NULL;
}

static bool is_planning(const char *path)
{
	bool planning = false;
	char *line = NULL;
	size_t size = 0;
	FILE *events;

	/* They are written with a short delay, which a chat's first call can beat. */
	for (int tries = 0; !(events = fopen(path, "re")); tries++)
		if (tries == EVENTS_TRIES || poll(NULL, 0, EVENTS_PAUSE_MS) < 0)
			return false;
	while (getline(&line, &size, events) > 0) {
		json_t *event =
			text_starts_with(line, MODE_EVENT) ? json_loads(line, 0, NULL) : NULL;
		if (event)
			planning = settings_has(json_object_get(event, "data"), "newMode", "plan");
		json_decref(event);
	}
	free(line);
	fclose(events);
	return planning;
}

void copilot_read_chat(struct arena *arena, struct host_request *request)
{
	const char *home = host_path_variable("HOME");

	if (!home || !request->chat || !*request->chat)
		return;
	const char *store =
		path_join(arena, host_folder(arena, &host_copilot, home), "session-state");
	const char *folder = folder_of_chat(arena, store, request->chat);

	if (!folder)
		return;
	request->chat = path_last_name(folder);
	request->call.plan |= is_planning(path_join(arena, folder, "events.jsonl"));
}

/* A list such as `write, shell(git push), shell(rm:*)`. Only the shell's entries bind commands. */
static void add_denials(struct arena *arena, const char *list, struct host_limits *limits)
{
	while (*(list += strspn(list, ", "))) {
		size_t length = strcspn(list, "(,");
		if (list[length] == '(')
			length += strcspn(list + length, ")");
		length += list[length] == ')';
		const char *entry = arena_strndup(arena, list, length), *pattern = "*";

		list += length;
		if (text_starts_with(entry, "shell(") && text_ends_with(entry, ")")) {
			const char *words = entry + strlen("shell(");
			const size_t end = strlen(text_ends_with(words, ":*)") ? ":*)" : ")");
			if (strlen(words) > end)
				pattern = arena_printf(arena, "%.*s *", (int)(strlen(words) - end),
				                       words);
		} else if (!text_equal(entry, "shell")) {
			continue;
		}
		VECTOR_PUSH(arena, limits->deny,
		            (struct permission_rule){.tool = TOOL_BASH,
		                                     .written = entry,
		                                     .command = pattern,
		                                     .origin.file = "copilot " DENY_FLAG});
	}
}

/* The flag takes every word up to the next option. */
static void add_flags_of(struct arena *arena, const char *process, struct host_limits *limits)
{
	struct buffer words = process_file(arena, process, "cmdline");
	const char *word = buffer_text(&words), *end = word + words.length;

	for (bool in_flag = false; word < end; word += strlen(word) + 1) {
		if (*word != '-' && in_flag)
			add_denials(arena, word, limits);
		else if (text_starts_with(word, DENY_FLAG "="))
			add_denials(arena, word + strlen(DENY_FLAG "="), limits);
		if (*word == '-')
			in_flag = text_starts_with(word, DENY_FLAG);
	}
}

const char *copilot_add_rules(struct arena *arena, const struct host_call *call,
                              const struct checker *checker, struct host_limits *limits)
{
	const string_list processes = ancestors(arena);

	(void)call, (void)checker;
	VECTOR_EACH(process, processes)
		add_flags_of(arena, *process, limits);
	return NULL;
}
