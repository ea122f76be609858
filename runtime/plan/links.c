/* Following links. A wall goes where a name leads, and the links on the way are held still. */
#include "runtime/plan/plan.h"

#include "base/file.h"
#include "policy/rules/places.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_LIMIT = 40 }; /* as in the kernel */

static enum place_kind kind_of(mode_t mode)
{
	return S_ISDIR(mode) ? PLACE_FOLDER : S_ISSOCK(mode) ? PLACE_SOCKET : PLACE_FILE;
}

void plan_hide_closed_folder(struct plan *plan, const char *folder)
{
	struct stat status;

	/* Another command may have closed one above it since that was looked at. */
	while (lstat(folder, &status) != 0) {
		if (errno != EACCES || !folder[1])
			return;
		folder = path_parent(plan->arena, folder);
	}
	if (S_ISDIR(status.st_mode) && status.st_uid == getuid())
		plan_mark(plan, (struct step){.path = folder, .view = VIEW_EMPTY});
}

/* Most paths that a plan follows begin alike. */
static struct stat_result look_at(struct plan *plan, const char *path)
{
	size_t hash = 0;
	struct stat status;

	for (const char *at = path; *at; at++)
		hash = hash * 31 + (unsigned char)*at;
	struct stat_result *seen = &plan->seen[hash % COUNT_OF(plan->seen)];
	if (!seen->path || !text_equal(seen->path, path)) {
		const bool there = lstat(path, &status) == 0;
		*seen = (struct stat_result){NULL, there ? status.st_mode : 0, errno};
		seen->path = arena_strdup(plan->arena, path);
	}
	return *seen;
}

/* `path` is the folder's and the name, joined. */
static struct stat_result look_into(struct plan *plan, const char *folder, const char *path,
                                    const char *name)
{
	if (path_name_is_dots(name))
		return look_at(plan, path_clean(plan->arena, "/", path));
	if (plan_knows_absent(plan, folder, name))
		return (struct stat_result){arena_strdup(plan->arena, path), 0, ENOENT};
	return look_at(plan, path);
}

bool plan_make_folders(struct plan *plan, const char *path)
{
	memset(plan->seen, 0, sizeof plan->seen);
	plan->listed.count = 0;
	return file_make_folders(path, 0700) == 0;
}

struct trail plan_follow(struct plan *plan, const char *folder, const char *path)
{
	struct arena *arena = plan->arena;
	struct trail trail = {.path = *path == '/' ? "/" : folder};
	char next[PATH_MAX], target[PATH_MAX];

	while (*(path += strspn(path, "/"))) {
		const size_t length = strcspn(path, "/"),
			     head = trail.path[1] ? strlen(trail.path) : 0;
		if (head + length + 2 > sizeof next)
			return (struct trail){NULL, PLACE_ABSENT, trail.links};
		memcpy(next, trail.path, head);
		next[head] = '/';
		memcpy(next + head + 1, path, length);
		next[head + 1 + length] = '\0';
		path += length;
		const struct stat_result seen = look_into(plan, trail.path, next, next + head + 1);
		if (!seen.mode) {
			if (seen.error == EACCES)
				plan_hide_closed_folder(plan, trail.path);
			const bool absent = seen.error == ENOENT || seen.error == ENOTDIR;
			trail.path =
				!absent ? NULL
				: *path ? path_clean(arena, seen.path, path + strspn(path, "/"))
					: seen.path;
			trail.kind = PLACE_ABSENT;
			return trail;
		}
		if (!S_ISLNK(seen.mode)) {
			trail.path = seen.path;
			trail.kind = kind_of(seen.mode);
			continue;
		}
		VECTOR_PUSH(arena, trail.links, seen.path);
		const ssize_t size = readlink(seen.path, target, sizeof target);
		if (size <= 0 || trail.links.count > LINK_LIMIT)
			return (struct trail){NULL, PLACE_ABSENT, trail.links};
		path = arena_printf(arena, "%.*s%s", (int)size, target, path);
		if (*path == '/')
			trail.path = "/";
	}
	return trail;
}

bool plan_distrusts(const struct plan *plan, const struct trail *trail)
{
	struct filesystem_rules widest = plan->rules;

	/* An earlier command may have run under looser settings than this one. */
	widest.workspace_read_only = false;
	widest.shared_temp = true;
	VECTOR_EACH(link, trail->links)
		if (access_to_write(&widest, plan->roots, *link).outcome == ACCESS_GRANTED &&
		    access(path_parent(plan->arena, *link), W_OK) == 0)
			return true;
	return false;
}

void plan_add_rule(struct plan *plan, path_rules *list, const char *path)
{
	VECTOR_PUSH(
		plan->arena, *list,
		(struct path_rule){.pattern = path_pattern_of(plan->arena, path), .written = path});
}

/* A mark would pin the link, and a yes to `rm .envrc` must let it go. */
static bool may_be_replaced(const struct plan *plan, const char *link)
{
	return grant_is_covered(&plan->rules.grants, (struct grant){GRANT_WRITE, link}) &&
	       access_to_write(&plan->rules, plan->roots, path_parent(plan->arena, link)).outcome ==
	               ACCESS_GRANTED;
}

static void mark_trail(struct plan *plan, const struct trail *trail, enum view view, bool grant)
{
	VECTOR_EACH(link, trail->links)
		if (!may_be_replaced(plan, *link))
			plan_mark(plan,
			          (struct step){.path = *link, .kind = PLACE_LINK, .grant = grant});
	if (!trail->path)
		return;
	if (trail->kind != PLACE_ABSENT)
		plan_mark(plan, (struct step){trail->path, trail->kind, view, .grant = grant});
	else if (!grant_is_covered(&plan->rules.grants, (struct grant){GRANT_WRITE, trail->path}))
		VECTOR_PUSH(plan->arena, plan->absent, trail->path);
}

void plan_grant(struct plan *plan, const struct trail *trail, enum view view)
{
	if (trail->kind != PLACE_ABSENT)
		mark_trail(plan, trail, view, true);
}

void plan_guard(struct plan *plan, const struct trail *trail)
{
	mark_trail(plan, trail, VIEW_JUDGED, false);
}

struct trail plan_protect(struct plan *plan, const char *folder, const char *name)
{
	const struct trail trail = plan_follow(plan, folder, name);

	/* A link to a folder above it, such as `.vscode -> .`, must not freeze the whole project.
	 */
	if (trail.links.count && trail.path && !path_is_within(trail.links.items[0], trail.path))
		plan_add_rule(plan, &plan->rules.deny_write, trail.path);
	plan_guard(plan, &trail);
	return trail;
}

static bool target_is_secret(struct plan *plan, const struct trail *trail,
                             const struct path_pattern *place)
{
	/* A folder called .env is a Python environment. */
	const bool folders_too = place->anchor != ANCHOR_ANYWHERE;
	struct stat status;

	if (trail->kind == PLACE_FOLDER)
		return folders_too && !path_is_within(trail->links.items[0], trail->path);
	if (trail->kind == PLACE_ABSENT)
		return folders_too;
	for (size_t i = 0; i < places_secret_exceptions.count; i++)
		if (path_name_matches(places_secret_exceptions.items[i].text,
		                      path_last_name(trail->path), CASE_EXACT))
			return false;
	return stat(trail->path, &status) == 0 && S_ISREG(status.st_mode) &&
	       secret_file_judge(&plan->secret_files, place, trail->path) == SECRECY_SECRET &&
	       !secret_file_is_committed(&plan->secret_files, trail->path);
}

void plan_hide(struct plan *plan, const char *folder, const char *name)
{
	const struct trail trail = plan_follow(plan, folder, name);

	if (trail.links.count && trail.path) {
		const struct access access = access_to_read(&plan->rules, plan->roots,
		                                            path_join(plan->arena, folder, name));
		if (access.outcome != ACCESS_SECRET ||
		    !target_is_secret(plan, &trail, access.builtin))
			return;
		if (secret_file_access(&plan->secret_files, access_to_read, &plan->rules,
		                       trail.path)
		            .outcome != ACCESS_SECRET)
			VECTOR_PUSH(plan->arena, plan->rules.deny_read,
			            (struct path_rule){
					    .pattern = path_pattern_of(plan->arena, trail.path),
					    .written = trail.links.items[0]});
	}
	plan_guard(plan, &trail);
}
