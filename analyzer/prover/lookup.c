/* Which file a command's name leads to, and whether the agent could have put it there. */
#include "analyzer/prover/path_access.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

#include <sys/stat.h>
#include <unistd.h>

/* Searched when there is no PATH; a program named by a path may also be in one of them. */
static const char system_path[] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

static bool is_in_reach(const struct prover *prover, const char *path)
{
	const struct path_roots *roots = prover->request->roots;
	const struct filesystem_rules *rules = &prover->request->policy->sandbox.filesystem;

	return roots_is_in_project(roots, path) || path_is_within(path, roots->temp) ||
	       path_is_within(path, roots->chat_temp) ||
	       (rules->allow_write.count &&
	        access_to_write(rules, roots, path).outcome == ACCESS_GRANTED);
}

enum finding { FOUND_NOTHING, FOUND_INSTALLED, FOUND_IN_REACH };

/* Without the disk, the workspace may hold any program, and a link in HOME may lead there. */
static enum finding look_outside_workspace(struct prover *prover, const char *written)
{
	const struct path_roots *roots = prover->request->roots;
	const char *path = path_clean(prover->arena, "/", written);
	struct stat status;

	if (*written != '/' || path_is_within(path, roots->workspace) ||
	    tree_entry(&prover->tree, path).altered) {
		prover->proof->guessed = true;
		return FOUND_NOTHING;
	}
	if (lstat(path, &status) != 0)
		return FOUND_NOTHING;
	prover->proof->guessed |= S_ISLNK(status.st_mode) && path_is_within(path, roots->home);
	return is_in_reach(prover, path) ? FOUND_IN_REACH : FOUND_INSTALLED;
}

static enum finding look_for(struct prover *prover, const char *cwd, const char *path)
{
	if (prover->tree.unseen)
		return look_outside_workspace(prover, path);
	/* Once the command has changed the tree, each search is made afresh. */
	if (prover->tree.revision)
		prover->tree.work += COST_STAT;
	if (*path == '/' &&
	    path_access_is_changed_privately(prover, path_clean(prover->arena, "/", path), false))
		return FOUND_IN_REACH;
	/* Most folders on PATH don't hold the name, which one system call shows. */
	if (*path == '/' && !prover->tree.revision && access(path, X_OK) != 0)
		return FOUND_NOTHING;
	if (*path != '/' && (!cwd || tree_is_moved(&prover->tree, cwd)))
		return FOUND_IN_REACH;
	const struct resolution found = resolve_path(&prover->tree, cwd, path, true);
	bool exists = false, in_reach = false, is_file = true;

	VECTOR_EACH(link, found.links)
		in_reach |= is_in_reach(prover, link->path) ||
		            path_access_is_changed_privately(prover, link->path, true);
	VECTOR_EACH(place, found.places) {
		exists |= (place->entry.kinds & ~(unsigned)(KIND_ABSENT | KIND_FOLDER)) != 0;
		is_file &= place->entry.kinds == KIND_FILE;
		in_reach |= is_in_reach(prover, place->path);
	}
	/* A closed folder hides nothing that could start, unless a command can open it. */
	if (found.problem)
		return in_reach || !found.closed || is_in_reach(prover, found.closed)
		               ? FOUND_IN_REACH
		               : FOUND_NOTHING;
	if (in_reach && exists)
		return FOUND_IN_REACH;
	return is_file && exists && (!prover->tree.revision || access(path, X_OK) == 0)
	               ? FOUND_INSTALLED
	               : FOUND_NOTHING;
}

struct search {
	enum finding finding;
	const char *path;
	size_t revision;
	bool depends_on_folder;
};

static struct search search_path(struct prover *prover, const char *cwd, const char *folders,
                                 const char *name)
{
	struct search search = {.revision = prover->tree.revision};
	struct buffer path = {.arena = prover->arena};

	for (const char *at = folders;; at++) {
		const size_t length = strcspn(at, ":");
		path.length = 0;
		/* bash expands a tilde here. */
		if (*at == '~' && (length == 1 || at[1] == '/'))
			buffer_printf(&path, "%s%.*s", prover->request->roots->home,
			              (int)length - 1, at + 1);
		else
			buffer_add(&path, length ? at : ".", length ? length : 1);
		buffer_add_char(&path, '/');
		buffer_add_text(&path, name);
		search.path = buffer_text(&path);
		search.depends_on_folder |= *at != '/';
		search.finding = look_for(prover, cwd, search.path);
		if (search.finding == FOUND_NOTHING && *at == '~')
			search.finding =
				look_for(prover, cwd,
			                 arena_printf(prover->arena, "%.*s/%s", (int)length, at,
			                              name)) == FOUND_IN_REACH
					? FOUND_IN_REACH
					: FOUND_NOTHING;
		at += length;
		if (search.finding != FOUND_NOTHING || !*at)
			return search;
	}
}

static const char *inherited_path(const struct prover *prover)
{
	const char *path = variable_inherited(prover->request, "PATH");

	/* Without PATH, bash ends its search in the working folder. */
	return path ? path : "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:.";
}

static struct search find_program(struct prover *prover, const char *cwd, const char *name)
{
	struct disk_cache *shared =
		prover->tree.revision || prover->tree.unseen ? NULL : prover->tree.disk_cache;
	const struct disk_cache_entry *kept = disk_cache_get(shared, CACHED_PROGRAM, name);

	if (kept)
		return (struct search){.finding = (enum finding)kept->facts, .path = kept->bytes};
	struct search *search = table_get(&prover->programs, name, strlen(name));
	if (search && search->revision == prover->tree.revision && !search->depends_on_folder)
		return *search;
	search = ARENA_NEW(prover->arena, struct search);
	*search = search_path(prover, cwd, inherited_path(prover), name);
	*table_slot(prover->arena, &prover->programs, name, strlen(name)) = search;
	if (!search->depends_on_folder)
		disk_cache_put(shared, CACHED_PROGRAM, name,
		               (struct disk_cache_entry){search->finding, search->path,
		                                         strlen(search->path)});
	return *search;
}

bool lookup_finds(struct prover *prover, const char *name)
{
	return find_program(prover, prover->request->cwd, name).finding != FOUND_NOTHING;
}

static bool lists_folder(const char *folders, const char *folder, size_t length)
{
	for (const char *at = folders; at; at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL)
		if (strncmp(at, folder, length) == 0 && (!at[length] || at[length] == ':'))
			return true;
	return false;
}

const char *lookup_doubt(struct call *call, const char *program)
{
	struct prover *prover = call->prover;
	const char *slash = strrchr(program, '/');

	if (slash) {
		const size_t length = (size_t)(slash - program);
		const bool is_listed = *program == '/' && length &&
		                       (lists_folder(system_path, program, length) ||
		                        lists_folder(inherited_path(prover), program, length));
		if (is_listed && look_for(prover, NULL, program) != FOUND_IN_REACH)
			return NULL;
		return arena_printf(call->arena,
		                    "%s is not an installed program, and may do anything", program);
	}
	if (world_variable(call->world, "PATH"))
		return arena_printf(call->arena, "with PATH changed, %s may be any program",
		                    program);
	const struct search search = find_program(prover, call->world->cwd, program);
	if (search.finding != FOUND_IN_REACH)
		return NULL;
	return arena_printf(call->arena, "PATH finds %s at %s, where commands can write", program,
	                    prover_shown_path(prover, search.path));
}
