#include "runtime/supervise/names.h"

#include <dirent.h>
#include <sys/stat.h>

/*
 * Packages ship settings and are fetched as repositories, and tests make both in folders with
 * random names. Nobody works in those. People do work in build/ and tmp/, so these are guarded.
 */
/* clang-format off */
const char *const names_scratch_folders[] = {
	"node_modules", "site-packages", "bower_components", ".bundle", ".yarn", ".pnpm-store",
	".terraform", ".tox", ".nox", "_deps", "tmp.??????????", "tmp????????", ".tmp??????",
	"pytest-of-*", "trash directory.*", NULL,
};
/* clang-format on */

static size_t hash_of(const char *name)
{
	size_t hash = 0;

	for (; *name && *name != '/'; name++)
		hash = hash * 31 + (unsigned char)(*name | 0x20);
	return hash % NAME_HASHES;
}

static void add_components(struct names *names, const char *path)
{
	while ((path = strchr(path, '/')))
		names->in_plan[hash_of(++path)] = true;
}

static bool has_folders(const struct path_pattern *place)
{
	return place->anchor == ANCHOR_ANYWHERE && strchr(place->text, '/');
}

/* A link at .github would decide what .github/hooks is. */
static bool starts_longer_name(const struct plan *plan, struct arena *arena, const char *path)
{
	const struct path_pattern *place;

	for (size_t i = 0; (place = access_protected_place(&plan->rules, i)); i++) {
		if (!has_folders(place))
			continue;
		for (const char *end = place->text; (end = strchr(end, '/')); end++) {
			const struct path_pattern start = {
				ANCHOR_ANYWHERE,
				arena_strndup(arena, place->text, (size_t)(end - place->text))};
			if (path_pattern_depth(start, plan->roots, path, CASE_FOLDED) ==
			    path_depth(path))
				return true;
		}
	}
	return false;
}

struct names *names_new(const struct plan *plan)
{
	struct names *names = ARENA_NEW(plan->arena, struct names);
	const struct path_pattern *place;

	names->plan = plan;
	names->anywhere = name_filter_with(plan->arena, &plan->rules);
	VECTOR_EACH(step, plan->steps)
		add_components(names, step->path);
	VECTOR_EACH(path, plan->absent)
		add_components(names, *path);
	VECTOR_EACH(absent, plan->absent_names)
		add_components(names, absent->path);
	for (size_t i = 0; (place = access_protected_place(&plan->rules, i)); i++)
		if (has_folders(place))
			add_components(names, path_join(plan->arena, "/", place->text));
	return names;
}

bool names_may_matter(const struct names *names, const char *name)
{
	return names->plan->opened_folders.count || names->in_plan[hash_of(name)] ||
	       name_filter_passes(&names->anywhere, name);
}

/* The innermost; or NULL. */
static const char *project_around(const struct plan *plan, const char *folder)
{
	const char *found = NULL;

	VECTOR_EACH(project, plan->projects)
		if (path_is_within(folder, *project) && (!found || path_is_within(*project, found)))
			found = *project;
	return found;
}

bool names_count_in(const struct names *names, struct arena *arena, const char *folder)
{
	const struct plan *plan = names->plan;
	const char *project = project_around(plan, folder);

	if (!project || plan_view(plan, folder) != VIEW_WRITABLE)
		return false;
	VECTOR_EACH(repository, plan->new_repositories)
		if (path_is_within(folder, *repository))
			return false;
	for (const char *at = folder + strlen(project); *at++ == '/'; at += strcspn(at, "/")) {
		const char *name = arena_strndup(arena, at, strcspn(at, "/"));
		for (size_t i = 0; names_scratch_folders[i]; i++)
			if (path_name_matches(names_scratch_folders[i], name, CASE_EXACT))
				return false;
	}
	/* A protected folder that is writable, such as .git for commits, has its own list. */
	return access_to_write(&plan->rules, plan->roots, folder).outcome != ACCESS_PROTECTED;
}

bool names_is_guarded(const struct names *names, struct arena *arena, const char *path,
                      bool is_link)
{
	const struct plan *plan = names->plan;

	if (!names_may_matter(names, path_last_name(path)))
		return false;
	if (plan_keeps_beside_replaced(plan, path, is_link))
		return true;
	VECTOR_EACH(absent, plan->absent_names)
		if (text_equal(absent->path, path) ||
		    (is_link && path_is_within(absent->path, path)))
			return true;
	return (access_to_write(&plan->rules, plan->roots, path).outcome == ACCESS_PROTECTED ||
	        (is_link && starts_longer_name(plan, arena, path))) &&
	       names_count_in(names, arena, path_parent(arena, path));
}

const struct step *names_wall_at(const struct names *names, const char *path)
{
	VECTOR_EACH(step, names->plan->steps)
		if (step->kind != PLACE_LINK && step->outer < step->view &&
		    step->view <= VIEW_EMPTY && text_equal(step->path, path))
			return step;
	return NULL;
}

static bool leads_to_absent_name(const struct plan *plan, const char *folder)
{
	VECTOR_EACH(absent, plan->absent_names)
		if (path_is_within(absent->path, folder))
			return true;
	return false;
}

const char *names_brought(const struct names *names, struct arena *arena, const char *from,
                          const char *to)
{
	const char *found = NULL;
	struct stat status;

	if (lstat(from, &status) != 0)
		return NULL;
	if (names_is_guarded(names, arena, to, S_ISLNK(status.st_mode)))
		return to;
	if (!S_ISDIR(status.st_mode) ||
	    !(names_count_in(names, arena, to) || leads_to_absent_name(names->plan, to)))
		return NULL;
	DIR *listing = opendir(from);
	if (!listing)
		return NULL;
	for (const struct dirent *entry; !found && (entry = readdir(listing));)
		if (!path_name_is_dots(entry->d_name) &&
		    (entry->d_type != DT_REG || names_may_matter(names, entry->d_name)))
			found = names_brought(names, arena, path_join(arena, from, entry->d_name),
			                      path_join(arena, to, entry->d_name));
	closedir(listing);
	return found;
}
