/*
 * git and npm quote what they can't parse, in files such as .git/shallow and package.json. Another
 * command could put a link to the login there at any time, so a step that has a login follows no
 * link in the project. This file finds the links that git would have to follow.
 */
#include "analyzer/decision/login/parts.h"

#include "policy/rules/layer_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { MOST_DEPTH = 32 };

/* git quotes neither objects nor hooks. */
static bool is_passed_over(struct arena *arena, const char *folder, const char *name)
{
	return text_equal(name, ".") || text_equal(name, "..") ||
	       (text_ends_with(folder, "/objects") && strlen(name) == 2 &&
	        strspn(name, "0123456789abcdef") == 2) ||
	       (text_equal(name, "hooks") && layer_file_exists(path_join(arena, folder, "HEAD")));
}

static const char *find_below(struct arena *arena, const char *folder, unsigned depth)
{
	DIR *listing = depth < MOST_DEPTH ? opendir(folder) : NULL;
	const char *found = NULL;
	struct stat status;

	/* git can open a file in a folder that can't be listed. */
	if (!listing)
		return layer_file_exists(folder) ? folder : NULL;
	for (const struct dirent *entry; !found && (entry = readdir(listing));) {
		if (entry->d_type == DT_REG || is_passed_over(arena, folder, entry->d_name) ||
		    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
			continue;
		const char *path = path_join(arena, folder, entry->d_name);
		if (S_ISDIR(status.st_mode))
			found = find_below(arena, path, depth + 1);
		else if (S_ISLNK(status.st_mode))
			found = path;
	}
	closedir(listing);
	return found;
}

const char *login_find_link(struct evaluation *eval, const struct login_repository *repository)
{
	struct stat status;

	if (!repository->top || !eval->checker->roots.workspace)
		return NULL;
	const char *own = path_join(eval->arena, repository->top, ".git");
	return lstat(own, &status) == 0 && S_ISLNK(status.st_mode)
	               ? own
	               : find_below(eval->arena, repository->common, 0);
}

string_list login_linkless_folders(struct evaluation *eval)
{
	const char *workspace = eval->checker->roots.workspace;
	const char *common = login_repository_at(eval, workspace)->common;
	string_list folders = {0};

	if (workspace)
		VECTOR_PUSH(eval->arena, folders, workspace);
	if (common && !path_is_within(common, workspace))
		VECTOR_PUSH(eval->arena, folders, common);
	return folders;
}
