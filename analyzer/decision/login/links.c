/*
 * git quotes what it can't parse in files such as .git/shallow. A commit's hook may write there,
 * so it could leave a link that makes a later git print the login.
 */
#include "analyzer/decision/login/parts.h"

#include "policy/rules/layer_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_DEPTH = 32 };

/* Whether it leads straight to a place that is no login, and that no command can replace. */
static bool is_harmless(struct evaluation *eval, const struct logins *logins, const char *link)
{
	const struct path_roots *roots = &eval->checker->roots;
	char text[PATH_MAX];
	const ssize_t length = readlink(link, text, sizeof text - 1);

	if (length < 0)
		return false;
	text[length] = '\0';
	const char *target = path_clean(eval->arena, path_parent(eval->arena, link), text);
	VECTOR_EACH(use, logins->uses)
		if (grant_is_covered(&use->grants, (struct grant){GRANT_READ, target}))
			return false;
	return text_equal(target, roots_resolve(eval->arena, link)) &&
	       !path_is_within(target, "/proc") && !path_is_within(target, "/dev") &&
	       !path_is_within(target, roots->temp) && !path_is_within(target, roots->workspace) &&
	       access_to_write(&eval->policy->sandbox.filesystem, roots, target).outcome !=
	               ACCESS_GRANTED;
}

/* git quotes neither objects nor hooks. */
static bool is_passed_over(struct arena *arena, const char *folder, const char *name)
{
	return text_equal(name, ".") || text_equal(name, "..") ||
	       (text_ends_with(folder, "/objects") && strlen(name) == 2 &&
	        strspn(name, "0123456789abcdef") == 2) ||
	       (text_equal(name, "hooks") && layer_file_exists(path_join(arena, folder, "HEAD")));
}

static const char *find_below(struct evaluation *eval, const struct logins *logins,
                              const char *folder, unsigned depth)
{
	DIR *listing = depth < MOST_DEPTH ? opendir(folder) : NULL;
	const char *found = NULL;
	struct stat status;

	/* git can open a file in a folder that can't be listed. */
	if (!listing)
		return layer_file_exists(folder) ? folder : NULL;
	for (const struct dirent *entry; !found && (entry = readdir(listing));) {
		if (entry->d_type == DT_REG || is_passed_over(eval->arena, folder, entry->d_name) ||
		    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
			continue;
		const char *path = path_join(eval->arena, folder, entry->d_name);
		if (S_ISDIR(status.st_mode))
			found = find_below(eval, logins, path, depth + 1);
		else if (S_ISLNK(status.st_mode) && !is_harmless(eval, logins, path))
			found = path;
	}
	closedir(listing);
	return found;
}

const char *login_find_link(struct evaluation *eval, const struct logins *logins,
                            const struct login_repository *repository)
{
	return repository->top && eval->checker->roots.workspace
	               ? find_below(eval, logins, roots_resolve(eval->arena, repository->common), 0)
	               : NULL;
}
