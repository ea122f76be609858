#include "cmdcheck/hosts/claude_settings.h"

#include "base/file.h"
#include "cmdcheck/hosts/claude_flags.h"
#include "cmdcheck/hosts/managed.h"
#include "cmdcheck/hosts/settings.h"
#include "grammar/git_index.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/layer_files.h"

#define LOCAL_FILE ".claude/settings.local.json"

enum { STATE_LIMIT = 256 << 20 };

const struct permissions_dialect claude_dialect = {"Bash", "Read", "Edit", false};

struct reader {
	struct arena *arena;
	const char *home;
	const char *places[3]; /* the project, the top of its checkout, and the main checkout */
	claude_sources *sources;
	const char *problem;
};

static void add_file(struct reader *reader, enum claude_tier tier, struct permissions_file file)
{
	struct claude_source source = {.tier = tier, .file = file};
	json_t *settings;
	const char *problem = settings_read(reader->arena, file.path, &source.text, &settings);

	source.settings = settings;
	if (problem && !reader->problem)
		reader->problem = problem;
	if (!problem && settings)
		VECTOR_PUSH(reader->arena, *reader->sources, source);
}

/*
 * Local settings count from the top of the main checkout too, wherever in the repository the chat
 * starts. A path such as /secret in them is taken from each of the places that it could mean.
 */
static void add_local_files(struct reader *reader)
{
	string_list roots = {0};

	for (size_t i = 0; i < COUNT_OF(reader->places); i++) {
		if (i && text_equal(reader->places[i], reader->places[i - 1]))
			continue;
		const char *path = path_join(reader->arena, reader->places[i], LOCAL_FILE);

		VECTOR_PUSH(reader->arena, roots, reader->places[i]);
		VECTOR_EACH(root, roots)
			add_file(reader, CLAUDE_LOCAL,
			         (struct permissions_file){path, *root, *root});
	}
}

static void add_flags(struct reader *reader, const struct claude_flags *flags)
{
	struct arena *arena = reader->arena;
	const char *project = reader->places[0], *given = flags->settings;
	struct claude_source source = {
		CLAUDE_FLAGS, {"Claude Code's flags", project, NULL}, "", .may_loosen = true};

	if (given && given[strspn(given, " \t\n")] == '{') {
		source.settings = json_hold(arena, json_loads(given, 0, NULL));
		VECTOR_PUSH(arena, *reader->sources, source);
	} else if (given && !text_starts_with(given, "/dev/")) {
		/* It can't loosen anything, since it may lie where commands can write. */
		const char *path = path_clean(arena, project, given);
		add_file(reader, CLAUDE_FLAGS,
		         (struct permissions_file){path, path_parent(arena, path), NULL});
	}
	source.settings = flags->as_settings;
	VECTOR_PUSH(arena, *reader->sources, source);
}

static void add_managed_files(struct reader *reader, const char *folder)
{
	string_list paths = {0};

	/* Its copy of what an organisation's server delivers. */
	VECTOR_PUSH(reader->arena, paths, path_join(reader->arena, folder, "remote-settings.json"));
	VECTOR_PUSH(reader->arena, paths, MANAGED_CLAUDE_FILE);
	const char *problem = settings_list(reader->arena, MANAGED_CLAUDE_PARTS, ".json", &paths);
	if (problem && !reader->problem)
		reader->problem = problem;
	VECTOR_EACH(path, paths)
		add_file(reader, CLAUDE_MANAGED,
		         (struct permissions_file){*path, MANAGED_CLAUDE, NULL});
}

static bool project_is_trusted(const struct reader *reader)
{
	struct arena *arena = reader->arena;
	const char *moved = host_path_variable(host_claude.folder_variable);
	struct buffer text = {.arena = arena};

	if (file_read(path_join(arena, moved ? moved : reader->home, ".claude.json"), STATE_LIMIT,
	              &text) != 0)
		return false;
	const json_t *state =
		json_hold(arena, json_loadb(buffer_text(&text), text.length, JSON_ALLOW_NUL, NULL));
	for (size_t i = 0; i < COUNT_OF(reader->places); i++)
		if (json_is_true(json_object_get(
			    json_object_get(json_object_get(state, "projects"), reader->places[i]),
			    "hasTrustDialogAccepted")))
			return true;
	return false;
}

/* False if it may have come with the clone, also through a link or a submodule. */
static bool is_persons_own(struct arena *arena, const char *path)
{
	const char *project = roots_resolve(arena, path_parent(arena, path_parent(arena, path)));
	const char *real = path_join(arena, project, LOCAL_FILE);
	const struct git_layout layout = git_layout_around(arena, project);

	if (!layout.top || !path_is_within(real, layout.top) ||
	    !text_equal(real, roots_resolve(arena, path)))
		return false;
	const char *index_path = path_join(arena, layout.folder, "index");
	const char *name = real + strlen(layout.top) + 1;
	struct git_index *index = git_index_open(arena, index_path);
	if (!index)
		return !layer_file_exists(index_path);
	for (const struct git_index_entry *entry; (entry = git_index_next(index));)
		if (strncasecmp(name, entry->name, entry->name_length) == 0 &&
		    (!name[entry->name_length] || name[entry->name_length] == '/' ||
		     entry->kind == GIT_ENTRY_SPARSE_FOLDER))
			return false;
	return git_index_is_whole(index);
}

static bool would_loosen(const json_t *settings)
{
	const json_t *permissions = json_object_get(settings, "permissions");

	return json_array_size(json_object_get(permissions, "allow")) ||
	       json_array_size(json_object_get(permissions, "additionalDirectories")) ||
	       json_object_get(settings, "sandbox");
}

static bool only_managed_rules_count(const claude_sources *sources)
{
	VECTOR_EACH(source, *sources)
		if (source->tier == CLAUDE_MANAGED &&
		    json_is_true(
			    json_object_get(source->settings, "allowManagedPermissionRulesOnly")))
			return true;
	return false;
}

static void weigh_sources(const struct reader *reader, const char *loaded)
{
	static const char *const names[] = {"user", "project", "local"};
	const bool managed_only = only_managed_rules_count(reader->sources);
	enum { UNKNOWN, NO, YES } trusted = UNKNOWN;

	VECTOR_EACH(source, *reader->sources) {
		const enum claude_tier tier = source->tier;

		source->is_loaded = tier > CLAUDE_LOCAL || !loaded || strstr(loaded, names[tier]);
		source->may_loosen |=
			source->is_loaded && (tier == CLAUDE_USER || tier == CLAUDE_MANAGED);
		if (source->is_loaded && claude_is_of_project(source) &&
		    would_loosen(source->settings)) {
			if (trusted == UNKNOWN)
				trusted = project_is_trusted(reader) ? YES : NO;
			source->may_loosen = trusted == YES ||
			                     (tier == CLAUDE_LOCAL &&
			                      is_persons_own(reader->arena, source->file.path));
		}
		source->allows_count =
			source->may_loosen && (!managed_only || tier == CLAUDE_MANAGED);
	}
}

const char *claude_sources_read(struct arena *arena, const char *project, claude_sources *sources)
{
	struct reader reader = {arena, host_path_variable("HOME"), .sources = sources};

	if (!reader.home)
		return "HOME is not set to an absolute path";
	const char *folder = host_folder(arena, &host_claude, reader.home);
	const struct claude_flags flags = claude_flags_read(arena);
	project = path_clean(arena, "/", project);
	const char *checkout = git_layout_around(arena, project).top;

	reader.places[0] = project;
	reader.places[1] = checkout ? checkout : project;
	reader.places[2] = git_layout_main_tree(arena, reader.places[1]);
	add_file(
		&reader, CLAUDE_USER,
		(struct permissions_file){path_join(arena, folder, "settings.json"), folder, NULL});
	add_file(&reader, CLAUDE_PROJECT,
	         (struct permissions_file){path_join(arena, project, ".claude/settings.json"),
	                                   project, NULL});
	add_local_files(&reader);
	add_flags(&reader, &flags);
	add_managed_files(&reader, folder);
	weigh_sources(&reader, flags.sources);
	return reader.problem;
}

const json_t *claude_setting(const claude_sources *sources, const char *section, const char *key)
{
	const json_t *found = NULL;

	VECTOR_EACH(source, *sources) {
		const json_t *value = json_object_get(
			section ? json_object_get(source->settings, section) : source->settings,
			key);
		if (value && source->is_loaded)
			found = value;
	}
	return found;
}

bool claude_is_of_project(const struct claude_source *source)
{
	return source->tier == CLAUDE_PROJECT || source->tier == CLAUDE_LOCAL;
}

struct permissions_file claude_file_in(const struct claude_source *source, const char *worktree)
{
	return (struct permissions_file){
		source->file.path, claude_is_of_project(source) ? worktree : source->file.root,
		worktree};
}
