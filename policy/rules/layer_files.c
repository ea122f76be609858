#include "policy/rules/layer_files.h"

#include "base/sha256.h"
#include "policy/rules/git_layout.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool means_absent(int error)
{
	return error == ENOENT || error == ENOTDIR;
}

bool layer_file_exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 || !means_absent(errno);
}

static bool is_layer_name(const char *name)
{
	return name[0] != '.' && (text_ends_with(name, ".yaml") || text_ends_with(name, ".yml") ||
	                          text_ends_with(name, ".json"));
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void close_listing(void *listing)
{
	closedir(listing);
}

static int add_fragments(struct arena *arena, const char *folder, string_list *files)
{
	DIR *listing = opendir(folder);
	const size_t first = files->count;

	if (!listing)
		return errno;
	arena_defer(arena, close_listing, listing);
	for (;;) {
		errno = 0;
		const struct dirent *entry = readdir(listing);
		if (!entry)
			break;
		if (is_layer_name(entry->d_name))
			VECTOR_PUSH(arena, *files, path_join(arena, folder, entry->d_name));
	}
	const int error = errno;
	if (files->count > first)
		qsort(files->items + first, files->count - first, sizeof *files->items,
		      compare_paths);
	return error;
}

const char *layer_managed_files(struct arena *arena, const char *folder, string_list *files)
{
	if (!layer_file_exists(folder))
		return NULL;
	const char *main_file = path_join(arena, folder, "policy.yaml");
	const char *fragments = path_join(arena, folder, "policy.d");

	if (layer_file_exists(main_file))
		VECTOR_PUSH(arena, *files, main_file);
	const int error = layer_file_exists(fragments) ? add_fragments(arena, fragments, files) : 0;
	return error ? arena_printf(arena, "%s: %s", fragments, strerror(error)) : NULL;
}

const char *layer_user_file(struct arena *arena, const struct path_roots *roots)
{
	return path_join(arena, roots->config, "cmdcheck/policy.yaml");
}

const char *layer_project_file(struct arena *arena, const struct path_roots *roots)
{
	return roots->workspace ? path_join(arena, roots->workspace, ".cmdcheck/policy.yaml")
	                        : NULL;
}

static const char *project_state(struct arena *arena, const struct path_roots *roots,
                                 const char *project, const char *name)
{
	const char *key = digest_hex(arena, sha256(project, strlen(project)));

	return path_join(arena, roots->state,
	                 arena_printf(arena, "cmdcheck/projects/%.32s/%s", key, name));
}

/* A linked worktree that has no such file of its own goes by its repository's. */
static const char *shared_state(struct arena *arena, const struct path_roots *roots,
                                const char *name)
{
	if (!roots->workspace)
		return NULL;
	const char *own = project_state(arena, roots, roots->workspace, name);
	const char *main_tree =
		roots->no_disk ? roots->workspace : git_layout_main_tree(arena, roots->workspace);
	return main_tree == roots->workspace || layer_file_exists(own)
	               ? own
	               : project_state(arena, roots, main_tree, name);
}

const char *layer_own_trust_file(struct arena *arena, const struct path_roots *roots)
{
	return roots->workspace ? project_state(arena, roots, roots->workspace, "trust.json")
	                        : NULL;
}

const char *layer_trust_file(struct arena *arena, const struct path_roots *roots)
{
	return shared_state(arena, roots, "trust.json");
}

const char *layer_answers_file(struct arena *arena, const struct path_roots *roots)
{
	return shared_state(arena, roots, "answers.json");
}

const char *layer_current_bundle(struct arena *arena, const struct path_roots *roots)
{
	if (roots->workspace && layer_file_exists(layer_trust_file(arena, roots)))
		return project_state(arena, roots, roots->workspace, "current.bundle");
	return path_join(arena, roots->state, "cmdcheck/current.bundle");
}
