#include "cmdcheck/session/undo/cover.h"

#include "base/file.h"
#include "cmdcheck/session/undo/project.h"
#include "cmdcheck/session/undo/record.h"
#include "policy/rules/secret_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { SUSPENDED_SECONDS = 600, SPARE_BYTES = 1 << 20, SPARE_FILES = 16 };

static const char *relative(const struct checker *checker, const char *path)
{
	path += strlen(checker->roots.workspace);
	return path + (*path == '/');
}

struct visitor {
	struct arena *arena;
	bool (*objects)(struct visitor *visitor, const char *path, const struct undo_node *node);
	struct undo_project project;
	bool by_git;
	bool ignored_too; /* git may take what looks ignored */
	struct table made, gone;
	const struct checker *checker;
	struct secret_files secrets;
};

/* The first path at or below the node that the visitor objects to; or NULL. */
static const char *objection(struct visitor *visitor, const char *path,
                             const struct undo_node *node)
{
	if (visitor->objects(visitor, path, node))
		return path;
	UNDO_EACH_CHILD(child, node)
	{
		const char *found = objection(
			visitor, *path ? path_join(visitor->arena, path, child->name) : child->name,
			child);
		if (found)
			return found;
	}
	return NULL;
}

static const char *first_objection(struct visitor *visitor, const struct checker *checker,
                                   const undo_tree *tree, const string_list *paths)
{
	VECTOR_EACH(each, *paths) {
		const char *path = relative(checker, *each);
		const struct undo_node *node = undo_tree_find(tree, path);
		visitor->by_git = !*path;
		/* A folder inside build output, where the scan doesn't go. */
		if (!node && undo_project_is_output(&visitor->project, path))
			continue;
		const char *found = node ? objection(visitor, path, node) : path;
		if (found)
			return found;
	}
	return NULL;
}

static bool is_not_kept(struct visitor *visitor, const char *path, const struct undo_node *node)
{
	if ((node->state.keeping && !node->passed_over) || node->state.is_output)
		return false;
	/* git leaves other repositories alone, and what it ignores. */
	return !visitor->by_git || !*path ||
	       !(text_equal(node->name, ".git") ||
	         (!visitor->ignored_too &&
	          undo_project_ignores(&visitor->project, path, S_ISDIR(node->state.mode))));
}

static const char *keeping_problem(struct arena *arena, const struct checker *checker,
                                   const undo_tree *tree, const string_list *paths,
                                   bool ignored_too)
{
	struct visitor visitor = {arena, is_not_kept, .ignored_too = ignored_too,
	                          .project = {arena, &checker->roots, {0}}};
	const char *path = first_objection(&visitor, checker, tree, paths);

	return path ? arena_printf(arena, "undo can't keep %s, which is too large or can't be read",
	                           *path ? path : "the workspace")
	            : NULL;
}

const char *undo_cover_check(struct arena *arena, const struct checker *checker,
                             const undo_tree *tree, const string_list *paths)
{
	return keeping_problem(arena, checker, tree, paths, false);
}

/* A file that was moved is still the person's, and so is one that they have edited. */
static bool is_not_own(struct visitor *visitor, const char *path, const struct undo_node *node)
{
	const struct undo_state *made = table_get(&visitor->made, path, strlen(path));

	if (!made)
		return !node->state.is_output;
	return made->mode != node->state.mode ||
	       (undo_has_content(made) &&
	        (made->size != node->state.size || made->mtime != node->state.mtime ||
	         (made->size &&
	          table_get(&visitor->gone, (const char *)made->content, SHA1_SIZE))));
}

static bool made_by_chat(struct arena *arena, const struct checker *checker, const undo_tree *tree,
                         const string_list *paths)
{
	struct visitor visitor = {arena, is_not_own, .project = {arena, &checker->roots, {0}}};
	struct undo_store *store;
	undo_records own = {0};

	if (undo_store_open(arena, checker, false, &store))
		return false;
	const undo_records all = undo_records_read(store, 0);
	VECTOR_EACH(record, all)
		if (record->chat && text_equal(record->chat, checker->options.chat) &&
		    !undo_record_is_unsure(record))
			VECTOR_PUSH(arena, own, *record);
	undo_changes changes = undo_records_merge(arena, &own);
	VECTOR_EACH(change, changes) {
		const char *content = (const char *)change->before.content;
		if (change->before.mode)
			*table_slot(arena, &visitor.gone, content, SHA1_SIZE) = change;
		else
			*table_slot(arena, &visitor.made, change->path, strlen(change->path)) =
				&change->after;
	}
	VECTOR_EACH(path, *paths)
		if (!table_get(&visitor.made, relative(checker, *path),
		               strlen(relative(checker, *path))))
			return false;
	return !first_objection(&visitor, checker, tree, paths);
}

/* The prover finds these too, but gives up on a very large folder. */
static bool is_guarded(struct visitor *visitor, const char *path, const struct undo_node *node)
{
	const struct checker *checker = visitor->checker;

	return !visitor->by_git && !S_ISDIR(node->state.mode) &&
	       secret_file_access(&visitor->secrets, access_to_write,
	                          &checker->policy->sandbox.filesystem,
	                          path_join(visitor->arena, checker->roots.workspace, path))
	                       .outcome != ACCESS_GRANTED;
}

static const char *guarded_problem(struct arena *arena, const struct checker *checker,
                                   const undo_tree *tree, const string_list *paths)
{
	struct visitor visitor = {arena, is_guarded, .project = {arena, &checker->roots, {0}},
	                          .checker = checker,
	                          .secrets = {.arena = arena, .roots = &checker->roots}};
	const char *path = first_objection(&visitor, checker, tree, paths);

	return path ? arena_printf(arena, "%s is protected or a secret", path) : NULL;
}

static const char *marker_path(struct arena *arena, const struct checker *checker)
{
	return path_join(arena, undo_store_path(arena, &checker->roots), "failed");
}

void undo_cover_suspend(struct arena *arena, const struct checker *checker)
{
	const int file =
		open(marker_path(arena, checker), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (file >= 0)
		close(file);
}

static const char *store_problem(struct arena *arena, const struct checker *checker,
                                 const undo_tree *tree)
{
	const char *folder = marker_path(arena, checker);
	uint64_t bytes = SPARE_BYTES, files = SPARE_FILES;
	struct statvfs disk;
	struct stat status;

	if (stat(folder, &status) == 0 &&
	    status.st_mtime + SUSPENDED_SECONDS > undo_now() / UNDO_NANOSECONDS)
		return "the last record for undo failed";
	do
		folder = path_parent(arena, folder);
	while (stat(folder, &status) != 0 && errno == ENOENT && folder[1]);
	if (access(path_join(arena, folder, "."), W_OK) != 0 || statvfs(folder, &disk) != 0)
		return "the undo store can't be written";
	VECTOR_EACH(node, *tree) {
		const bool copied =
			node->state.keeping == KEPT_IN_STORE && undo_has_content(&node->state);
		bytes += copied ? undo_disk_size(node->state.size) : 0;
		files += copied;
	}
	return bytes > (uint64_t)disk.f_bavail * disk.f_frsize ||
	                       (disk.f_files && files > disk.f_favail)
	               ? "the disk is too full to record it for undo"
	               : NULL;
}

const char *undo_cover_foresee(struct arena *arena, const struct checker *checker,
                               const string_list *paths, const string_list *picked, bool only_own)
{
	static const char not_own[] = "this chat didn't make it";
	struct undo_scan_request request = {.checker = checker};

	if (!checker->policy->undo.enabled)
		return "undo is turned off";
	if (only_own && !checker->options.chat)
		return not_own;
	VECTOR_EACH(path, *paths)
		VECTOR_PUSH(arena, request.places,
		            (struct undo_place){relative(checker, *path), true});
	if (only_own && undo_places_are_whole(&request.places))
		return not_own;
	const undo_tree tree = undo_scan(arena, &request).tree;
	if (only_own && !made_by_chat(arena, checker, &tree, paths))
		return not_own;
	const char *problem = undo_cover_check(arena, checker, &tree, paths);
	if (!problem)
		problem = keeping_problem(arena, checker, &tree, picked, true);
	if (!problem)
		problem = guarded_problem(arena, checker, &tree, paths);
	return problem ? problem : store_problem(arena, checker, &tree);
}
