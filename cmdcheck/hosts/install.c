#include "cmdcheck/hosts/install.h"

#include "base/file.h"
#include "cmdcheck/hosts/file_tools.h"
#include "cmdcheck/hosts/install_plugin.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/wrapper_form.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Hosts go on after a hook that is missing or killed, but not after one that exits with 2. */
#define ON_FAILURE " || { echo 'cmdcheck did not approve this command' >&2; exit 2; }"

enum { MOST_INDENT = 8 };

struct settings_file {
	const char *text; /* NULL if there is no file */
	json_t *settings;
};

const char *install_plan(struct arena *arena, const struct host *host,
                         const struct path_roots *roots, const char *file, string_list flags,
                         struct installation *installation)
{
	struct buffer command = {.arena = arena};

	*installation = (struct installation){.host = host, .roots = roots, .file = file};
	if (!file)
		installation->file = path_join(arena, host_folder(arena, host, roots->home),
		                               host->settings_file);
	const char *problem = wrapper_find(arena, roots, &installation->wrapper);
	if (problem)
		return problem;
	buffer_printf(&command, "%s hook %s",
	              text_shell_quoted(arena, installation->wrapper.program), host->name);
	for (size_t i = 0; i < flags.count; i += 2)
		buffer_printf(&command, " --%s %s", flags.items[i],
		              text_shell_quoted(arena, flags.items[i + 1]));
	buffer_add_text(&command, ON_FAILURE);
	installation->command = buffer_text(&command);
	return utf8_is_valid(command.bytes, command.length) ? NULL : "the flags are not UTF-8";
}

const char *install_plan_file_tools(struct arena *arena, struct installation *installation)
{
	const char *command = installation->command;

	installation->file_tools = file_tools_names(arena, installation->host);
	installation->command = arena_printf(arena, "%.*s --file-tools" ON_FAILURE,
	                                     (int)(strlen(command) - strlen(ON_FAILURE)), command);
	return installation->file_tools ? NULL
	                                : arena_printf(arena, "the file tools of %s aren't known",
	                                               installation->host->title);
}

static const char *with_file_tools(struct arena *arena, const struct installation *installation,
                                   const char *tools)
{
	return installation->file_tools
	               ? arena_printf(arena, "%s|%s", tools, installation->file_tools)
	               : tools;
}

/* Also one that was written by hand, or by a copy of this program elsewhere. */
static bool is_our_hook(const struct host *host, const json_t *entry)
{
	const char *command = settings_text(entry, host->command_key);

	if (!command)
		return false;
	const size_t program = strcspn(command, " ");
	return text_ends_with(command, ON_FAILURE) ||
	       (!strpbrk(command, ";&|\n") && program >= strlen("cmdcheck") &&
	        text_starts_with(command + program - strlen("cmdcheck"), "cmdcheck hook "));
}

json_t *install_find_hook(const struct host *host, json_t *entries)
{
	json_t *entry, *found = NULL;

	SETTINGS_EACH(entry, entries)
		if (!found)
			found = is_our_hook(host, entry)
			                ? entry
			                : install_find_hook(host, json_object_get(entry, "hooks"));
	return found;
}

static bool remove_ours(const struct host *host, json_t *entries)
{
	bool removed = false;

	for (size_t i = json_array_size(entries); i--;) {
		json_t *entry = json_array_get(entries, i),
		       *group = json_object_get(entry, "hooks");
		const bool had_ours = remove_ours(host, group) || is_our_hook(host, entry);
		if (had_ours && !json_array_size(group))
			json_array_remove(entries, i);
		removed |= had_ours;
	}
	return removed;
}

/* Returns whether that leaves the event with no hook at all. */
static bool remove_event(const struct host *host, const struct host_event *event, json_t *hooks)
{
	json_t *entries = json_object_get(hooks, event->name);

	return remove_ours(host, entries) && !json_array_size(entries) &&
	       json_object_del(hooks, event->name) == 0;
}

static void remove_allow_rules(json_t *settings)
{
	json_t *permissions = json_object_get(settings, "permissions");
	json_t *rules = json_object_get(permissions, "allow");
	const size_t before = json_array_size(rules);

	for (size_t i = before; i--;)
		if (wrapper_is_allow_rule(json_string_value(json_array_get(rules, i))))
			json_array_remove(rules, i);
	if (before && !json_array_size(rules) && json_object_del(permissions, "allow") == 0 &&
	    !json_object_size(permissions))
		json_object_del(settings, "permissions");
}

static void remove_all(const struct host *host, json_t *settings)
{
	json_t *hooks = json_object_get(settings, "hooks");
	bool removed = remove_event(host, &host->end_event, hooks);

	HOST_EACH_EVENT(event, host)
		removed |= remove_event(host, event, hooks);
	if (removed && !json_object_size(hooks))
		json_object_del(settings, "hooks");
	if (host->traits & HOST_LISTS_WRAPPER)
		remove_allow_rules(settings);
}

/* Takes `absent` over. */
static json_t *member_or(struct arena *arena, json_t *object, const char *key, json_t *absent)
{
	json_hold(arena, absent);
	if (!json_object_get(object, key) && json_object_set(object, key, absent) != 0)
		arena_fail(arena);
	return json_object_get(object, key);
}

static json_t *new_entry(struct arena *arena, const struct installation *installation,
                         const struct host_event *event)
{
	json_t *entry = json_hold(arena, json_loads(event->entry, 0, NULL));
	json_t *grouped = json_array_get(json_object_get(entry, "hooks"), 0);
	const char *tools = settings_text(entry, "matcher");

	if (tools && json_object_set_new(entry, "matcher",
	                                 json_string(with_file_tools(arena, installation, tools))))
		arena_fail(arena);
	if (json_object_set_new(grouped ? grouped : entry, installation->host->command_key,
	                        json_string(installation->command)) != 0)
		arena_fail(arena);
	return entry;
}

static bool holds(const json_t *entries, const json_t *wanted)
{
	const json_t *entry;

	SETTINGS_EACH(entry, entries)
		if (json_equal(entry, wanted))
			return true;
	return false;
}

/* An entry that is already right stays in its place, by which Codex knows that it is trusted. */
static const char *add_event(struct arena *arena, const struct installation *installation,
                             const struct host_event *event, json_t *hooks)
{
	json_t *entries = member_or(arena, hooks, event->name, json_array());
	json_t *entry = new_entry(arena, installation, event);

	if (!json_is_array(entries))
		return arena_printf(arena, "%s: hooks.%s is not a list", installation->file,
		                    event->name);
	if (holds(entries, entry))
		return NULL;
	remove_ours(installation->host, entries);
	if (json_array_append(entries, entry) != 0)
		arena_fail(arena);
	return NULL;
}

static const char *add_allow_rules(struct arena *arena, const struct installation *installation,
                                   json_t *settings)
{
	const json_t *old = json_object_get(json_object_get(settings, "permissions"), "allow");
	const string_list texts = wrapper_allow_rules(arena, &installation->wrapper);
	json_t *wanted = json_hold(arena, json_array());
	bool has_all = true;

	VECTOR_EACH(text, texts) {
		json_t *rule = json_hold(arena, json_string(*text));
		if (json_array_append(wanted, rule) != 0)
			arena_fail(arena);
		has_all &= holds(old, rule);
	}
	if (has_all)
		return NULL;
	remove_allow_rules(settings);
	json_t *permissions = member_or(arena, settings, "permissions", json_object());
	if (!json_is_object(permissions))
		return arena_printf(arena, "%s: permissions is not an object", installation->file);
	json_t *rules = member_or(arena, permissions, "allow", json_array());
	if (!json_is_array(rules))
		return arena_printf(arena, "%s: permissions.allow is not a list",
		                    installation->file);
	if (json_array_extend(rules, wanted) != 0)
		arena_fail(arena);
	return NULL;
}

static const char *add_all(struct arena *arena, const struct installation *installation,
                           json_t *settings)
{
	const struct host *host = installation->host;

	if (host->settings_have_version)
		member_or(arena, settings, "version", json_integer(1));
	json_t *hooks = member_or(arena, settings, "hooks", json_object());
	if (!json_is_object(hooks))
		return arena_printf(arena, "%s: hooks is not an object", installation->file);
	HOST_EACH_EVENT(event, host) {
		const char *problem = add_event(arena, installation, event, hooks);
		if (problem)
			return problem;
	}
	const char *problem = add_event(arena, installation, &host->end_event, hooks);
	return problem || !(host->traits & HOST_LISTS_WRAPPER)
	               ? problem
	               : add_allow_rules(arena, installation, settings);
}

/* In the old text's indentation and line ends, and with numbers as short as stay exact. */
static const char *text_of(struct arena *arena, const json_t *settings, const char *old)
{
	const char *second_line = old ? strchr(old, '\n') : NULL;
	const bool tabs = second_line && second_line[1] == '\t';
	const size_t spaces = second_line ? strspn(second_line + 1, " ") : 0;
	const size_t indent = tabs ? 1 : spaces && spaces <= MOST_INDENT ? spaces : 2;
	const char *line_end = old && strstr(old, "\r\n") ? "\r\n" : "\n";
	const char *text =
		settings_dump(arena, settings, JSON_INDENT(indent) | JSON_REAL_PRECISION(15));
	struct buffer out = {.arena = arena};

	if (!json_equal(settings, json_hold(arena, json_loads(text, 0, NULL))))
		text = settings_dump(arena, settings, JSON_INDENT(indent));
	for (const char *line = text; *line;) {
		const size_t length = strcspn(line, "\n"), margin = tabs ? strspn(line, " ") : 0;
		for (size_t i = 0; i < margin; i++)
			buffer_add_char(&out, '\t');
		buffer_add(&out, line + margin, length - margin);
		buffer_add_text(&out, line_end);
		line += length + (line[length] == '\n');
	}
	return buffer_text(&out);
}

static const char *write_file(struct arena *arena, const char *path, const char *text)
{
	/* Dotfiles are often links into a repository, perhaps to a file that isn't there yet. */
	const char *real = file_follow_links(arena, path);
	struct stat old;
	const bool existed = stat(real, &old) == 0;
	int error = existed && access(real, W_OK) != 0
	                    ? errno
	                    : file_make_folders(path_parent(arena, real), 0755);

	if (!error)
		error = file_replace(real, text, strlen(text), existed ? old.st_mode & 0777 : 0644);
	if (!error && existed && old.st_uid != geteuid() &&
	    chown(real, old.st_uid, old.st_gid) != 0)
		error = errno;
	return error ? arena_printf(arena, "%s: %s", real, strerror(error)) : NULL;
}

/* No text removes the file. */
static const char *change(struct arena *arena, struct installation *installation, const char *path,
                          const char *text)
{
	if (!text && unlink(path) != 0)
		return errno == ENOENT ? NULL
		                       : arena_printf(arena, "%s: %s", path, strerror(errno));
	const char *problem = text ? write_file(arena, path, text) : NULL;
	if (!problem)
		VECTOR_PUSH(arena, installation->changed, path);
	return problem;
}

/* Unlike settings_read(), this refuses comments: writing the file back would lose them. */
static const char *read_document(struct arena *arena, const char *path,
                                 struct settings_file *document)
{
	const char *problem = settings_read_text(arena, path, &document->text);

	return problem ? problem
	               : settings_parse(arena, path, document->text ? document->text : "",
	                                &document->settings);
}

static const char *backup_path(struct arena *arena, const struct installation *installation)
{
	const struct digest digest = sha256(installation->file, strlen(installation->file));

	return arena_printf(arena, "%s/cmdcheck/backups/%s-%.16s.json", installation->roots->state,
	                    installation->host->name, digest_hex(arena, digest));
}

static const char *back_up(struct arena *arena, const struct installation *installation)
{
	const char *path = backup_path(arena, installation);
	struct buffer bytes = {.arena = arena};
	int error = file_read(installation->file, SIZE_MAX, &bytes);

	if (!error)
		error = file_make_folders(path_parent(arena, path), 0700);
	if (!error)
		error = file_replace(path, bytes.bytes, bytes.length, 0600);
	return error ? arena_printf(arena, "%s: %s", path, strerror(error)) : NULL;
}

static json_t *copy_of(struct arena *arena, const json_t *settings)
{
	json_t *copy = json_hold(arena, json_deep_copy(settings));

	if (!copy)
		arena_fail(arena);
	return copy;
}

static json_t *without_hook(struct arena *arena, const struct host *host, const json_t *settings)
{
	json_t *copy = copy_of(arena, settings);

	remove_all(host, copy);
	return copy;
}

/* No text removes it. */
static const char *change_plugin(struct arena *arena, struct installation *installation,
                                 const char *text)
{
	struct installed_plugin old;
	const char *problem = plugin_read(arena, installation, &old);

	if (problem || (old.text && text && text_equal(old.text, text)))
		return problem;
	return change(arena, installation, installation->file, text);
}

const char *install_add(struct arena *arena, struct installation *installation)
{
	const struct host *host = installation->host;

	if (host->plugin)
		return change_plugin(arena, installation, install_snippet(arena, installation));
	const char *home = installation->roots->home;
	struct settings_file old;
	const char *unwritable = read_document(arena, installation->file, &old);

	/* One with comments will do if the hook was merged into it by hand. */
	if (unwritable && settings_read(arena, installation->file, &old.text, &old.settings))
		return unwritable;
	json_t *merged = copy_of(arena, old.settings);
	const char *problem = add_all(arena, installation, merged);
	if (unwritable && !json_equal(merged, old.settings))
		return unwritable;
	if (!problem && host->write_wrapper_rules &&
	    !wrapper_rules_are_current(arena, host, &installation->wrapper, home))
		problem = change(arena, installation, wrapper_rules_path(arena, host, home),
		                 wrapper_rules_text(arena, host, &installation->wrapper));
	if (problem || json_equal(merged, old.settings))
		return problem;
	if (!old.text)
		unlink(backup_path(arena, installation));
	else if (json_equal(old.settings, without_hook(arena, host, old.settings)))
		problem = back_up(arena, installation);
	return problem ? problem
	               : change(arena, installation, installation->file,
	                        text_of(arena, merged, old.text));
}

/* The bytes from before the install if nothing else has changed since; NULL for no file. */
static const char *text_after_removal(struct arena *arena, const struct installation *installation,
                                      const json_t *rest, const char *old_text)
{
	const struct host *host = installation->host;
	const char *backup = backup_path(arena, installation);
	struct buffer bytes = {.arena = arena};
	struct settings_file before;
	struct stat status;

	if (!read_document(arena, backup, &before) &&
	    !add_all(arena, installation, before.settings) &&
	    json_equal(rest, without_hook(arena, host, before.settings))) {
		if (before.text && file_read(backup, SIZE_MAX, &bytes) == 0)
			return buffer_text(&bytes);
		if (!before.text && lstat(installation->file, &status) == 0 &&
		    S_ISREG(status.st_mode))
			return NULL;
	}
	return text_of(arena, rest, old_text);
}

const char *install_remove(struct arena *arena, struct installation *installation)
{
	const struct host *host = installation->host;
	struct settings_file old;

	if (host->plugin)
		return change_plugin(arena, installation, NULL);
	const char *problem = read_document(arena, installation->file, &old);
	if (problem)
		return problem;
	const json_t *rest = without_hook(arena, host, old.settings);
	if (!json_equal(rest, old.settings))
		problem = change(arena, installation, installation->file,
		                 text_after_removal(arena, installation, rest, old.text));
	if (problem)
		return problem;
	unlink(backup_path(arena, installation));
	return host->write_wrapper_rules
	               ? change(arena, installation,
	                        wrapper_rules_path(arena, host, installation->roots->home), NULL)
	               : NULL;
}

const char *install_snippet(struct arena *arena, const struct installation *installation)
{
	const struct host *host = installation->host;
	json_t *settings = json_hold(arena, json_object());

	if (host->plugin)
		return plugin_text(arena, host, installation->command,
		                   with_file_tools(arena, installation, host->events->tool));
	add_all(arena, installation, settings);
	return text_of(arena, settings, NULL);
}

const char *install_inspect(struct arena *arena, const struct installation *installation,
                            struct hook_state *state)
{
	const struct host *host = installation->host;
	const char *home = installation->roots->home;
	struct settings_file now;

	if (host->plugin)
		return plugin_inspect(arena, installation, state);
	const char *problem = settings_read(arena, installation->file, &now.text, &now.settings);
	const json_t *hooks = json_object_get(now.settings, "hooks");

	*state = (struct hook_state){0};
	HOST_EACH_EVENT(event, host) {
		const json_t *hook = install_find_hook(host, json_object_get(hooks, event->name));
		if (hook)
			state->command = settings_text(hook, host->command_key);
		else
			state->obstacle = arena_printf(arena, "it has no %s hook", event->name);
	}
	if (!state->obstacle && host->write_wrapper_rules &&
	    !wrapper_rules_are_current(arena, host, &installation->wrapper, home))
		state->obstacle = arena_printf(arena, "%s is missing or out of date",
		                               wrapper_rules_path(arena, host, home));
	if (!state->obstacle && host->obstacle)
		state->obstacle =
			host->obstacle(arena, host_folder(arena, host, home), now.settings);
	if (state->command && host->remark)
		state->remark = host->remark(arena);
	if (!state->command)
		state->obstacle = NULL;
	return problem;
}
