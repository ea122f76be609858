#include "analyzer/prover/tree.h"

#include "analyzer/prover/bounds.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_GRAFT_LOOKUPS = 256 };

struct on_disk {
	struct entry entry;
	bool forbidden; /* by permissions, which the command meets too until it changes them */
	bool listed, list_forbidden, list_failed;
	child_list children;
	struct entry changed; /* with the command's changes up to `revision` */
	size_t revision;
};

struct graft {
	const char *source;
	enum graft_kind kind;
};

/*
 * Kept under the folded path, so that no other spelling of a name hides its change. Each folder
 * above a change has one too, which may be empty.
 */
struct change {
	unsigned kinds;
	string_list targets;
	VECTOR(struct graft) grafts;
	string_list children;
	bool removed, moved, hard_linked;
};

static unsigned kind_of_mode(mode_t mode)
{
	return S_ISREG(mode)   ? KIND_FILE
	       : S_ISDIR(mode) ? KIND_FOLDER
	       : S_ISLNK(mode) ? KIND_LINK
	                       : KIND_SPECIAL;
}

/* A look's facts are the entry's kind and these; its bytes are a link's target. */
enum { FACT_EXISTS = 1 << 8, FACT_HARD_LINKED = 1 << 9, FACT_FORBIDDEN = 1 << 10 };

static struct disk_cache_entry ask_kernel(const char *path, char target[static PATH_MAX])
{
	struct stat status;

	if (lstat(path, &status) != 0) {
		const bool too_long = errno == ENAMETOOLONG &&
		                      strlen(path_last_name(path)) > 3 * (size_t)NAME_MAX;
		if (errno == EACCES)
			return (struct disk_cache_entry){.facts = KIND_ABSENT | FACT_FORBIDDEN};
		const bool absent = errno == ENOENT || errno == ENOTDIR || too_long;
		return (struct disk_cache_entry){.facts = absent ? KIND_ABSENT : KIND_UNKNOWN};
	}
	if (S_ISREG(status.st_mode) && status.st_nlink > 1)
		return (struct disk_cache_entry){.facts = KIND_FILE | FACT_EXISTS |
		                                          FACT_HARD_LINKED};
	if (!S_ISLNK(status.st_mode))
		return (struct disk_cache_entry){.facts = kind_of_mode(status.st_mode) |
		                                          FACT_EXISTS};
	const ssize_t length = readlink(path, target, PATH_MAX);
	if (length <= 0 || length == PATH_MAX)
		return (struct disk_cache_entry){.facts = KIND_UNKNOWN | FACT_EXISTS};
	return (struct disk_cache_entry){KIND_LINK | FACT_EXISTS, target, (size_t)length};
}

/* No name is taken for a link, so only the sandbox can say where a path really leads. */
static struct entry unseen_entry(const struct path_roots *roots, const char *path)
{
	const bool is_folder = path_is_within(roots->workspace, path) ||
	                       path_is_within(roots->home, path) || roots_is_temp(roots, path);

	return (struct entry){.kinds = is_folder ? KIND_FOLDER
	                                         : KIND_ABSENT | KIND_FILE | KIND_FOLDER,
	                      .preexisting = true};
}

/* Devices and processes are the same wherever the workspace is. */
static bool is_unseen(const struct tree *tree, const char *path)
{
	return tree->unseen && (path_is_within(path, tree->unseen->workspace) ||
	                        !(path_is_within(path, "/dev") || path_is_within(path, "/proc")));
}

static void look_at(struct tree *tree, const char *path, struct on_disk *found)
{
	char target[PATH_MAX];
	const struct disk_cache_entry *kept = disk_cache_get(tree->disk_cache, CACHED_ENTRY, path);
	const struct disk_cache_entry look = kept ? *kept : ask_kernel(path, target);

	tree->work += COST_STAT; /* also if it was kept, so that a batch gives the same verdict */
	if (!kept)
		disk_cache_put(tree->disk_cache, CACHED_ENTRY, path, look);
	found->forbidden = look.facts & FACT_FORBIDDEN;
	found->entry.kinds = look.facts & (FACT_EXISTS - 1);
	found->entry.preexisting = look.facts & FACT_EXISTS;
	found->entry.hard_linked = look.facts & FACT_HARD_LINKED;
	if (look.length)
		VECTOR_PUSH(tree->arena, found->entry.targets,
		            arena_strndup(tree->arena, look.bytes, look.length));
}

static struct on_disk *on_disk(struct tree *tree, const char *path, size_t length)
{
	struct on_disk *found = table_get(&tree->disk, path, length);
	size_t parent_length = length;

	tree->work += COST_LOOKUP + length;
	if (found)
		return found;
	found = ARENA_NEW(tree->arena, struct on_disk);
	found->entry.kinds = length <= 1 ? KIND_FOLDER : KIND_ABSENT;
	while (parent_length && path[--parent_length] != '/')
		;
	if (length > 1) {
		/* lstat would follow a link among the folders, which isn't what was asked. */
		const struct on_disk *parent = on_disk(tree, path, parent_length);
		found->forbidden = parent->forbidden;
		const char *whole = path[length] ? arena_strndup(tree->arena, path, length) : path;
		if (is_unseen(tree, whole))
			found->entry = unseen_entry(tree->unseen, whole);
		else if (parent->entry.kinds == KIND_FOLDER)
			look_at(tree, whole, found);
		else if (parent->entry.kinds == KIND_UNKNOWN)
			found->entry.kinds = KIND_UNKNOWN;
	}
	*table_slot(tree->arena, &tree->disk, path, length) = found;
	return found;
}

void tree_start_in(struct tree *tree, const char *path)
{
	char physical[PATH_MAX];

	if (!getcwd(physical, sizeof physical) || !text_equal(physical, path))
		return;
	for (size_t length = strlen(path); length > 1; length--) {
		if (path[length] != '/')
			continue;
		struct on_disk *folder = ARENA_NEW(tree->arena, struct on_disk);
		folder->entry = (struct entry){.kinds = KIND_FOLDER, .preexisting = true};
		*table_slot(tree->arena, &tree->disk, path, length) = folder;
	}
}

bool tree_is_forbidden(struct tree *tree, const char *path)
{
	return on_disk(tree, path, strlen(path))->forbidden;
}

static void charge_trace(struct tree *tree, size_t cost)
{
	tree->work += cost;
	tree->trace_work += cost;
}

/* Goes from the root down through a path, giving each change and the rest of the path. */
struct descent {
	const char *key, *rest;
	size_t key_length;
};

static struct descent descend(struct tree *tree, const char *path)
{
	charge_trace(tree, COST_LOOKUP + 4 * strlen(path));
	return (struct descent){path_folded(tree->arena, path), path + 1, 0};
}

static const struct change *next_change(struct tree *tree, struct descent *descent)
{
	if (!*descent->rest)
		return NULL;
	descent->rest += strcspn(descent->rest, "/");
	descent->rest += *descent->rest == '/';
	descent->key_length += 1 + strcspn(descent->key + descent->key_length + 1, "/");
	charge_trace(tree, COST_MATCH + descent->key_length / 4);
	return table_get(&tree->changes, descent->key, descent->key_length);
}

/* The paths whose content may have come to one path, through any chain of moves and copies. */
struct source {
	const char *path;
	bool same_file; /* moved or linked all the way, not copied */
};

typedef VECTOR(struct source) source_list;

static void add_source(struct tree *tree, source_list *sources, struct source source)
{
	charge_trace(tree, COST_LOOKUP + 8 * sources->count);
	VECTOR_EACH(known, *sources)
		if (text_equal(known->path, source.path) && known->same_file >= source.same_file)
			return;
	VECTOR_PUSH(tree->arena, *sources, source);
}

static bool find_sources(struct tree *tree, const char *path, source_list *sources)
{
	add_source(tree, sources, (struct source){path, true});
	for (size_t i = 0; tree->has_grafts && !tree->frozen && i < sources->count; i++) {
		const struct source at = sources->items[i];
		struct descent descent = descend(tree, at.path);
		for (const struct change *change; (change = next_change(tree, &descent));) {
			VECTOR_EACH(graft, change->grafts) {
				if (sources->count > MAX_GRAFT_LOOKUPS ||
				    tree->trace_work > BUDGET_TRACE)
					return false;
				add_source(
					tree, sources,
					(struct source){
						path_join(tree->arena, graft->source, descent.rest),
						at.same_file && graft->kind != GRAFT_COPY});
			}
		}
	}
	return true;
}

static bool add_text(struct arena *arena, string_list *list, const char *text)
{
	if (text_is_one_of(text, list->items, list->count))
		return false;
	VECTOR_PUSH(arena, *list, text);
	return true;
}

static void merge_source(struct tree *tree, struct source source, struct entry *entry)
{
	const struct on_disk *disk = on_disk(tree, source.path, strlen(source.path));
	struct descent descent = descend(tree, source.path);

	entry->kinds |= disk->forbidden ? KIND_UNKNOWN : disk->entry.kinds;
	entry->hard_linked |= source.same_file && disk->entry.hard_linked;
	entry->preexisting |= source.same_file && disk->entry.preexisting;
	VECTOR_EACH(target, disk->entry.targets)
		add_text(tree->arena, &entry->targets, *target);
	for (const struct change *change; (change = next_change(tree, &descent));) {
		entry->kinds |= change->removed ? KIND_ABSENT : 0;
		entry->altered |= change->removed || change->grafts.count;
		if (*descent.rest)
			continue;
		entry->kinds |= change->kinds;
		entry->altered |= change->kinds != 0;
		entry->hard_linked |= source.same_file && change->hard_linked;
		VECTOR_EACH(target, change->targets)
			add_text(tree->arena, &entry->targets, *target);
	}
}

struct entry tree_entry(struct tree *tree, const char *path)
{
	struct entry entry = {0};
	source_list sources = {0};
	struct on_disk *disk = on_disk(tree, path, strlen(path));

	if (!tree->revision)
		return disk->entry;
	if (disk->revision == tree->revision)
		return disk->changed;
	if (!find_sources(tree, path, &sources))
		entry.kinds = KIND_UNKNOWN;
	VECTOR_EACH(source, sources)
		merge_source(tree, *source, &entry);
	disk->changed = entry;
	disk->revision = tree->revision;
	return entry;
}

bool tree_holds_other(struct tree *tree, const char *path, const char *source)
{
	source_list sources = {0};

	if (!find_sources(tree, path, &sources))
		return true;
	VECTOR_EACH(each, sources)
		if (each->same_file && !text_equal(each->path, source) &&
		    on_disk(tree, each->path, strlen(each->path))->entry.preexisting)
			return true;
	return false;
}

bool tree_is_moved(struct tree *tree, const char *path)
{
	if (!tree->has_moves)
		return false;
	struct descent descent = descend(tree, path);
	for (const struct change *change; (change = next_change(tree, &descent));)
		if (change->moved)
			return true;
	return false;
}

const char *tree_passed_limit(const struct tree *tree)
{
	return tree->work > BUDGET_SEARCH      ? "the limit on the work of one check"
	       : tree->entries_seen > MAX_WALK ? "the limit on folder entries"
	                                       : NULL;
}

struct listing {
	struct tree *tree;
	DIR *stream;
	struct on_disk *folder;
};

static void read_entries(void *data)
{
	const struct listing *listing = data;
	struct arena *arena = listing->tree->arena;

	for (; !tree_passed_limit(listing->tree); listing->tree->work += COST_ENTRY) {
		errno = 0;
		const struct dirent *item = readdir(listing->stream);
		if (!item) {
			listing->folder->list_failed = errno != 0;
			return;
		}
		if (path_name_is_dots(item->d_name))
			continue;
		const unsigned kinds = item->d_type == DT_UNKNOWN
		                               ? KIND_UNKNOWN
		                               : kind_of_mode((mode_t)DTTOIF(item->d_type));
		VECTOR_PUSH(arena, listing->folder->children,
		            (struct child){arena_strdup(arena, item->d_name), kinds});
	}
	listing->folder->list_failed = true;
}

static const struct on_disk *listed_on_disk(struct tree *tree, const char *path)
{
	struct listing listing = {tree, NULL, on_disk(tree, path, strlen(path))};

	tree->has_guessed |= tree->unseen != NULL;
	if (tree->unseen || listing.folder->listed || listing.folder->entry.kinds != KIND_FOLDER)
		return listing.folder;
	listing.folder->listed = true;
	tree->work += COST_FOLDER;
	listing.stream = opendir(path);
	if (!listing.stream) {
		listing.folder->list_forbidden = errno == EACCES;
		listing.folder->list_failed = errno != EACCES;
		return listing.folder;
	}
	const bool finished = arena_try(tree->arena, read_entries, &listing);
	closedir(listing.stream);
	if (!finished)
		arena_fail(tree->arena);
	VECTOR_EACH(child, listing.folder->children) {
		if (child->kinds == KIND_UNKNOWN) {
			const char *inner = path_join(tree->arena, path, child->name);
			child->kinds = on_disk(tree, inner, strlen(inner))->entry.kinds;
		}
	}
	return listing.folder;
}

static void add_child(struct tree *tree, const char *folder, const char *name, struct table *seen,
                      child_list *children)
{
	if (tree_passed_limit(tree))
		return;
	void **slot = table_slot(tree->arena, seen, name, strlen(name));
	charge_trace(tree, COST_LOOKUP);
	if (*slot)
		return;
	*slot = tree;
	const unsigned kinds = tree_entry(tree, path_join(tree->arena, folder, name)).kinds;
	VECTOR_PUSH(tree->arena, *children, (struct child){name, kinds});
}

/* Whether nothing in the folder has changed, and nothing above it in a way that reaches it. */
static bool is_untouched(struct tree *tree, const char *folder)
{
	if (!tree->revision)
		return true;
	struct descent descent = descend(tree, folder);
	for (const struct change *change; (change = next_change(tree, &descent));)
		if (change->removed || change->grafts.count || !*descent.rest)
			return false;
	return folder[1] != '\0';
}

bool tree_may_hold_hidden(struct tree *tree, const char *folder)
{
	const struct on_disk *disk = on_disk(tree, folder, strlen(folder));

	if (!disk->listed || disk->list_failed || disk->list_forbidden ||
	    !is_untouched(tree, folder))
		return true;
	/* Some file systems ignore certain characters before the dot. */
	VECTOR_EACH(child, disk->children)
		if (*child->name == '.' || (*child->name & 0x80))
			return true;
	return false;
}

/* Whether the disk's listing is all there is to know. After a change, a closed folder's isn't. */
static bool is_as_on_disk(struct tree *tree, const char *folder)
{
	if (!tree->revision)
		return true;
	tree->work += COST_STAT;
	return is_untouched(tree, folder) && (tree->unseen || access(folder, R_OK | X_OK) == 0);
}

static bool list_changed(struct tree *tree, const char *folder, child_list *children)
{
	source_list sources = {0};
	struct table seen = {0};

	if (!find_sources(tree, folder, &sources))
		return false;
	VECTOR_EACH(source, sources) {
		const struct on_disk *disk = listed_on_disk(tree, source->path);
		const char *key = path_folded(tree->arena, source->path);
		const struct change *change = table_get(&tree->changes, key, strlen(key));
		if (disk->list_failed || disk->list_forbidden || disk->forbidden)
			return false;
		VECTOR_EACH(child, disk->children)
			add_child(tree, folder, child->name, &seen, children);
		for (size_t i = 0; change && i < change->children.count; i++)
			add_child(tree, folder, change->children.items[i], &seen, children);
	}
	return true;
}

bool tree_list(struct tree *tree, const char *folder, child_list *children)
{
	bool listed;

	*children = (child_list){0};
	if (tree_passed_limit(tree))
		return false;
	if (!is_as_on_disk(tree, folder)) {
		listed = list_changed(tree, folder, children);
	} else {
		const struct on_disk *disk = listed_on_disk(tree, folder);
		*children = disk->children;
		listed = !disk->list_failed && disk->entry.kinds != KIND_UNKNOWN;
	}
	tree->entries_seen += children->count;
	tree->work += children->count * COST_VISIT;
	return listed && !tree_passed_limit(tree);
}

/* After any change, tree_list() fails on such a folder, or gives its entries as unknown. */
bool tree_list_is_partial(const struct tree *tree, const char *folder)
{
	return !tree->revision && !tree->unseen && access(folder, R_OK | X_OK) != 0 &&
	       errno == EACCES;
}

static struct change *change_at_key(struct tree *tree, const char *key, size_t length)
{
	void **slot = table_slot(tree->arena, &tree->changes, key, length);

	if (*slot)
		return *slot;
	struct change *change = *slot = ARENA_NEW(tree->arena, struct change);
	while (length && key[--length] != '/')
		;
	if (length)
		change_at_key(tree, key, length);
	return change;
}

static struct change *change_at(struct tree *tree, const char *path)
{
	const char *key = path_folded(tree->arena, path);

	charge_trace(tree, COST_LOOKUP + 4 * strlen(path));
	return change_at_key(tree, key, strlen(key));
}

/* As change_at(), for a name that its folder may now list. */
static struct change *new_name_at(struct tree *tree, const char *path)
{
	const size_t length = strlen(path);
	/* No folded key ends in a NUL, so this one can remember the exact spelling. */
	void **listed = table_slot(tree->arena, &tree->changes, path, length + 1);

	if (!*listed) {
		*listed = tree;
		struct change *folder = change_at(tree, path_parent(tree->arena, path));
		VECTOR_PUSH(tree->arena, folder->children, path_last_name(path));
		tree->revision++;
	}
	return change_at(tree, path);
}

static void raise_flag(struct tree *tree, bool *flag)
{
	tree->revision += !*flag;
	*flag = true;
}

void tree_write(struct tree *tree, const char *path, enum entry_kind kind)
{
	if (tree->frozen)
		return;
	struct change *change = new_name_at(tree, path);
	tree->revision += !(change->kinds & kind);
	change->kinds |= kind;
}

void tree_link(struct tree *tree, const char *path, const char *target)
{
	if (tree->frozen)
		return;
	struct change *change = new_name_at(tree, path);
	change->kinds |= KIND_LINK;
	tree->revision += add_text(tree->arena, &change->targets, target);
}

void tree_remove(struct tree *tree, const char *path)
{
	if (!tree->frozen)
		raise_flag(tree, &change_at(tree, path)->removed);
}

void tree_graft(struct tree *tree, const char *path, const char *source, enum graft_kind kind)
{
	if (tree->frozen)
		return;
	struct change *change = new_name_at(tree, path);
	tree->has_grafts = true;
	charge_trace(tree, 8 * change->grafts.count);
	if (kind == GRAFT_MOVE) {
		tree_remove(tree, source);
		raise_flag(tree, &change_at(tree, source)->moved);
		tree->has_moves = true;
	} else if (kind == GRAFT_HARD_LINK) {
		raise_flag(tree, &change_at(tree, source)->hard_linked);
	}
	VECTOR_EACH(graft, change->grafts)
		if (graft->kind == kind && text_equal(graft->source, source))
			return;
	VECTOR_PUSH(tree->arena, change->grafts, (struct graft){source, kind});
	tree->revision++;
}
