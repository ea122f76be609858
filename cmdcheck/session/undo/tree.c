#include "cmdcheck/session/undo/tree.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

/* Raise the digit whenever struct undo_node changes. */
static const char magic[8] = "cctree2";

struct header {
	char magic[sizeof magic];
	uint64_t count;
};

bool undo_same_content(const struct undo_state *left, const struct undo_state *right)
{
	if ((left->mode & S_IFMT) != (right->mode & S_IFMT))
		return false;
	if (!undo_has_content(left))
		return true;
	if (left->keeping && right->keeping)
		return memcmp(left->content, right->content, SHA1_SIZE) == 0;
	return left->size == right->size && left->mtime == right->mtime;
}

bool undo_same_state(const struct undo_state *left, const struct undo_state *right)
{
	return left->mode == right->mode && undo_same_content(left, right);
}

const char *undo_change_name(const struct undo_change *change)
{
	if (!change->before.mode)
		return "made";
	return change->after.mode ? "changed" : "deleted";
}

static const struct undo_node *find_below(const struct undo_node *folder, const char *path)
{
	const size_t length = strcspn(path, "/");

	UNDO_EACH_CHILD(child, folder)
	if (strncmp(child->name, path, length) == 0 && !child->name[length])
		return path[length] ? find_below(child, path + length + 1) : child;
	return NULL;
}

const struct undo_node *undo_tree_find(const undo_tree *tree, const char *path)
{
	if (!tree->count)
		return NULL;
	return *path ? find_below(tree->items, path) : tree->items;
}

struct comparison {
	struct buffer path;
	undo_changes changes;
};

static bool is_unread_folder(const struct undo_node *node)
{
	return S_ISDIR(node->state.mode) && !node->state.keeping;
}

static void compare(struct comparison *job, const struct undo_node *before,
                    const struct undo_node *after);

static void compare_entries(struct comparison *job, const struct undo_node *before,
                            const struct undo_node *after)
{
	static const struct undo_node absent;
	const struct undo_node *old = before + 1, *new = after + 1;

	for (;;) {
		const bool has_old = old <= before + before->below;
		const bool has_new = new <= after + after->below;
		if (!has_old && !has_new)
			return;
		const int order =
			has_old && has_new ? strcmp(old->name, new->name) : has_new - has_old;
		compare(job, order <= 0 ? old : &absent, order >= 0 ? new : &absent);
		if (order <= 0)
			old += old->below + 1;
		if (order >= 0)
			new += new->below + 1;
	}
}

static void compare(struct comparison *job, const struct undo_node *before,
                    const struct undo_node *after)
{
	const bool same = undo_same_state(&before->state, &after->state);
	const size_t length = job->path.length;

	if ((same && !before->below && !after->below) ||
	    (!before->state.mode && is_unread_folder(after) && after->state.is_output))
		return;
	buffer_add_text(&job->path, length ? "/" : "");
	buffer_add_text(&job->path, before->name ? before->name : after->name);
	if (!same)
		VECTOR_PUSH(
			job->path.arena, job->changes,
			(struct undo_change){arena_strdup(job->path.arena, buffer_text(&job->path)),
		                             before->state, after->state, false});
	/* What was in a folder that the command closed may be gone, so it counts as deleted. */
	if (!is_unread_folder(before) && (!is_unread_folder(after) || after->closed))
		compare_entries(job, before, after);
	job->path.length = length;
}

undo_changes undo_tree_compare(struct arena *arena, const undo_tree *before, const undo_tree *after)
{
	struct comparison job = {.path.arena = arena};

	if (before->count && after->count)
		compare_entries(&job, before->items, after->items);
	return job.changes;
}

int undo_tree_write(struct arena *arena, const undo_tree *tree, int descriptor)
{
	struct header header = {.count = tree->count};
	struct buffer names = {.arena = arena};
	struct undo_node chunk[512];
	size_t held = 0;

	memcpy(header.magic, magic, sizeof magic);
	int error = file_write_all(descriptor, &header, sizeof header);
	for (size_t i = 0; i < tree->count && !error; i++) {
		const char *name = tree->items[i].name;
		chunk[held] = tree->items[i];
		chunk[held++].name_offset = names.length;
		buffer_add(&names, name, strlen(name) + 1);
		if (held == COUNT_OF(chunk) || i + 1 == tree->count) {
			error = file_write_all(descriptor, chunk, held * sizeof *chunk);
			held = 0;
		}
	}
	return error ? error : file_write_all(descriptor, names.bytes, names.length);
}

static undo_tree decode(struct header *header, size_t size)
{
	struct undo_node *nodes = (struct undo_node *)(header + 1);

	if (memcmp(header->magic, magic, sizeof magic) != 0 ||
	    header->count > (size - sizeof *header - 1) / sizeof *nodes)
		return (undo_tree){0};
	const char *names = (const char *)(nodes + header->count);
	const size_t length = size - sizeof *header - header->count * sizeof *nodes;
	for (size_t i = 0; i < header->count; i++) {
		if (nodes[i].name_offset >= length || nodes[i].below >= header->count - i ||
		    names[length - 1])
			return (undo_tree){0};
		nodes[i].name = names + nodes[i].name_offset;
	}
	return (undo_tree){nodes, header->count, header->count};
}

undo_tree undo_tree_read(struct arena *arena, int folder, const char *name)
{
	const int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
	undo_tree tree = {0};
	struct stat status;

	if (file < 0)
		return tree;
	if (fstat(file, &status) == 0 && (size_t)status.st_size > sizeof(struct header)) {
		void *bytes = arena_reserve(arena, (size_t)status.st_size);
		if (read(file, bytes, (size_t)status.st_size) == status.st_size)
			tree = decode(bytes, (size_t)status.st_size);
	}
	close(file);
	return tree;
}
