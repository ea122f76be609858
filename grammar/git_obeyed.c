#include "grammar/git_obeyed.h"

#include "base/file.h"
#include "base/path.h"

#include <errno.h>

enum { MOST_BYTES = 1 << 20, MOST_FILES = 256, MOST_DEPTH = 10 /* git's own */ };

const char *const git_obeyed_hook_names[] = {
	"applypatch-msg",
	"commit-msg",
	"fsmonitor-watchman",
	"p4-changelist",
	"p4-post-changelist",
	"p4-pre-submit",
	"p4-prepare-changelist",
	"post-applypatch",
	"post-checkout",
	"post-commit",
	"post-index-change",
	"post-merge",
	"post-receive",
	"post-rewrite",
	"post-update",
	"pre-applypatch",
	"pre-auto-gc",
	"pre-commit",
	"pre-merge-commit",
	"pre-push",
	"pre-rebase",
	"pre-receive",
	"prepare-commit-msg",
	"proc-receive",
	"push-to-checkout",
	"reference-transaction",
	"sendemail-validate",
	"update",
	NULL,
};

/* Where the system's file is depends on how git was built. */
static const char *const system_files[] = {"/etc/gitconfig", "/usr/local/etc/gitconfig",
                                           "/opt/homebrew/etc/gitconfig"};

/* NULL for no path, and for another user's HOME or git's own prefix, which no command can write. */
static const char *path_in(const struct git_obeyed *obeyed, const char *value)
{
	static const char optional[] = ":(optional)";

	if (value && text_starts_with(value, optional))
		value += strlen(optional);
	if (!value || !*value || text_starts_with(value, "%(prefix)/"))
		return NULL;
	if (*value != '~')
		return value;
	const char *user = arena_strndup(obeyed->arena, value + 1, strcspn(value + 1, "/"));
	if (*user && !text_equal(user, path_last_name(obeyed->home)))
		return NULL;
	return arena_printf(obeyed->arena, "%s%s", obeyed->home, value + 1 + strlen(user));
}

static void add_file(struct git_obeyed *obeyed, const char *path, unsigned depth);

/* `file` is NULL for a setting from the environment. */
static void add_setting(struct git_obeyed *obeyed, const struct git_setting *setting,
                        const char *file, unsigned depth)
{
	struct arena *arena = obeyed->arena;
	const bool names_hooks =
		text_equal(setting->section, "core") && text_equal(setting->key, "hookspath");
	const bool includes =
		text_equal(setting->key, "path") && (text_equal(setting->section, "include") ||
	                                             text_equal(setting->section, "includeif"));
	const char *path = names_hooks || includes ? path_in(obeyed, setting->value) : NULL;

	VECTOR_PUSH(arena, obeyed->settings, *setting);
	if (path && names_hooks)
		VECTOR_PUSH(arena, obeyed->hooks, path);
	else if (path && *path == '/')
		add_file(obeyed, path, depth + 1);
	else if (path && file)
		add_file(obeyed, path_join(arena, path_parent(arena, file), path), depth + 1);
}

static void add_file(struct git_obeyed *obeyed, const char *path, unsigned depth)
{
	struct buffer text = {.arena = obeyed->arena};
	git_settings settings = {0};
	struct syntax_error error;

	if (text_is_one_of(path, obeyed->files.items, obeyed->files.count))
		return;
	if (depth > MOST_DEPTH || obeyed->files.count >= MOST_FILES) {
		obeyed->incomplete = true;
		return;
	}
	VECTOR_PUSH(obeyed->arena, obeyed->files, path);
	const int failure = file_read(path, MOST_BYTES, &text);
	obeyed->incomplete |= failure == EFBIG;
	if (!failure)
		obeyed->incomplete |=
			!git_config_parse(obeyed->arena, buffer_text(&text), &settings, &error);
	VECTOR_EACH(setting, settings)
		add_setting(obeyed, setting, path, depth);
}

void git_obeyed_add_file(struct git_obeyed *obeyed, const char *path)
{
	add_file(obeyed, path, 0);
}

static const char *variable(const char *const *environment, const char *name)
{
	const size_t length = strlen(name);

	for (; *environment; environment++)
		if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
			return *environment + length + 1;
	return NULL;
}

static void add_variables(struct git_obeyed *obeyed, const char *const *environment)
{
	struct arena *arena = obeyed->arena;

	for (size_t i = 0;; i++) {
		const char *name =
			variable(environment, arena_printf(arena, "GIT_CONFIG_KEY_%zu", i));
		struct git_setting setting = {0};
		if (!name || !git_config_parse_name(arena, name, strlen(name), &setting))
			return;
		setting.value =
			variable(environment, arena_printf(arena, "GIT_CONFIG_VALUE_%zu", i));
		add_setting(obeyed, &setting, NULL, 0);
	}
}

/* One word in single quotes, in which '\'' stands for a quote. NULL if there is none. */
static const char *quoted_word(struct arena *arena, const char **text)
{
	struct buffer word = {.arena = arena};

	for (const char *at = *text, *end; *at == '\'' && (end = strchr(at + 1, '\''));
	     at = end + 3) {
		buffer_add(&word, at + 1, (size_t)(end - at - 1));
		if (end[1] != '\\' || !end[2]) {
			*text = end + 1;
			return buffer_text(&word);
		}
		buffer_add_char(&word, end[2]);
	}
	return NULL;
}

/* How `git -c` passes settings to what it starts: 'name=value' or 'name'='value', between blanks.
 */
static void add_parameters(struct git_obeyed *obeyed, const char *text)
{
	while (text && *(text += strspn(text, " \t\n"))) {
		const char *name = quoted_word(obeyed->arena, &text);
		struct git_setting setting = {0};
		const bool split = *text == '=';
		const size_t length = !name ? 0 : split ? strlen(name) : strcspn(name, "=");
		if (!name || !git_config_parse_name(obeyed->arena, name, length, &setting)) {
			obeyed->incomplete = true;
			return;
		}
		text += split;
		setting.value = split          ? quoted_word(obeyed->arena, &text)
		                : name[length] ? name + length + 1
		                               : NULL;
		add_setting(obeyed, &setting, NULL, 0);
	}
}

/* A variable may turn the usual files off here, but git in another terminal still reads them. */
void git_obeyed_add_user(struct git_obeyed *obeyed, const char *config_home,
                         const char *const *environment)
{
	static const char *const variables[] = {"GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"};

	for (size_t i = 0; i < COUNT_OF(system_files); i++)
		git_obeyed_add_file(obeyed, system_files[i]);
	git_obeyed_add_file(obeyed, path_join(obeyed->arena, config_home, "git/config"));
	git_obeyed_add_file(obeyed, path_join(obeyed->arena, obeyed->home, ".gitconfig"));
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *path = variable(environment, variables[i]);
		if (path && *path == '/' && !text_equal(path, "/dev/null"))
			git_obeyed_add_file(obeyed, path);
	}
	add_variables(obeyed, environment);
	add_parameters(obeyed, variable(environment, "GIT_CONFIG_PARAMETERS"));
}
