/* Which files a tool call is about. file_use.c says what the policy makes of each. */
#include "cmdcheck/hosts/file_tools.h"

#include "cmdcheck/hosts/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

struct file_tool {
	const struct host *host;
	const char *name;
	enum file_action action;
	const char *field; /* a path, a list of paths, or a patch */
	const char *glob;  /* the field that narrows a search */
	bool is_patch;
	bool guesses; /* a relative path that isn't there stands for any file that ends so */
};

/* Tools that only list names are left out: the sandbox doesn't hide names either. */
static const struct file_tool tools[] = {
	{&host_claude, "Read", FILE_READ, .field = "file_path"},
	{&host_claude, "Grep", FILE_SEARCH, "path", .glob = "glob"},
	{&host_claude, "Edit", FILE_WRITE, .field = "file_path"},
	{&host_claude, "MultiEdit", FILE_WRITE, .field = "file_path"},
	{&host_claude, "Write", FILE_WRITE, .field = "file_path"},
	{&host_claude, "NotebookEdit", FILE_WRITE, .field = "notebook_path"},

	{&host_codex, "view_image", FILE_READ, .field = "path"},
	{&host_codex, "apply_patch", FILE_WRITE, "command", .is_patch = true},

	{&host_gemini, "read_file", FILE_READ, .field = "file_path"},
	{&host_gemini, "grep_search", FILE_SEARCH, "dir_path", .glob = "include_pattern"},
	{&host_gemini, "replace", FILE_WRITE, "file_path", .guesses = true},
	{&host_gemini, "write_file", FILE_WRITE, .field = "file_path"},

	{&host_copilot, "view", FILE_READ, .field = "path"},
	{&host_copilot, "grep", FILE_SEARCH, "paths", .glob = "glob"},
	{&host_copilot, "rg", FILE_SEARCH, "paths", .glob = "glob"},
	{&host_copilot, "create", FILE_WRITE, .field = "path"},
	{&host_copilot, "edit", FILE_WRITE, .field = "path"},
	{&host_copilot, "apply_patch", FILE_WRITE, "input", .is_patch = true},

	{&host_opencode, "read", FILE_READ, .field = "filePath"},
	{&host_opencode, "grep", FILE_SEARCH, "path", .glob = "include"},
	{&host_opencode, "edit", FILE_WRITE, .field = "filePath"},
	{&host_opencode, "write", FILE_WRITE, .field = "filePath"},
	{&host_opencode, "apply_patch", FILE_WRITE, "patchText", .is_patch = true},
};

static bool is_guarded(const struct file_tool *tool, const struct host *host, bool all)
{
	return tool->host == host && (all || (host->mode_record && tool->action == FILE_WRITE));
}

const char *file_tools_names(struct arena *arena, const struct host *host, bool all)
{
	struct buffer names = {.arena = arena};

	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (is_guarded(&tools[i], host, all))
			buffer_printf(&names, "%s%s", names.length ? "|" : "", tools[i].name);
	return names.length ? buffer_text(&names) : NULL;
}

const struct file_tool *file_tool_find(const struct host_request *request, bool all)
{
	const char *event = settings_text(request->body, "hook_event_name");
	const struct host *host = request->call.host;

	if (event && strcasecmp(event, host->events->name) != 0)
		return NULL;
	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (is_guarded(&tools[i], host, all) &&
		    (settings_has(request->body, "tool_name", tools[i].name) ||
		     settings_has(request->body, "toolName", tools[i].name)))
			return &tools[i];
	return NULL;
}

/* The length of the white space at `text`, by Unicode, since that is what hosts trim. */
static size_t space_at(const char *text)
{
	static const char *const wide[] = {"\xc2\x85", "\u00a0", "\u1680", "\u2028", "\u2029",
	                                   "\u202f",   "\u205f", "\u3000", "\ufeff"};

	if (text_starts_with(text, "\xe2\x80") && (unsigned char)text[2] <= 0x8a && text[2])
		return 3;
	for (size_t i = 0; i < COUNT_OF(wide); i++)
		if (text_starts_with(text, wide[i]))
			return strlen(wide[i]);
	return isspace((unsigned char)*text) != 0;
}

static const char *trimmed(struct arena *arena, const char *text)
{
	size_t length = 0;

	while (space_at(text))
		text += space_at(text);
	for (size_t at = 0; text[at];)
		if (space_at(text + at))
			at += space_at(text + at);
		else
			length = ++at;
	return arena_strndup(arena, text, length);
}

static string_list paths_of_patch(struct arena *arena, const char *patch)
{
	static const char *const headers[] = {
		"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"};
	string_list paths = {0};

	for (const char *line = patch; *line; line += strcspn(line, "\n")) {
		while (space_at(line))
			line += space_at(line);
		for (size_t i = 0; i < COUNT_OF(headers); i++) {
			if (!text_starts_with(line, headers[i]))
				continue;
			const char *rest = line + strlen(headers[i]);
			rest += *rest == ' ';
			VECTOR_PUSH(arena, paths, arena_strndup(arena, rest, strcspn(rest, "\n")));
		}
	}
	return paths;
}

static string_list paths_of(struct arena *arena, const struct file_tool *tool, const json_t *input)
{
	const json_t *value = json_is_string(input) ? input : json_object_get(input, tool->field);
	const json_t *item;
	string_list paths = {0};

	if (json_is_string(value) && tool->is_patch)
		return paths_of_patch(arena, json_string_value(value));
	if (json_is_string(value))
		VECTOR_PUSH(arena, paths, json_string_value(value));
	SETTINGS_EACH(item, value)
		if (json_is_string(item))
			VECTOR_PUSH(arena, paths, json_string_value(item));
	if (!paths.count && tool->action == FILE_SEARCH)
		VECTOR_PUSH(arena, paths, ".");
	return paths;
}

static const char *percent_decoded(struct arena *arena, const char *text)
{
	struct buffer out = {.arena = arena};

	for (; *text; text++) {
		const bool is_code = *text == '%' && isxdigit((unsigned char)text[1]) &&
		                     isxdigit((unsigned char)text[2]);
		const char byte =
			(char)(is_code ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text);
		if (byte)
			buffer_add_char(&out, byte);
		text += is_code ? 2 : 0;
	}
	return buffer_text(&out);
}

/* Hosts forgive a model's slips, each in its own way, so every reading of a path is judged. */
static string_list readings_of(struct arena *arena, const char *path, const char *home,
                               const char *cwd)
{
	const char *plain = trimmed(arena, path);
	string_list readings = {0};

	if (text_starts_with(plain, "@"))
		plain += 1 + strspn(plain + 1, "/\\");
	if (text_starts_with(plain, "file://"))
		plain += strlen("file://") + strcspn(plain + strlen("file://"), "/");
	const char *const forms[] = {path, trimmed(arena, path), plain,
	                             percent_decoded(arena, plain)};
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		const char *form = forms[i];
		if (i && text_equal(form, forms[i - 1]))
			continue;
		VECTOR_PUSH(arena, readings, *form == '/' ? form : path_join(arena, cwd, form));
		if (*form == '~' && (!form[1] || form[1] == '/'))
			VECTOR_PUSH(arena, readings, arena_printf(arena, "%s%s", home, form + 1));
	}
	/* Some take `link/..` by its text, and some as the kernel does. */
	for (size_t i = readings.count; i--;) {
		const char *clean = path_clean(arena, "/", readings.items[i]);
		if (!text_equal(clean, readings.items[i]))
			VECTOR_PUSH(arena, readings, clean);
	}
	return readings;
}

static struct file_refusal refusal_of_path(struct arena *arena, const struct checker *checker,
                                           const struct file_tool *tool,
                                           const struct host_request *request, const char *path,
                                           bool all)
{
	const string_list readings = readings_of(arena, path, checker->roots.home,
	                                         path_clean(arena, "/", request->call.cwd));
	struct file_use use = {
		.host = tool->host,
		.action = tool->action,
		.glob = tool->glob ? settings_text(request->input, tool->glob) : NULL,
		.ignores_nothing = json_is_true(json_object_get(request->input, "no_ignore"))};
	struct file_refusal refusal = {.path = readings.items[0]};

	if (tool->guesses && *path != '/' && access(refusal.path, F_OK) != 0)
		refusal.message =
			arena_printf(arena, "there is no %s here: give the file's full path", path);
	for (size_t i = 0; i < readings.count && !refusal.message; i++) {
		refusal.path = use.path = readings.items[i];
		if (file_use_changes_mode(arena, &checker->roots, &use))
			refusal.message = arena_printf(
				arena, "%s records the chat's mode, so only %s may write it",
				use.path, tool->host->title);
		else if (all)
			refusal.message = file_use_refusal(arena, checker, &use, &refusal.rule);
	}
	return refusal;
}

struct file_refusal file_tool_refusal(struct arena *arena, const struct checker *checker,
                                      const struct file_tool *tool,
                                      const struct host_request *request, bool all)
{
	const string_list paths = paths_of(arena, tool, request->input);
	struct file_refusal refusal = {0};

	if (!paths.count)
		refusal.message = arena_printf(arena, "this call of %s names no file", tool->name);
	for (size_t i = 0; i < paths.count && !refusal.message; i++)
		refusal = refusal_of_path(arena, checker, tool, request, paths.items[i], all);
	refusal.tool = tool->name;
	return refusal;
}
