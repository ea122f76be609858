#include "cmdcheck/session/undo/project.h"

#include "base/file.h"
#include "cmdcheck/session/undo/tree.h"
#include "grammar/git_index.h"

#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>

enum { IGNORE_FILE_LIMIT = 256 << 10 };

/* Only tools write to these. */
static const char *const dependency_names[] = {
	"node_modules", "site-packages", "__pycache__", ".pytest_cache", ".mypy_cache",
	".ruff_cache",  ".tox",          ".nox",        ".venv",         ".pnpm-store",
};

/* People use these names too, so they count only where git ignores them. */
static const char *const build_names[] = {
	"build",       "_build",  "dist",          "out",           "target", "obj",
	"coverage",    "htmlcov", "venv",          "vendor",        "Pods",   "DerivedData",
	".build",      ".cache",  ".gradle",       ".next",         ".nuxt",  ".output",
	".svelte-kit", ".turbo",  ".parcel-cache", ".angular",      ".vite",  ".dart_tool",
	".zig-cache",  "zig-out", ".stack-work",   "dist-newstyle", ".eggs",  "bower_components",
};

struct repository {
	const char *top, *git, *common;
	uint64_t index_stamp;
	bool listed;
	VECTOR(struct undo_tracked) files; /* sorted, as the index is */
};

struct ignore_rule {
	string_list parts; /* a pattern without a slash starts with "**" */
	bool negated, folders_only;
};

enum answer { UNASKED, NO, YES };

struct folder {
	const char *path;
	struct folder *parent;
	struct repository *repository;
	bool is_top, has_rules;
	VECTOR(struct ignore_rule) rules;
	enum answer ignored, output;
};

/* Where a file such as .git or commondir points; NULL if it doesn't. */
static const char *pointer_in(struct arena *arena, const char *folder, const char *name,
                              const char *prefix)
{
	struct buffer text = {.arena = arena};

	if (file_read(path_join(arena, folder, name), PATH_MAX, &text) ||
	    !text_starts_with(buffer_text(&text), prefix))
		return NULL;
	const char *target = buffer_text(&text) + strlen(prefix);
	return path_clean(arena, folder, arena_strndup(arena, target, strcspn(target, "\r\n")));
}

static struct repository *repository_at(struct arena *arena, const char *top)
{
	const char *git = path_join(arena, top, ".git");
	struct stat status;

	if (stat(git, &status) != 0 ||
	    (!S_ISDIR(status.st_mode) && !(git = pointer_in(arena, top, ".git", "gitdir: "))))
		return NULL;
	struct repository *repository = ARENA_NEW(arena, struct repository);
	const char *common = pointer_in(arena, git, "commondir", "");
	*repository = (struct repository){.top = top, .git = git, .common = common ? common : git};
	/* git replaces the index by a rename, and may get the same inode again. */
	if (stat(path_join(arena, git, "index"), &status) == 0)
		repository->index_stamp = (uint64_t)undo_nanoseconds(status.st_ctim) ^
		                          status.st_ino << 32 ^ (uint64_t)status.st_size;
	return repository;
}

static struct folder *folder_at(struct undo_project *project, const char *path)
{
	struct arena *arena = project->arena;
	struct folder *folder = table_get(&project->folders, path, strlen(path));

	if (folder)
		return folder;
	folder = ARENA_NEW(arena, struct folder);
	folder->path = path;
	folder->repository = repository_at(arena, path);
	const char *parent = path_parent(arena, path);
	/* A repository of dot-files in HOME often ignores everything, and isn't this project's. */
	folder->is_top = folder->repository || path_is_within(project->roots->home, parent);
	if (!folder->is_top) {
		folder->parent = folder_at(project, parent);
		folder->repository = folder->parent->repository;
	}
	*table_slot(arena, &project->folders, path, strlen(path)) = folder;
	return folder;
}

static const char *absolute(const struct undo_project *project, const char *path)
{
	const char *workspace = project->roots->workspace;

	return *path ? path_join(project->arena, workspace, path) : workspace;
}

static struct folder *folder_around(struct undo_project *project, const char *path)
{
	return folder_at(project, path_parent(project->arena, path));
}

static void list_files(struct arena *arena, struct repository *repository)
{
	struct git_index *index = git_index_open(arena, path_join(arena, repository->git, "index"));

	repository->listed = true;
	for (const struct git_index_entry *entry; index && (entry = git_index_next(index));)
		VECTOR_PUSH(arena, repository->files,
		            (struct undo_tracked){
				    arena_strndup(arena, entry->name, entry->name_length),
				    entry->hash_kind == GIT_HASH_SHA1 ? entry->hash : NULL,
				    entry->size, entry->mtime_seconds});
}

/* The first tracked file whose path starts with this one. */
static const struct undo_tracked *first_tracked(struct arena *arena, struct repository *repository,
                                                const char *path)
{
	if (!repository)
		return NULL;
	if (!repository->listed)
		list_files(arena, repository);
	const char *name = path + strlen(repository->top) + 1;
	size_t low = 0, high = repository->files.count;
	while (low < high) {
		const size_t middle = (low + high) / 2;
		if (strcmp(repository->files.items[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < repository->files.count &&
	                       text_starts_with(repository->files.items[low].name, name)
	               ? &repository->files.items[low]
	               : NULL;
}

const struct undo_tracked *undo_project_tracked(struct undo_project *project, const char *path)
{
	path = absolute(project, path);
	struct repository *repository = folder_around(project, path)->repository;
	const struct undo_tracked *file = first_tracked(project->arena, repository, path);

	return file && text_equal(file->name, path + strlen(repository->top) + 1) ? file : NULL;
}

bool undo_project_has_blob(struct undo_project *project, const char *path, const uint8_t *name)
{
	const struct undo_tracked *file = undo_project_tracked(project, path);

	return file && file->content && memcmp(file->content, name, SHA1_SIZE) == 0;
}

uint64_t undo_project_index_stamp(struct undo_project *project, const char *folder)
{
	const struct repository *repository =
		folder_at(project, absolute(project, folder))->repository;

	return repository ? repository->index_stamp : 0;
}

const char *undo_project_objects(struct undo_project *project, const char *path)
{
	const struct repository *repository =
		folder_around(project, absolute(project, path))->repository;

	return repository ? path_join(project->arena, repository->common, "objects") : NULL;
}

static string_list split(struct arena *arena, const char *text, const char *separators)
{
	string_list parts = {0};

	while (*(text += strspn(text, separators))) {
		const size_t length = strcspn(text, separators);
		VECTOR_PUSH(arena, parts, arena_strndup(arena, text, length));
		text += length;
	}
	return parts;
}

static void add_rule(struct arena *arena, struct folder *folder, const char *line)
{
	struct ignore_rule rule = {.negated = *line == '!'};
	size_t length = strlen(line += rule.negated);

	while (length && line[length - 1] == ' ' && (length < 2 || line[length - 2] != '\\'))
		length--;
	rule.folders_only = length && line[length - 1] == '/';
	length -= rule.folders_only;
	if (!length)
		return;
	const char *pattern = arena_strndup(arena, line, length);
	pattern = arena_printf(arena, "%s%s%s", strchr(pattern, '/') ? "" : "**/", pattern,
	                       text_ends_with(pattern, "/**") ? "/*" : "");
	rule.parts = split(arena, pattern, "/");
	VECTOR_PUSH(arena, folder->rules, rule);
}

static void read_rules(struct arena *arena, struct folder *folder, const char *place,
                       const char *name)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct buffer buffer = {.arena = arena};

	if (file_read(path_join(arena, place, name), IGNORE_FILE_LIMIT, &buffer))
		return;
	const char *text = buffer_text(&buffer);
	text += text_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
	const string_list lines = split(arena, text, "\r\n");
	VECTOR_EACH(line, lines)
		if (**line != '#')
			add_rule(arena, folder, *line);
}

/* The last "**" takes one more name each time that the rest fails to match. */
static bool parts_match(const string_list *pattern, const string_list *names)
{
	size_t part = 0, name = 0, retry_part = 0, retry_name = 0;

	while (name < names->count) {
		const char *text = part < pattern->count ? pattern->items[part] : NULL;
		if (text && text_equal(text, "**")) {
			retry_part = ++part;
			retry_name = name;
		} else if (text && fnmatch(text, names->items[name], 0) == 0) {
			part++;
			name++;
		} else if (retry_part) {
			part = retry_part;
			name = ++retry_name;
		} else {
			return false;
		}
	}
	return part == pattern->count;
}

static bool folder_is_ignored(struct undo_project *project, struct folder *folder);

static bool is_ignored(struct undo_project *project, struct folder *around, const char *path,
                       bool is_folder)
{
	struct arena *arena = project->arena;

	if (folder_is_ignored(project, around))
		return true;
	for (struct folder *folder = around; folder; folder = folder->parent) {
		if (!folder->has_rules && folder->is_top && folder->repository) {
			read_rules(arena, folder, project->roots->config, "git/ignore");
			read_rules(arena, folder, folder->repository->common, "info/exclude");
		}
		if (!folder->has_rules)
			read_rules(arena, folder, folder->path, ".gitignore");
		folder->has_rules = true;
		if (!folder->rules.count)
			continue;
		const string_list names = split(arena, path + strlen(folder->path), "/");
		for (size_t i = folder->rules.count; i--;) {
			const struct ignore_rule *rule = &folder->rules.items[i];
			if ((is_folder || !rule->folders_only) && parts_match(&rule->parts, &names))
				return !rule->negated;
		}
	}
	return false;
}

static bool is_below_workspace(const struct undo_project *project, const struct folder *folder)
{
	return folder->parent && path_is_within(folder->parent->path, project->roots->workspace);
}

static bool folder_is_ignored(struct undo_project *project, struct folder *folder)
{
	if (folder->ignored == UNASKED)
		folder->ignored =
			is_below_workspace(project, folder) &&
					is_ignored(project, folder->parent, folder->path, true)
				? YES
				: NO;
	return folder->ignored == YES;
}

bool undo_project_ignores(struct undo_project *project, const char *path, bool is_folder)
{
	path = absolute(project, path);
	struct folder *around = folder_around(project, path);
	const char *inside = is_folder ? arena_printf(project->arena, "%s/", path) : path;

	/* No rule applies to what git tracks. */
	return is_ignored(project, around, path, is_folder) &&
	       !(is_folder ? first_tracked(project->arena, around->repository, inside)
	                   : undo_project_tracked(project,
	                                          path + strlen(project->roots->workspace) + 1));
}

bool undo_project_names_output(const char *name)
{
	return TEXT_IN(name, dependency_names) || TEXT_IN(name, build_names);
}

static bool folder_is_output(struct undo_project *project, struct folder *folder)
{
	const char *name = path_last_name(folder->path);

	if (folder->output != UNASKED || !is_below_workspace(project, folder))
		return folder->output == YES;
	const bool output = folder_is_output(project, folder->parent) ||
	                    ((TEXT_IN(name, dependency_names) ||
	                      (TEXT_IN(name, build_names) && folder_is_ignored(project, folder))) &&
	                     !first_tracked(project->arena, folder->repository,
	                                    arena_printf(project->arena, "%s/", folder->path)));
	folder->output = output ? YES : NO;
	return output;
}

bool undo_project_is_output(struct undo_project *project, const char *folder)
{
	return folder_is_output(project, folder_at(project, absolute(project, folder)));
}
