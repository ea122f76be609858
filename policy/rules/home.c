/* Questions to a view of HOME. Nothing here looks at the disk. */
#include "policy/rules/home.h"

#include "policy/rules/places.h"

#include <strings.h>

/* The length of the longest of the folders that holds the path, or 0. */
static size_t longest_around(const string_list *folders, const char *path)
{
	size_t longest = 0;

	VECTOR_EACH(folder, *folders)
		if (path_is_within(path, *folder) && strlen(*folder) > longest)
			longest = strlen(*folder);
	return longest;
}

bool home_closes_by_name(const struct path_roots *roots, const char *path)
{
	static const char library[] = "/Library";

	if (!roots->home[1] || !path_is_within(path, roots->home))
		return false;
	const char *below = path + strlen(roots->home);
	return text_starts_with(below, "/.") ||
	       (strncasecmp(below, library, strlen(library)) == 0 &&
	        strchr("/", below[strlen(library)]));
}

bool home_closes(const struct home_view *view, const struct path_roots *roots, const char *path)
{
	const size_t closed = view ? longest_around(&view->closed, path) : 0;

	if (!closed && !home_closes_by_name(roots, path))
		return false;
	const size_t opened = view ? longest_around(&view->opened, path) : 0;
	if (opened || closed)
		return closed > opened;
	for (size_t i = 0; i < places_toolchain.count; i++)
		if (path_pattern_depth(places_toolchain.items[i], roots, path, CASE_EXACT) >= 0)
			return false;
	return true;
}

bool home_differs_below(const struct home_view *view, const struct path_roots *roots,
                        const char *folder)
{
	if (!view)
		return path_is_within(roots->home, folder);
	VECTOR_EACH(closed, view->closed)
		if (path_is_within(*closed, folder))
			return true;
	VECTOR_EACH(copy, view->copies)
		if (path_is_within(copy->path, folder))
			return true;
	return path_is_within(roots->home, folder);
}

const struct home_copy *home_copy_at(const struct home_view *view, const char *path)
{
	for (size_t i = 0; view && i < view->copies.count; i++) {
		const struct home_copy *copy = &view->copies.items[i];
		if (text_equal(copy->name, path) || text_equal(copy->path, path))
			return copy;
	}
	return NULL;
}
