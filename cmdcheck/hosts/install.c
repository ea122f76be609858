#include "cmdcheck/hosts/install.h"

#include "base/file.h"
#include "cmdcheck/hosts/file_tools.h"
#include "cmdcheck/hosts/install_entries.h"
#include "cmdcheck/hosts/install_plugin.h"
#include "cmdcheck/hosts/settings.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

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

	installation->file_tools = file_tools_names(arena, installation->host, true);
	installation->command = arena_printf(arena, "%.*s --file-tools" ON_FAILURE,
	                                     (int)(strlen(command) - strlen(ON_FAILURE)), command);
	return installation->file_tools ? NULL
	                                : arena_printf(arena, "the file tools of %s aren't known",
	                                               installation->host->title);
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

	entries_remove_all(host, copy);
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
	const char *problem = entries_add_all(arena, installation, merged);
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
	    !entries_add_all(arena, installation, before.settings) &&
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
		return plugin_text(
			arena, host, installation->command,
			entries_with_file_tools(arena, installation, host->events->tool));
	entries_add_all(arena, installation, settings);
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
