#include "policy/rules/shared_folders.h"

#include "base/file.h"
#include "policy/rules/layer_files.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

static const char mark_name[] = "shared";

static const char *mark_beside(struct arena *arena, const char *trust_file)
{
	return trust_file ? path_join(arena, path_parent(arena, trust_file), mark_name) : NULL;
}

const char *shared_folder_mark(struct arena *arena, const struct path_roots *roots)
{
	return mark_beside(arena, layer_own_trust_file(arena, roots));
}

static bool read_mark(struct arena *arena, const struct path_roots *roots, const char *mark,
                      struct shared_folder *folder)
{
	struct buffer content = {.arena = arena};
	struct path_roots its = *roots;
	char real[PATH_MAX];

	if (file_read(mark, PATH_MAX, &content) != 0)
		return false;
	its.workspace = buffer_text(&content);
	*folder = (struct shared_folder){its.workspace, layer_own_trust_file(arena, &its)};
	return text_equal(mark_beside(arena, folder->trust_file), mark) &&
	       layer_file_exists(folder->trust_file) && realpath(folder->path, real) &&
	       text_equal(real, folder->path);
}

static int compare_folders(const void *left, const void *right)
{
	return strcmp(((const struct shared_folder *)left)->path,
	              ((const struct shared_folder *)right)->path);
}

static void close_listing(void *listing)
{
	closedir(listing);
}

shared_folders shared_folders_list(struct arena *arena, const struct path_roots *roots)
{
	/* For a linked worktree this may be its repository's, which is then no other folder. */
	const char *own = mark_beside(arena, layer_trust_file(arena, roots));
	shared_folders folders = {0};

	if (!own || !layer_file_exists(own))
		return folders;
	const char *projects = path_parent(arena, path_parent(arena, own));
	DIR *listing = opendir(projects);
	if (!listing)
		return folders;
	arena_defer(arena, close_listing, listing);
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const char *mark =
			arena_printf(arena, "%s/%s/%s", projects, entry->d_name, mark_name);
		struct shared_folder folder;
		if (!text_equal(mark, own) && read_mark(arena, roots, mark, &folder))
			VECTOR_PUSH(arena, folders, folder);
	}
	if (folders.count)
		qsort(folders.items, folders.count, sizeof *folders.items, compare_folders);
	return folders;
}
