/* The formats share no keys that matter, so every record is offered to the reader of each host. */
#include "cmdcheck/hosts/transcript.h"

#include "base/file.h"
#include "base/sha256.h"
#include "cmdcheck/hosts/settings.h"

#include <stdio.h>
#include <stdlib.h>

enum { UNIQUE_ID_LENGTH = 16, KEY_BYTES = 12, GEMINI_DEPTH = 3 };

struct reader {
	struct transcripts *transcripts;
	struct arena *arena;
	transcript_calls *calls;
};

/* A member at the end of a path such as "state.input". */
static const json_t *member(const json_t *value, const char *path)
{
	for (size_t length; value && *path; path += length + (path[length] == '.')) {
		length = strcspn(path, ".");
		value = json_object_getn(value, path, length);
	}
	return value;
}

static const char *text_at(const json_t *value, const char *path)
{
	const char *text = json_string_value(member(value, path));

	return text && *text ? text : NULL;
}

static void note_folder(const struct reader *reader, const char *folder)
{
	struct transcripts *transcripts = reader->transcripts;

	if (!folder || *folder != '/' || strlen(folder) >= PATH_MAX)
		return;
	folder = path_clean(reader->arena, "/", folder);
	snprintf(transcripts->folder, PATH_MAX, "%s", folder);
	if (!*transcripts->project || !path_is_within(folder, transcripts->project))
		snprintf(transcripts->project, PATH_MAX, "%s", folder);
}

/* A mode holds until a later record names another. */
static void note_mode(const struct reader *reader, const json_t *mode)
{
	static const char *const silent[] = {"bypassPermissions", "dontAsk", "never"};

	if (mode)
		reader->transcripts->never_asks =
			json_is_string(mode) && TEXT_IN(json_string_value(mode), silent);
}

/* A short id may be a mere count, which another chat has too. */
static bool is_new(const struct reader *reader, const char *id, const char *command)
{
	struct transcripts *transcripts = reader->transcripts;

	if (!id)
		return true;
	const char *text = arena_printf(reader->arena, "%zu %s\n%s",
	                                strlen(id) < UNIQUE_ID_LENGTH ? transcripts->file_count : 0,
	                                id, command);
	const struct digest key = sha256(text, strlen(text));
	void **slot = table_slot(transcripts->arena, &transcripts->seen, (const char *)key.bytes,
	                         KEY_BYTES);
	const bool was_seen = *slot;

	*slot = transcripts;
	return !was_seen;
}

/* `folder` is the one that the call itself names, if any. */
static void add_call(const struct reader *reader, const char *id, const json_t *command,
                     const char *folder)
{
	const struct transcripts *transcripts = reader->transcripts;
	struct transcript_call call = {json_string_value(command), json_string_length(command),
	                               .cwd = folder, .never_asks = transcripts->never_asks};

	if (!call.length || !is_new(reader, id, call.command))
		return;
	if (*transcripts->folder) {
		call.project = arena_strdup(reader->arena, transcripts->project);
		call.cwd = path_clean(reader->arena, transcripts->folder, folder ? folder : ".");
	}
	VECTOR_PUSH(reader->arena, *reader->calls, call);
}

static void read_claude(const struct reader *reader, const json_t *record)
{
	const json_t *block;

	note_folder(reader, text_at(record, "cwd"));
	note_mode(reader, member(record, "permissionMode"));
	SETTINGS_EACH(block, member(record, "message.content"))
		if (settings_has(block, "type", "tool_use") && settings_has(block, "name", "Bash"))
			add_call(reader, text_at(block, "id"), member(block, "input.command"),
			         NULL);
}

/* Codex may give a list of words, which is mostly a shell and its script. */
static const json_t *as_script(struct arena *arena, const json_t *command)
{
	static const char *const shells[] = {"bash", "sh", "zsh", "dash"};
	static const char *const options[] = {"-c", "-lc"};
	struct buffer line = {.arena = arena};
	const json_t *word;

	if (!json_is_array(command))
		return command;
	SETTINGS_EACH(word, command) {
		if (!json_is_string(word))
			return NULL;
		buffer_printf(&line, "%s%s", line.length ? " " : "",
		              text_shell_quoted(arena, json_string_value(word)));
	}
	if (json_array_size(command) == 3 &&
	    TEXT_IN(path_last_name(json_string_value(json_array_get(command, 0))), shells) &&
	    TEXT_IN(json_string_value(json_array_get(command, 1)), options))
		return json_array_get(command, 2);
	/* Codex carries this one out itself. */
	if (text_starts_with(buffer_text(&line), "apply_patch "))
		return NULL;
	return json_hold(arena, json_string(buffer_text(&line)));
}

static const char *path_of_url(struct arena *arena, const char *url)
{
	struct buffer path = {.arena = arena};

	if (!url || !text_starts_with(url, "file://"))
		return url;
	for (const char *at = url + strlen("file://"); *at; at++) {
		char byte = *at;
		if (byte == '%' && strspn(at + 1, "0123456789abcdefABCDEF") >= 2) {
			byte = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
			at += 2;
		}
		buffer_add_char(&path, byte);
	}
	return buffer_text(&path);
}

/* The model's request. Its later record of the run has the same id, and may have other words. */
static void add_codex_call(const struct reader *reader, const char *id, const json_t *command,
                           const char *folder)
{
	is_new(reader, id, "");
	add_call(reader, id, as_script(reader->arena, command), folder);
}

static void read_codex(const struct reader *reader, const json_t *record)
{
	static const char *const tools[] = {"exec_command", "shell_command", "shell",
	                                    "container.exec"};
	const json_t *item = member(record, "payload") ? member(record, "payload") : record;
	const json_t *run = member(item, "item");
	const char *id = text_at(item, "call_id"), *name = text_at(item, "name"),
		   *text = text_at(item, "arguments");

	if (settings_has(record, "type", "session_meta") ||
	    settings_has(record, "type", "turn_context"))
		note_folder(reader, text_at(item, "cwd"));
	if (settings_has(record, "type", "turn_context"))
		note_mode(reader, member(item, "approval_policy"));
	if (settings_has(item, "type", "function_call") && name && text && TEXT_IN(name, tools)) {
		const json_t *words =
			json_hold(reader->arena, json_loads(text, JSON_ALLOW_NUL, NULL));
		add_codex_call(reader, id, member(words, member(words, "cmd") ? "cmd" : "command"),
		               text_at(words, "workdir"));
	}
	if (settings_has(item, "type", "local_shell_call"))
		add_codex_call(reader, id, member(item, "action.command"),
		               text_at(item, "action.working_directory"));
	/* A command that the model's own script started has no request. */
	if (settings_has(run, "type", "CommandExecution") &&
	    !settings_has(run, "source", "user_shell") && is_new(reader, text_at(run, "id"), ""))
		add_call(reader, text_at(run, "id"),
		         as_script(reader->arena, member(run, "command")),
		         path_of_url(reader->arena, text_at(run, "cwd")));
}

static void read_gemini(const struct reader *reader, const json_t *record)
{
	const json_t *call;

	SETTINGS_EACH(call, member(record, "toolCalls")) {
		const char *folder = text_at(call, "args.dir_path");
		if (settings_has(call, "name", "run_shell_command"))
			add_call(reader, text_at(call, "id"), member(call, "args.command"),
			         folder ? folder : text_at(call, "args.directory"));
	}
}

static void read_copilot(const struct reader *reader, const json_t *record)
{
	const json_t *data = member(record, "data"), *request;

	note_folder(reader, text_at(data, settings_has(record, "type", "session.context_changed")
	                                          ? "cwd"
	                                          : "context.cwd"));
	SETTINGS_EACH(request, member(data, "toolRequests"))
		if (settings_has(request, "name", "bash"))
			add_call(reader, text_at(request, "toolCallId"),
			         member(request, "arguments.command"), NULL);
	if (settings_has(data, "toolName", "bash"))
		add_call(reader, text_at(data, "toolCallId"), member(data, "arguments.command"),
		         NULL);
}

static void read_opencode(const struct reader *reader, const json_t *record)
{
	const json_t *part;

	note_folder(reader, text_at(record, "info.directory"));
	note_folder(reader, text_at(record, "info.path.cwd"));
	SETTINGS_EACH(part, member(record, "parts"))
		if (settings_has(part, "tool", "bash"))
			add_call(reader, text_at(part, "id"), member(part, "state.input.command"),
			         text_at(part, "state.input.workdir"));
}

static void read_record(const struct reader *reader, const json_t *record)
{
	static void (*const readers[])(const struct reader *, const json_t *) = {
		read_claude, read_codex, read_gemini, read_copilot, read_opencode};

	for (size_t i = 0; i < COUNT_OF(readers); i++)
		readers[i](reader, record);
}

bool transcripts_take(struct transcripts *transcripts, struct arena *arena, const json_t *record,
                      transcript_calls *calls)
{
	/* The first record of every transcript has one of these. */
	static const char *const marks[] = {"sessionId",    "message", "leafUuid",
	                                    "snapshot",     "payload", "data.sessionId",
	                                    "instructions", "messages"};
	static const char *const lists[] = {"messages", "$set.messages"};
	const struct reader reader = {transcripts, arena, calls};
	const json_t *message;

	/* A batch line or an audit record. */
	if (member(record, "command") && !(transcripts->is_recognised && member(record, "type")))
		return false;
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		transcripts->is_recognised |= member(record, marks[i]) != NULL;
	read_record(&reader, record);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		SETTINGS_EACH(message, member(record, lists[i]))
			read_record(&reader, message);
	transcripts->is_recognised |= calls->count > 0;
	return transcripts->is_recognised;
}

void transcripts_start_file(struct transcripts *transcripts, struct arena *arena, const char *path)
{
	const struct reader reader = {transcripts, arena, NULL};
	char real[PATH_MAX];

	transcripts->file_count++;
	transcripts->is_recognised = transcripts->never_asks = false;
	*transcripts->project = *transcripts->folder = '\0';
	path = path && realpath(path, real) && strstr(real, "/chats/") ? real : NULL;
	for (int i = 0; path && i < GEMINI_DEPTH && !*transcripts->folder; i++) {
		struct buffer root = {.arena = arena};
		path = path_parent(arena, path);
		if (file_read(path_join(arena, path, ".project_root"), PATH_MAX, &root) == 0)
			note_folder(&reader, arena_strndup(arena, buffer_text(&root),
			                                   strcspn(buffer_text(&root), "\r\n")));
	}
}
