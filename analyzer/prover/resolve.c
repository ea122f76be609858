#include "analyzer/prover/resolve.h"

#include "analyzer/prover/bounds.h"

#include <limits.h>
#include <stdlib.h>

static const char descriptor_folder[] = "/dev/fd/";

struct search {
	struct tree *tree;
	bool follow_last, from_root;
	struct resolution result;
};

static bool is_small_number(const char *text)
{
	const size_t length = strspn(text, "0123456789");

	return length > 0 && length < 5 && !text[length];
}

int resolve_descriptor(const char *path)
{
	if (!text_starts_with(path, descriptor_folder))
		return -1;
	path += strlen(descriptor_folder);
	return is_small_number(path) ? (int)strtol(path, NULL, 10) : -1;
}

static void arrive(struct search *search, const char *path, struct entry entry)
{
	VECTOR_EACH(place, search->result.places)
		if (text_equal(place->path, path))
			return;
	VECTOR_PUSH(search->tree->arena, search->result.places, (struct place){path, entry});
}

/* These lead somewhere else for the command than for this process, so they are never followed. */
static bool stop_at_magic(struct search *search, const char *path, const char *rest, unsigned kinds)
{
	static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
	static const struct entry special = {.kinds = KIND_SPECIAL, .preexisting = true};
	struct arena *arena = search->tree->arena;

	if (path[1] != 'd' && path[1] != 'p')
		return false;
	for (size_t i = 0; i < COUNT_OF(standard); i++) {
		if (text_equal(path, standard[i])) {
			arrive(search,
			       *rest ? path : arena_printf(arena, "%s%zu", descriptor_folder, i),
			       special);
			return true;
		}
	}
	if (text_equal(path, "/dev/fd")) {
		arrive(search,
		       *rest && is_small_number(rest + 1) ? path_join(arena, path, rest + 1) : path,
		       special);
		return true;
	}
	if (!(kinds & KIND_LINK) || !path_is_within(path, "/proc"))
		return false;
	arrive(search, path, special);
	return true;
}

static void walk_from(struct search *search, const char *at, const char *rest);

static void follow(struct search *search, const char *folder, struct followed_link link,
                   const char *rest)
{
	struct arena *arena = search->tree->arena;

	if (search->result.links.count >= MAX_LINKS) {
		search->result.problem = "leads through more than 40 links";
		return;
	}
	VECTOR_PUSH(arena, search->result.links, link);
	walk_from(search, *link.target == '/' ? "/" : folder,
	          arena_printf(arena, "%s%s", link.target, rest));
}

static const char *child_path(struct arena *arena, const char *folder, const char *name,
                              size_t length)
{
	const size_t head = folder[1] ? strlen(folder) : 0;
	char *path = arena_alloc(arena, head + length + 2, 1);

	memcpy(path, folder, head); /* NOLINT(bugprone-not-null-terminated-result): zeroed */
	path[head] = '/';
	memcpy(path + head + 1, name, length);
	return path;
}

static void walk_from(struct search *search, const char *at, const char *rest)
{
	struct arena *arena = search->tree->arena;

	while (!search->result.problem) {
		while (*rest == '/')
			rest++;
		const char *name = rest;
		while (*rest && *rest != '/')
			rest++;
		const size_t length = (size_t)(rest - name);
		if (length == 0) {
			arrive(search, at, tree_entry(search->tree, at));
			return;
		}
		if (length <= 2 && strspn(name, ".") == length) {
			at = length == 2 ? path_parent(arena, at) : at;
			continue;
		}
		const char *path = child_path(arena, at, name, length);
		if (strlen(path) >= PATH_MAX) {
			search->result.problem = "is longer than a path may be";
			return;
		}
		const struct entry entry = tree_entry(search->tree, path);
		if (stop_at_magic(search, path, rest, entry.kinds))
			return;
		if (entry.kinds & KIND_UNKNOWN) {
			search->result.problem = "can't be looked up";
			search->result.closed = tree_is_forbidden(search->tree, path) ? path : NULL;
			return;
		}
		if (!*rest && !search->follow_last) {
			arrive(search, path, entry);
			return;
		}
		VECTOR_EACH(target, entry.targets)
			follow(search, at, (struct followed_link){path, *target}, rest);
		if (entry.kinds == KIND_LINK)
			return;
		if ((entry.kinds & KIND_ABSENT) && rest[strspn(rest, "/")])
			VECTOR_PUSH(arena, search->result.missing, path);
		if (search->from_root && entry.kinds == KIND_FOLDER)
			search->tree->plain_folder = path;
		at = path;
	}
}

/* How much of the path needs no second look: most paths start like the one before them. */
static size_t plain_length(const struct tree *tree, const char *path)
{
	const char *plain = tree->plain_folder;
	size_t length = 0;

	if (!plain || tree->revision)
		return 0;
	for (size_t i = 0; path[i]; i++) {
		if (path[i] == '/' && (plain[i] == '/' || !plain[i]))
			length = i;
		if (path[i] != plain[i])
			break;
	}
	return length;
}

struct resolution resolve_path(struct tree *tree, const char *folder, const char *path,
                               bool follow_last)
{
	struct search search = {tree, follow_last, .from_root = *path == '/'};
	const size_t skipped = plain_length(tree, path);

	if (search.from_root)
		folder = skipped ? arena_strndup(tree->arena, path, skipped) : "/";
	walk_from(&search, folder, path + skipped);
	return search.result;
}

enum truth resolve_leads_to(struct tree *tree, const char *path, const char *target)
{
	const struct resolution found = resolve_path(tree, "/", path, true);

	if (found.problem)
		return TRUTH_MAYBE;
	VECTOR_EACH(place, found.places)
		if (text_equal(place->path, target))
			return found.places.count == 1 ? TRUTH_YES : TRUTH_MAYBE;
	return TRUTH_NO;
}
