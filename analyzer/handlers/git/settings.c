/* Judges a repository's configuration, with all that it includes, and the -c options. */
#include "analyzer/handlers/git/git.h"
#include "analyzer/handlers/git/keys.h"

enum {
	MAX_INCLUDE_DEPTH = 10, /* git's own */
	MAX_INCLUDED_FILES = 64,
	SETTINGS_IN_A_STEP = 16,
};

/* Where settings come from. */
struct source {
	struct git_call *git;
	struct git_repository *repository; /* NULL if there is none */
	const char *file;                  /* as git spells it; NULL for -c */
	unsigned depth;
};

static void refuse(const struct source *source, const struct git_setting *setting,
                   const char *problem)
{
	const struct git_call *git = source->git;
	const char *where = source->file
	                            ? prover_shown_path(git->call->prover,
	                                                path_clean(git->arena, "/", source->file))
	                            : "-c";

	call_unproven(git->call, source->file ? git->span : setting->span, REASON_GIT_CONFIG,
	              "%s sets %s%s%.100s.%s, which %s", where, setting->section,
	              setting->subsection ? "." : "",
	              setting->subsection ? setting->subsection : "", setting->key, problem);
}

static bool is_special_path(const char *path)
{
	return text_starts_with(path, ":(") || text_starts_with(path, "%(");
}

/* NULL, and refused, for ~user, %(prefix), :(optional), and blanks that versions read otherwise. */
static const char *path_of(const struct source *source, const struct git_setting *setting)
{
	const char *path = setting->value, *home = NULL;

	if (path && text_starts_with(path, "~/") &&
	    call_variable(source->git->call, "HOME", &home) && home && *home == '/')
		path = arena_printf(source->git->arena, "%s%s", home, path + 1);
	if (path && *path != '~' && !is_special_path(path) && !strpbrk(path, "\t\r"))
		return path;
	refuse(source, setting, "names a path that isn't known");
	return NULL;
}

void git_read_from_top(const struct git_call *git, const struct git_repository *repository,
                       const char *path, struct span span)
{
	const struct argument file = argument_from(path, span);
	struct call at_top = *git->call;

	if (is_special_path(path))
		call_unproven(git->call, span, REASON_VALUE, "git may read %s as another path",
		              path);
	if (!repository || !repository->top || repository->unusual)
		call_touch(git->call, &file, EFFECT_READ, 0);
	if (!repository || !repository->top)
		return;
	at_top.world = world_in_folder(git->arena, at_top.world, repository->top, repository->top);
	call_touch(&at_top, &file, EFFECT_READ, 0);
}

/* The one hook that a read can start: status and diff may write a refreshed index. */
static void check_index_hook(struct git_call *git, const char *folder, const char *hooks)
{
	struct place hook;

	if ((git->habits & (GIT_COMPARES | GIT_CHANGES)) == GIT_COMPARES &&
	    git_look(git, folder, arena_printf(git->arena, "%s/post-index-change", hooks), &hook) ==
	            GIT_PRESENT)
		git_doubt(git, hook.path, "is a hook that it starts when it refreshes the index");
}

static void judge_hooks(const struct source *source, const struct git_setting *setting)
{
	struct git_call *git = source->git;
	const struct git_repository *repository = source->repository;
	const char *hooks = path_of(source, setting);

	if (!hooks)
		return;
	const char *from = repository && repository->top ? repository->top : git->call->world->cwd;
	if (!from)
		return;
	check_index_hook(git, from, hooks);
}

/* A submodule's names the folder that it is in anyway. */
static void judge_work_tree(const struct source *source, const struct git_setting *setting)
{
	const struct git_repository *repository = source->repository;
	const char *path = path_of(source, setting);
	struct place top;

	if (path && !(repository && repository->top &&
	              git_look(source->git, repository->folder, path, &top) == GIT_PRESENT &&
	              text_equal(top.path, repository->top)))
		refuse(source, setting, "puts the work tree somewhere else");
}

static void judge_file(struct source source, const char *path);

/* Whatever its condition. A relative path starts beside the file's name, not its link's target. */
static void judge_include(const struct source *source, const struct git_setting *setting)
{
	struct git_call *git = source->git;
	const char *path = path_of(source, setting);
	struct source inner = *source;

	if (!path)
		return;
	if (!source->file || ++inner.depth > MAX_INCLUDE_DEPTH ||
	    ++git->files_read > MAX_INCLUDED_FILES)
		refuse(source, setting, "includes more than is followed");
	else
		judge_file(inner, *path == '/'
		                          ? path
		                          : path_join(git->arena,
		                                      path_parent(git->arena, source->file), path));
}

static bool has_harmless_value(const struct git_key *key, const struct git_setting *setting)
{
	return key->harmless &&
	       words_contain(key->harmless, setting->value ? setting->value : "true");
}

/* What changes a repository runs in the sandbox anyway, where a fetch meets the network's wall. */
static bool may_fetch_unchecked(const struct git_call *git)
{
	VECTOR_EACH(option, git->line->outer_options)
		if (text_equal(option->name, "--no-lazy-fetch"))
			return false;
	return !(git->habits & GIT_CHANGES);
}

static bool starts_program(const struct git_call *git, const struct git_key *key,
                           const struct git_setting *setting)
{
	const char *value = setting->value ? setting->value : "true";

	if (key->kind == KEY_ALIAS)
		return *value == '!';
	if (key->kind == KEY_FORMAT)
		return git_format_checks_signature(value);
	if (key->kind == KEY_PROMISOR && !may_fetch_unchecked(git))
		return false;
	if ((key->kind == KEY_PROGRAM_ON_CHANGE && !(git->habits & GIT_CHANGES)) ||
	    (key->kind == KEY_PROGRAM_ON_CONNECT && !(git->habits & GIT_CONNECTS)))
		return false;
	return *value && !has_harmless_value(key, setting);
}

/* git takes the layout from the main file alone. */
static void note_layout(const struct source *source, const struct git_key *key,
                        const struct git_setting *setting)
{
	struct git_repository *repository = source->repository;

	if (!repository || has_harmless_value(key, setting))
		return;
	/* A bare repository's linked worktrees are not bare. */
	if (text_equal(setting->key, "bare") &&
	    !text_equal(repository->folder, repository->common) && source->file &&
	    text_ends_with(source->file, "/config") && !source->depth)
		return;
	repository->unusual = true;
	if (key->kind != KEY_HASH)
		return;
	if (!source->file || source->depth || !text_ends_with(source->file, "/config") ||
	    !setting->value || !words_contain("sha1 sha256", setting->value))
		refuse(source, setting, "leaves the kind of hash in doubt");
	else
		repository->hash =
			text_equal(setting->value, "sha1") ? GIT_HASH_SHA1 : GIT_HASH_SHA256;
}

static void judge_setting(const struct source *source, const struct git_setting *setting)
{
	const struct git_key *key = git_key_of(setting);
	const char *path = NULL;

	source->git->names_submodules |= text_equal(setting->section, "submodule");
	switch (key->kind) {
	case KEY_HARMLESS:
		break;
	case KEY_OWNERS_CHOICE:
		if (!source->file)
			refuse(source, setting,
			       "changes what git stores when it refreshes the index");
		break;
	case KEY_UNKNOWN:
		refuse(source, setting, "may make git start a program");
		break;
	case KEY_FILE:
		if ((path = path_of(source, setting)))
			git_read_from_top(source->git, source->repository, path, source->git->span);
		break;
	case KEY_INCLUDE:
		judge_include(source, setting);
		break;
	case KEY_HOOKS:
		judge_hooks(source, setting);
		break;
	case KEY_WORK_TREE:
		judge_work_tree(source, setting);
		break;
	case KEY_HASH:
	case KEY_LAYOUT:
		note_layout(source, key, setting);
		break;
	default:
		if (starts_program(source->git, key, setting))
			refuse(source, setting, "makes git start a program");
	}
}

static const git_settings *settings_in(struct git_call *git, const char *path, const char *text)
{
	git_settings *settings = *git_remembered(git, 's', path);
	struct syntax_error error;

	if (settings)
		return settings;
	settings = ARENA_NEW(git->arena, git_settings);
	if (git_config_parse(git->arena, text, settings, &error))
		return *git_remembered(git, 's', path) = settings;
	git_doubt(git, path,
	          arena_printf(git->arena, "can't be parsed: line %u: %s",
	                       diagnostic_position(text, strlen(text), error.span.start).line,
	                       error.message));
	return NULL;
}

/* `git config --list` shows any file that is included. */
static bool may_be_shown(const struct source *source, const struct place *file)
{
	const struct argument path = argument_from(file->path, source->git->span);

	if (path_is_within(file->path, source->repository->common) ||
	    path_is_within(file->path, source->repository->folder))
		return true;
	call_touch(source->git->call, &path, EFFECT_READ, 0);
	return path_access_of(source->git->call->prover, file->path, &file->entry, EFFECT_READ)
	               .outcome == ACCESS_GRANTED;
}

static void judge_file(struct source source, const char *path)
{
	struct git_call *git = source.git;
	struct place file;
	const char *text = NULL;

	if (git_file_text(git, "/", path, &file, &text) != GIT_PRESENT)
		return;
	if (!may_be_shown(&source, &file)) {
		git_doubt(git, file.path, "a proof may not read");
		return;
	}
	const git_settings *settings = settings_in(git, file.path, text);
	source.file = path;
	for (size_t i = 0; settings && i < settings->count; i++) {
		if (i % SETTINGS_IN_A_STEP == 0 && !prover_step(git->call->prover, git->span))
			return;
		if (git->habits & GIT_CONNECTS)
			VECTOR_PUSH(git->arena, source.repository->settings, settings->items[i]);
		judge_setting(&source, &settings->items[i]);
	}
}

void git_judge_settings(struct git_call *git, struct git_repository *repository)
{
	const struct source source = {.git = git, .repository = repository};

	if (repository) {
		git->files_read = 0;
		judge_file(source, path_join(git->arena, repository->common, "config"));
		judge_file(source, path_join(git->arena, repository->folder, "config.worktree"));
		check_index_hook(git, repository->common, "hooks");
	}
	VECTOR_EACH(setting, git->overrides)
		judge_setting(&source, setting);
}

void git_read_overrides(struct git_call *git)
{
	VECTOR_EACH(option, git->line->outer_options) {
		if (!text_equal(option->name, "-c") || !option->has_value)
			continue;
		const char *text = option->value.text ? option->value.text : option->value.prefix;
		const char *equals = text ? strchr(text, '=') : NULL;
		struct git_setting setting;
		if (!text ||
		    !git_config_parse_name(git->arena, text, strcspn(text, "="), &setting) ||
		    (!option->value.text &&
		     (!equals || git_key_of(&setting)->kind != KEY_HARMLESS))) {
			call_unproven(git->call, option->span, REASON_GIT_CONFIG,
			              "this setting isn't known, and may make git start a program");
			continue;
		}
		setting.value = equals && option->value.text ? equals + 1 : NULL;
		setting.span = option->span;
		VECTOR_PUSH(git->arena, git->overrides, setting);
	}
}
