#include "policy/rules/git_layout.h"

#include "base/file.h"
#include "base/path.h"
#include "base/sha256.h"
#include "policy/rules/places.h"
#include "policy/rules/roots.h"

#include <limits.h>
#include <sys/stat.h>

/* The path that a file holds after `lead`; NULL if there is no such file. */
static const char *follow_pointer(struct arena *arena, const char *folder, const char *name,
                                  const char *lead)
{
	struct buffer text = {.arena = arena};

	if (file_read(path_join(arena, folder, name), PATH_MAX, &text) != 0 ||
	    !text_starts_with(buffer_text(&text), lead))
		return NULL;
	const char *path = buffer_text(&text) + strlen(lead);
	return roots_resolve(arena, path_clean(arena, folder,
	                                       arena_strndup(arena, path, strcspn(path, "\r\n"))));
}

struct git_layout git_layout_at(struct arena *arena, const char *top)
{
	const char *folder = path_join(arena, top, ".git");
	struct stat status;

	if (stat(folder, &status) != 0)
		return (struct git_layout){0};
	folder = S_ISDIR(status.st_mode) ? roots_resolve(arena, folder)
	                                 : follow_pointer(arena, top, ".git", "gitdir: ");
	if (!folder)
		return (struct git_layout){0};
	const char *common = follow_pointer(arena, folder, "commondir", "");
	return (struct git_layout){top, folder, common ? common : folder};
}

struct git_layout git_layout_around(struct arena *arena, const char *folder)
{
	for (folder = roots_resolve(arena, folder);; folder = path_parent(arena, folder)) {
		const struct git_layout layout = git_layout_at(arena, folder);
		if (!folder[1] || layout.top)
			return layout;
	}
}

/* Anyone can write a .git file that names a repository, so the repository must point back. */
const char *git_layout_main_tree(struct arena *arena, const char *top)
{
	const char *folder = follow_pointer(arena, top, ".git", "gitdir: ");
	const char *back = folder ? follow_pointer(arena, folder, "gitdir", "") : NULL;

	if (!back || !text_equal(path_parent(arena, back), top) ||
	    !text_equal(path_last_name(path_parent(arena, folder)), "worktrees"))
		return top;
	const char *common = path_parent(arena, path_parent(arena, folder));
	struct stat status;
	if (text_equal(path_last_name(common), ".git"))
		return path_parent(arena, common);
	/* A checkout is no bare repository, and commands can make a `worktrees` folder in it. */
	return lstat(path_join(arena, common, ".git"), &status) == 0 ? top : common;
}

const char *git_config_copy_folder(struct arena *arena, const char *state, const char *name,
                                   const char *git)
{
	return arena_printf(arena, "%s/" TICKET_STORE "/%s/%s", state, name,
	                    digest_hex(arena, sha256(git, strlen(git))));
}
