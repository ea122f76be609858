#include "cmdcheck/session/undo/scan.h"

#include "cmdcheck/session/undo/project.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* docs/undo.md lists these. */
enum {
	MOST_NODES = 1000000,
	MOST_LEVELS = 200,
	MOST_IGNORED_NAMES = 2000,
	IGNORED_FILE_LIMIT = 16 << 20,
	COMPARED_BYTES = 256 << 20,
	SHARE_OF_ROOM = 4, /* no file takes more, so that large files can't crowd out small ones */
};

/* The places that lead through one name. */
struct branch {
	bool recursive;
	struct table by_name;
	string_list names;
};

struct linked_file {
	string_list paths;
	nlink_t links;
};

struct walk {
	struct arena *arena;
	const struct undo_scan_request *request;
	struct undo_scan result;
	struct undo_project project;
	struct buffer path, scratch;
	const char *own_state; /* relative, if it lies in the workspace */
	int64_t began;
	uint64_t room, compared;
	struct table by_inode;
	VECTOR(struct linked_file *) linked;
};

/* One name, as it is met. */
struct entry {
	int folder;
	const char *name;
	const struct undo_node *old; /* or NULL */
	const struct branch *branch; /* NULL inside a recursive place */
	unsigned level;
	bool in_output;
	uint64_t index_stamp;
	bool index_changed; /* since `old` */
};

static struct undo_node node_of(const struct walk *walk, const char *name,
                                const struct stat *status)
{
	struct undo_node node = {
		.name = name,
		.state = {.mode = status->st_mode, .mtime = undo_nanoseconds(status->st_mtim)},
		.inode = status->st_ino,
		.ctime = undo_nanoseconds(status->st_ctim)};

	node.state.size = undo_has_content(&node.state) ? (uint64_t)status->st_size : 0;
	node.recent = node.ctime >= walk->began - undo_tick(status->st_ctim);
	return node;
}

static bool has_same_data(const struct undo_node *old, const struct undo_node *node)
{
	return old && old->inode == node->inode && old->state.size == node->state.size &&
	       old->state.mtime == node->state.mtime;
}

/* A command can set mtime, but not ctime. */
static bool is_unchanged(const struct undo_node *old, const struct undo_node *node)
{
	return has_same_data(old, node) && !old->recent && old->ctime == node->ctime &&
	       old->state.mode == node->state.mode;
}

/* The walk's path ends at the folder that is being read. */
static const char *path_of(struct walk *walk, const char *name)
{
	return walk->path.length ? path_join(walk->arena, buffer_text(&walk->path), name) : name;
}

static bool has_room_for(struct walk *walk, const struct entry *entry, const char *path,
                         uint64_t size)
{
	return size <= UNDO_FILE_LIMIT && size <= walk->room / SHARE_OF_ROOM &&
	       (size <= IGNORED_FILE_LIMIT || entry->branch ||
	        !undo_project_ignores(&walk->project, path, false));
}

static void take_room(struct walk *walk, uint64_t size)
{
	const uint64_t used = undo_disk_size(size);

	walk->room -= used < walk->room ? used : walk->room;
}

/* Reads and names the content. A file is left open in `*file`. */
static const char *read_content(struct walk *walk, const struct entry *entry,
                                struct undo_state *state, int *file)
{
	char *bytes = undo_content_room(&walk->scratch, state->size + 1);
	ssize_t got = -1;

	if (S_ISLNK(state->mode))
		got = readlinkat(entry->folder, entry->name, bytes, state->size + 1);
	else if ((*file = openat(entry->folder, entry->name,
	                         O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) >= 0)
		got = pread(*file, bytes, state->size, 0);
	if (got < 0 || (uint64_t)got != state->size)
		return NULL;
	undo_content_name(&walk->scratch, state);
	return bytes;
}

static enum undo_keeping store_content(struct walk *walk, struct undo_state *state,
                                       const char *bytes, int file)
{
	state->keeping = KEPT_IN_STORE;
	const int error = bytes ? undo_content_add(walk->request->store, state, bytes, file) : 0;

	if (error) {
		walk->result.error = walk->result.error ? walk->result.error : error;
		return KEPT_NOWHERE;
	}
	take_room(walk, state->size);
	return KEPT_IN_STORE;
}

/*
 * A file is left to git only if its bytes are the blob's. The index alone doesn't show that, as a
 * filter or a change of line endings may lie between the two. Its word is taken only where a first
 * scan would otherwise take too long, and a blob of another size is then never restored.
 */
static enum undo_keeping keep(struct walk *walk, const struct entry *entry, struct undo_node *node)
{
	struct undo_state *state = &node->state;
	const char *path = path_of(walk, entry->name);
	const bool fits = has_room_for(walk, entry, path, state->size);
	const struct undo_tracked *tracked =
		entry->branch && fits ? NULL : undo_project_tracked(&walk->project, path);
	const char *blob = tracked && state->size <= UNDO_FILE_LIMIT ? tracked->content : NULL;
	const bool looks_clean = blob && tracked->size == state->size &&
	                         tracked->mtime_seconds == state->mtime / UNDO_NANOSECONDS;
	enum undo_keeping keeping = KEPT_NOWHERE;
	int file = -1;

	if (!fits && !looks_clean)
		return KEPT_NOWHERE;
	if (looks_clean && (!walk->request->store ||
	                    (walk->compared > COMPARED_BYTES && !entry->old && !node->recent))) {
		memcpy(state->content, blob, SHA1_SIZE);
		return KEPT_IN_GIT;
	}
	if (!walk->request->store)
		return S_ISLNK(state->mode) || faccessat(entry->folder, entry->name, R_OK, 0) == 0
		               ? store_content(walk, state, NULL, -1)
		               : KEPT_NOWHERE;
	const char *bytes = read_content(walk, entry, state, &file);
	walk->compared += looks_clean ? undo_disk_size(state->size) : 0;
	if (bytes && blob && memcmp(blob, state->content, SHA1_SIZE) == 0) {
		keeping = KEPT_IN_GIT;
	} else if (bytes && fits) {
		keeping = store_content(walk, state, bytes, file);
	} else if (!bytes && has_same_data(entry->old, node)) { /* after chmod 0 */
		memcpy(state->content, entry->old->state.content, SHA1_SIZE);
		keeping = entry->old->state.keeping;
	}
	if (file >= 0)
		close(file);
	return keeping;
}

static void note_hard_link(struct walk *walk, const char *name, const struct stat *status)
{
	const uint64_t key[] = {(uint64_t)status->st_dev, status->st_ino};
	void **slot = table_slot(walk->arena, &walk->by_inode, (const char *)key, sizeof key);
	struct linked_file *file = *slot;

	if (!file) {
		*slot = file = ARENA_NEW(walk->arena, struct linked_file);
		file->links = status->st_nlink;
		VECTOR_PUSH(walk->arena, walk->linked, file);
	}
	VECTOR_PUSH(walk->arena, file->paths, path_of(walk, name));
}

static bool has_more_names(struct arena *arena, int parent, const char *name, size_t *left,
                           unsigned level)
{
	const string_list names = undo_list_folder(arena, parent, name);

	if (names.count > *left || level > MOST_LEVELS)
		return true;
	*left -= names.count;
	const int folder =
		names.count ? openat(parent, name, O_RDONLY | O_NOFOLLOW | O_DIRECTORY | O_CLOEXEC)
			    : -1;
	bool more = false;
	for (size_t i = 0; folder >= 0 && i < names.count && !more; i++)
		more = !undo_project_names_output(names.items[i]) &&
		       has_more_names(arena, folder, names.items[i], left, level + 1);
	if (folder >= 0)
		close(folder);
	return more;
}

static bool may_enter(struct walk *walk, const struct entry *entry)
{
	return entry->level <= MOST_LEVELS && walk->result.tree.count <= MOST_NODES &&
	       walk->path.length + NAME_MAX + NAME_MAX <= PATH_MAX &&
	       !text_equal(entry->name, ".git") &&
	       !(walk->own_state && text_equal(path_of(walk, entry->name), walk->own_state));
}

static bool is_worth_reading(struct walk *walk, const struct entry *entry,
                             const struct undo_node *node)
{
	const struct undo_node *old = entry->old;
	const bool was_read =
		old && S_ISDIR(old->state.mode) && old->state.keeping && !old->partial;
	size_t left = MOST_IGNORED_NAMES;

	if (!may_enter(walk, entry))
		return false;
	if (!entry->level || (was_read && walk->request->after_command) || node->partial)
		return true;
	if (node->state.is_output)
		return false;
	if (is_unchanged(old, node) && !old->closed && !old->state.is_output &&
	    (!was_read || old->below <= MOST_IGNORED_NAMES))
		return was_read;
	return !undo_project_ignores(&walk->project, path_of(walk, entry->name), true) ||
	       !has_more_names(walk->arena, entry->folder, entry->name, &left, entry->level);
}

static void visit(struct walk *walk, const struct entry *entry);

static void visit_names(struct walk *walk, const struct entry *parent, struct entry entry,
                        const string_list *names)
{
	const struct undo_node *folder = parent->old, *old = folder ? folder + 1 : NULL;

	VECTOR_EACH(name, *names) {
		while (old && old <= folder + folder->below && strcmp(old->name, *name) < 0)
			old += old->below + 1;
		entry.name = *name;
		entry.old = old && old <= folder + folder->below && text_equal(old->name, *name)
		                    ? old
		                    : NULL;
		entry.branch = parent->branch
		                       ? table_get(&parent->branch->by_name, *name, strlen(*name))
		                       : NULL;
		visit(walk, &entry);
	}
}

static void read_folder(struct walk *walk, struct entry parent, int folder,
                        const struct undo_node *node)
{
	struct entry entry = {.folder = folder,
	                      .level = parent.level + 1,
	                      .in_output = node->state.is_output,
	                      .index_stamp = node->index_stamp,
	                      .index_changed =
	                              !parent.old || parent.old->index_stamp != node->index_stamp};
	const size_t length = walk->path.length;

	if (parent.level) {
		buffer_add_text(&walk->path, length ? "/" : "");
		buffer_add_text(&walk->path, parent.name);
	}
	if (node->partial) {
		visit_names(walk, &parent, entry, &parent.branch->names);
	} else if (is_unchanged(parent.old, node) && parent.old->state.keeping &&
	           !parent.old->partial && !parent.branch) {
		UNDO_EACH_CHILD(old, parent.old)
		{
			entry.name = old->name;
			entry.old = old;
			visit(walk, &entry);
		}
	} else {
		const string_list names = undo_list_folder(walk->arena, folder, ".");
		visit_names(walk, &parent, entry, &names);
	}
	walk->path.length = length;
}

static uint64_t index_stamp_of(struct walk *walk, const struct entry *entry,
                               const struct undo_node *node)
{
	bool may_be_top = !entry->level || !is_unchanged(entry->old, node);

	if (!may_be_top) {
		UNDO_EACH_CHILD(child, entry->old)
		{
			const int order = strcmp(child->name, ".git");
			may_be_top = order == 0;
			if (order >= 0)
				break;
		}
	}
	return may_be_top ? undo_project_index_stamp(&walk->project,
	                                             entry->level ? path_of(walk, entry->name) : "")
	                  : entry->index_stamp;
}

static void visit_folder(struct walk *walk, struct entry entry, struct undo_node node)
{
	undo_tree *tree = &walk->result.tree;
	const size_t index = tree->count;
	int folder = -1;

	node.state.is_output |= entry.level && undo_project_names_output(entry.name) &&
	                        undo_project_is_output(&walk->project, path_of(walk, entry.name));
	node.partial =
		entry.branch && (!entry.branch->recursive ||
	                         (walk->request->after_command && entry.old && entry.old->partial));
	bool reads = is_worth_reading(walk, &entry, &node);
	/* Named files are kept also in a folder that is otherwise passed over. */
	if (!reads && entry.branch && entry.branch->names.count && may_enter(walk, &entry))
		reads = node.partial = node.passed_over = true;
	if (reads) {
		const bool may_search = node.state.mode & S_IXUSR || geteuid() == 0;
		folder = may_search ? openat(entry.folder, entry.name,
		                             O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
		                    : -1;
		node.closed = folder < 0 && (!may_search || errno == EACCES);
	}
	node.state.keeping = folder < 0 ? KEPT_NOWHERE : KEPT_IN_STORE;
	node.index_stamp = folder < 0 ? 0 : index_stamp_of(walk, &entry, &node);
	walk->result.differs |= !is_unchanged(entry.old, &node) ||
	                        entry.old->index_stamp != node.index_stamp ||
	                        entry.old->state.keeping != node.state.keeping;
	node.name = entry.level ? node.name : "";
	VECTOR_PUSH(walk->arena, *tree, node);
	if (folder < 0)
		return;
	if (entry.branch && entry.branch->recursive && !entry.branch->names.count)
		entry.branch = NULL;
	read_folder(walk, entry, folder, &node);
	close(folder);
	tree->items[index].below = (uint32_t)(tree->count - index - 1);
}

/* git may collect a blob once the index no longer names it, and may have got a stored file. */
static bool is_still_kept(struct walk *walk, const struct entry *entry)
{
	const struct undo_state *old = &entry->old->state;

	if (!old->keeping || !entry->index_changed)
		return old->keeping;
	return (old->keeping == KEPT_IN_GIT) ==
	       undo_project_has_blob(&walk->project, path_of(walk, entry->name), old->content);
}

static void visit(struct walk *walk, const struct entry *entry)
{
	struct stat status;

	/* git's own files change all the time, and are never restored. */
	if ((*entry->name == '.' && entry->level == 1 && text_equal(entry->name, ".git")) ||
	    fstatat(entry->folder, entry->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
		return;
	struct undo_node node = node_of(walk, entry->name, &status);
	node.state.is_output = entry->in_output;
	if (S_ISDIR(status.st_mode)) {
		visit_folder(walk, *entry, node);
		return;
	}
	if (S_ISREG(status.st_mode) && status.st_nlink > 1)
		note_hard_link(walk, entry->name, &status);
	const bool unchanged = is_unchanged(entry->old, &node);
	if (unchanged && is_still_kept(walk, entry)) {
		node.state.keeping = entry->old->state.keeping;
		memcpy(node.state.content, entry->old->state.content, SHA1_SIZE);
	} else if (undo_has_content(&node.state)) {
		if (entry->old && entry->old->state.keeping == KEPT_IN_STORE &&
		    undo_has_content(&entry->old->state))
			walk->room += undo_disk_size(entry->old->state.size);
		node.state.keeping = (uint8_t)keep(walk, entry, &node);
		walk->result.differs |=
			!unchanged || node.state.keeping != entry->old->state.keeping;
	} else if (S_ISFIFO(status.st_mode)) {
		node.state.keeping = KEPT_IN_STORE;
	} else {
		return; /* a socket or a device holds nothing */
	}
	VECTOR_PUSH(walk->arena, walk->result.tree, node);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const struct branch *branches_of(struct arena *arena, const undo_places *places)
{
	struct branch *root = ARENA_NEW(arena, struct branch);
	VECTOR(struct branch *) all = {0};

	VECTOR_PUSH(arena, all, root);
	VECTOR_EACH(place, *places) {
		struct branch *branch = root;
		for (const char *rest = place->path; *rest; rest += *rest == '/') {
			const size_t length = strcspn(rest, "/");
			void **slot = table_slot(arena, &branch->by_name, rest, length);
			if (!*slot) {
				*slot = ARENA_NEW(arena, struct branch);
				VECTOR_PUSH(arena, all, *slot);
				VECTOR_PUSH(arena, branch->names,
				            arena_strndup(arena, rest, length));
			}
			branch = *slot;
			rest += length;
		}
		branch->recursive |= place->recursive;
	}
	/* A folder comes before its entries in this list. */
	VECTOR_EACH(each, all) {
		string_list *names = &(*each)->names;
		VECTOR_EACH(name, *names) {
			struct branch *inner = table_get(&(*each)->by_name, *name, strlen(*name));
			inner->recursive |= (*each)->recursive;
		}
		if (names->count)
			qsort(names->items, names->count, sizeof *names->items, by_name);
	}
	return root;
}

bool undo_places_are_whole(const undo_places *places)
{
	VECTOR_EACH(place, *places)
		if (!*place->path && place->recursive)
			return true;
	return false;
}

struct undo_scan undo_scan(struct arena *arena, const struct undo_scan_request *request)
{
	const struct path_roots *roots = &request->checker->roots;
	const char *own_state = path_join(arena, roots->state, "cmdcheck");
	/* The other half of the store is for what the workspace no longer holds. */
	struct walk walk = {.arena = arena,
	                    .request = request,
	                    .project = {arena, roots, {0}},
	                    .path.arena = arena,
	                    .scratch.arena = arena,
	                    .began = undo_now(),
	                    .room = undo_max_size(request->checker) / 2};

	if (path_is_within(own_state, roots->workspace))
		walk.own_state = roots_short_path(arena, roots, own_state);
	if (undo_places_are_whole(&request->places)) {
		walk.result.tree.capacity =
			request->previous.count + request->previous.count / 8 + 16;
		walk.result.tree.items =
			arena_reserve(arena, walk.result.tree.capacity * sizeof(struct undo_node));
		VECTOR_EACH(node, request->previous)
			if (node->state.keeping == KEPT_IN_STORE && undo_has_content(&node->state))
				take_room(&walk, node->state.size);
	}
	visit(&walk, &(struct entry){.folder = AT_FDCWD,
	                             .name = roots->workspace,
	                             .old = undo_tree_find(&request->previous, ""),
	                             .branch = branches_of(arena, &request->places)});
	VECTOR_EACH(file, walk.linked)
		for (size_t i = 0;
		     (*file)->paths.count < (*file)->links && i < (*file)->paths.count; i++)
			VECTOR_PUSH(arena, walk.result.linked_out, (*file)->paths.items[i]);
	return walk.result;
}
