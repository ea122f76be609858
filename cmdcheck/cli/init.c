/* cmdcheck init: adds the recommended settings to the user's policy, and changes no other line. */
#include "base/file.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/advice.h"
#include "policy/rules/layer_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { POLICY_LIMIT = 16 << 20 };

static const char help[] =
	"Usage: cmdcheck init\n"
	"\n"
	"Writes the recommended policy to ~/.config/cmdcheck/policy.yaml, and explains it.\n"
	"If that file exists, only the settings that it lacks are added.\n"
	"\n"
	"Example:\n"
	"  cmdcheck init\n";

/* The file alone, without the other layers. NULL if it has errors. */
static const struct policy *load(const struct path_roots *roots, const char *file,
                                 struct buffer *messages)
{
	struct policy_request request = {.roots = roots, .flags_only = true};

	VECTOR_PUSH(messages->arena, request.user_files, file);
	return policy_load(messages->arena, &request, messages);
}

/* What follows the line that opens a top-level section; NULL if there is no such line. */
static const char *section_body(const char *text, const char *name, size_t length)
{
	for (const char *line = text; line; line = strchr(line, '\n'), line += line != NULL)
		if (strncmp(line, name, length) == 0 && line[length] == ':' && strchr(line, '\n'))
			return strchr(line, '\n') + 1;
	return NULL;
}

static int indentation_of(const char *body)
{
	for (const char *line = body; line; line = strchr(line, '\n'), line += line != NULL) {
		const size_t blanks = strspn(line, " ");
		if (!strchr("#\r\n", line[blanks]))
			return blanks ? (int)blanks : 2;
	}
	return 2;
}

static const char *with_setting(struct arena *arena, const char *text,
                                const struct advised_setting *setting)
{
	const char *key = setting->key, *dot = strchr(key, '.');
	const char *end = strstr(text, "\r\n") ? "\r\n" : "\n";

	if (*text && !text_ends_with(text, "\n"))
		text = arena_printf(arena, "%s%s", text, end);
	if (!dot)
		return arena_printf(arena, "%s%s: %s%s", text, key, setting->value, end);
	const size_t length = (size_t)(dot - key);
	if (!section_body(text, key, length))
		text = arena_printf(arena, "%s%.*s:%s", text, (int)length, key, end);
	const char *body = section_body(text, key, length);
	return arena_printf(arena, "%.*s%*s%s: %s%s%s", (int)(body - text), text,
	                    indentation_of(body), "", dot + 1, setting->value, end, body);
}

/* The text is only edited by lines, so it is tried out before it replaces the file. */
static bool save(struct arena *arena, const struct path_roots *roots, const char *file,
                 const char *text)
{
	const char *real = roots_resolve(arena, file);
	const char *draft = arena_printf(arena, "%s.new-%d", file, (int)getpid());
	struct buffer messages = {.arena = arena};
	struct stat status;
	const mode_t mode = stat(real, &status) == 0 ? status.st_mode & 0777 : 0644;
	int error = file_make_folders(path_parent(arena, file), 0755);

	if (!error)
		error = file_replace(draft, text, strlen(text), mode);
	const struct policy *policy = error ? NULL : load(roots, draft, &messages);
	unlink(draft);
	bool valid = policy != NULL;
	for (size_t i = 0; valid && i < advised_setting_count; i++)
		valid = policy_origin(policy, advised_settings[i].key).file != NULL;
	if (error || (valid && (error = file_replace(real, text, strlen(text), mode))))
		cli_fail(EXIT_CANNOT_WRITE, "%s: %s", file, strerror(error));
	return valid;
}

int cli_init_main(struct arena *arena, int argc, char **argv)
{
	const struct cli_options options =
		cli_parse(arena, argc, argv, &(struct cli_syntax){.help = help});
	const struct path_roots *roots = &cli_locate_checker(arena, &options)->roots;
	const char *file = layer_user_file(arena, roots);
	struct buffer old = {.arena = arena}, messages = {.arena = arena};
	struct buffer lines = {.arena = arena}, missing = {.arena = arena};
	const bool exists = layer_file_exists(file);
	const struct policy *policy =
		exists ? load(roots, file, &messages) : policy_defaults(arena);

	if (!policy || (exists && file_read(file, POLICY_LIMIT, &old))) {
		fputs(buffer_text(&messages), stderr);
		cli_fail(EXIT_BAD_INPUT, "%s has errors, so it was left as it is", file);
	}
	const char *text = exists ? buffer_text(&old) : "version: 1\n";
	for (size_t i = 0; i < advised_setting_count; i++) {
		const struct advised_setting *setting = &advised_settings[i];
		const char *pair = arena_printf(arena, "%s: %s", setting->key, setting->value);
		const struct origin origin = policy_origin(policy, setting->key);
		if (origin.file) {
			buffer_printf(&lines, "  %-32s Left as you set it on line %u.\n",
			              setting->key, origin.line);
			continue;
		}
		text = with_setting(arena, text, setting);
		buffer_printf(&lines, "  %-32s %s\n", pair, setting->meaning);
		buffer_printf(&missing, "%s%s", missing.length ? ", " : "", pair);
	}
	if (missing.length && !save(arena, roots, file, text))
		cli_fail(EXIT_BAD_INPUT,
		         "%s is laid out in a way that init can't add to. Add these yourself: %s",
		         file, buffer_text(&missing));
	struct buffer out = {.arena = arena};
	buffer_printf(&out,
	              "%s %s. Secrets, protected paths, other folders and pushes still ask.\n%s",
	              missing.length ? "Wrote" : "Nothing to add to", text_visible(arena, file),
	              buffer_text(&lines));
	cli_print(&out);
	return EXIT_SUCCESS;
}
