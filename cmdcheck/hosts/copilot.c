/*
 * GitHub Copilot CLI. A hook's `allow` goes before its plan mode and its --deny-tool flags, and the
 * request mentions neither. So the mode comes from the chat's events, and the flags from its
 * process.
 */
#include "base/file.h"
#include "cmdcheck/hosts/host.h"
#include "cmdcheck/hosts/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DENY_FLAG "--deny-tool"
#define MODE_EVENT "{\"type\":\"session.mode_changed\""

/* Shells and a loader stand between Copilot CLI and the hook. */
enum { MOST_ANCESTORS = 4, PROCESS_FILE_LIMIT = 4 << 20 };

static bool is_planning(struct arena *arena, const char *chat)
{
	const char *home = host_path_variable("HOME");
	FILE *events = home && chat
	                       ? fopen(arena_printf(arena, "%s/session-state/%s/events.jsonl",
	                                            host_folder(arena, &host_copilot, home), chat),
	                               "re")
	                       : NULL;
	bool planning = false;
	char *line = NULL;
	size_t size = 0;

	if (!events)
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

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const json_t *arguments = json_object_get(request->body, "toolArgs");
	/* Text is the arguments as JSON, or a patch. */
	const json_t *parsed = json_is_string(arguments)
	                               ? json_hold(arena, json_loads(json_string_value(arguments),
	                                                             JSON_REJECT_DUPLICATES, NULL))
	                               : NULL;

	if (arguments)
		request->input = parsed ? parsed : arguments;
	host_read_permission_mode(request);
	request->call.plan |= is_planning(arena, request->chat);
	request->call.in_background = settings_has(request->input, "mode", "async");
	return NULL;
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

static struct buffer process_file(struct arena *arena, long process, const char *name)
{
	struct buffer content = {.arena = arena};

	file_read(arena_printf(arena, "/proc/%ld/%s", process, name), PROCESS_FILE_LIMIT, &content);
	return content;
}

/* The flag takes every word up to the next option. */
static void add_flags_of(struct arena *arena, long process, struct host_limits *limits)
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

/* Without /proc, as on macOS, this finds nothing. */
static const char *add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits)
{
	long process = getppid();

	(void)call, (void)checker;
	for (int i = 0; i < MOST_ANCESTORS && process > 0; i++) {
		struct buffer status = process_file(arena, process, "status");
		const char *parent = strstr(buffer_text(&status), "\nPPid:");

		add_flags_of(arena, process, limits);
		process = parent ? strtol(parent + strlen("\nPPid:"), NULL, 10) : 0;
	}
	return NULL;
}

static json_t *write_reply(const struct host_request *request, const struct host_reply *reply)
{
	if (!reply->command)
		return json_pack("{s:s, s:s}", "permissionDecision", reply->decision,
		                 "permissionDecisionReason", reply->reason);
	return json_pack("{s:s, s:s, s:o}", "permissionDecision", reply->decision,
	                 "permissionDecisionReason", reply->reason, "modifiedArgs",
	                 host_input_with(request, reply->command));
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *hooks)
{
	const char *text;
	json_t *settings;
	const char *problem =
		settings_read(arena, path_join(arena, folder, "settings.json"), &text, &settings);

	return json_is_true(json_object_get(settings, "disableAllHooks")) ||
	                       json_is_true(json_object_get(hooks, "disableAllHooks"))
	               ? "disableAllHooks is set"
	               : problem;
}

const struct host host_copilot = {
	.name = "copilot",
	.title = "Copilot CLI",
	.marker = "toolName",
	.folder = ".copilot",
	.folder_variable = "COPILOT_HOME",
	.settings_file = "hooks/cmdcheck.json",
	.settings_have_version = true,
	.command_key = "bash",
	.events = {{"preToolUse", "bash", false,
                    "{\"type\":\"command\",\"matcher\":\"bash\",\"timeoutSec\":30}"}},
	.end_event = {"sessionEnd", .entry = "{\"type\":\"command\",\"timeoutSec\":30}"},
	.read = read_request,
	.add_rules = add_rules,
	.reply = write_reply,
	.obstacle = obstacle,
};
