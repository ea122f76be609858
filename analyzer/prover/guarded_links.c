#include "analyzer/prover/guarded_links.h"

#include "analyzer/prover/resolve.h"
#include "policy/rules/path_sieve.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* For so many candidates in so small a folder, one listing costs less than a look at each. */
enum { FEWEST_LISTED = 6, MOST_LISTED = 500, MOST_BYTES = 16384 };

struct candidate {
	struct path_pattern pattern;
	const char *first_name;
	uint64_t start;
	bool may_be_link;
};

typedef VECTOR(struct candidate) candidate_list;

static void add_link(struct prover *prover, struct guarded_links *links,
                     struct path_pattern pattern)
{
	const char *name = path_pattern_base(prover->arena, pattern, prover->request->roots);

	if (!name)
		return;
	const struct resolution found = resolve_path(&prover->tree, "/", name, true);
	/* Whoever replaces a link on the way decides where the name leads. */
	VECTOR_EACH(link, found.links)
		if (!path_is_within(name, link->path))
			VECTOR_PUSH(prover->arena, links->list,
			            (struct guarded_link){name, link->path});
	VECTOR_EACH(place, found.places)
		if (!text_equal(place->path, name))
			VECTOR_PUSH(prover->arena, links->list,
			            (struct guarded_link){name, place->path});
}

static void mark_entry(const struct dirent *entry, const candidate_list *candidates)
{
	const uint64_t start = path_sieve_start(entry->d_name);

	if (entry->d_type == DT_REG || text_equal(entry->d_name, "."))
		return;
	VECTOR_EACH(each, *candidates) {
		const bool goes_deeper = each->first_name != each->pattern.text;
		if ((start & each->start) && (entry->d_type != DT_DIR || goes_deeper) &&
		    path_name_matches(each->first_name, entry->d_name, CASE_FOLDED))
			each->may_be_link = true;
	}
}

/* False if the folder's entries aren't all known. */
static bool mark_by_listing(const char *folder, const candidate_list *candidates)
{
	DIR *stream = opendir(folder);
	bool finished = false;

	if (!stream)
		return false;
	for (int count = 0; count < MOST_LISTED; count++) {
		errno = 0;
		const struct dirent *entry = readdir(stream);
		if (!entry) {
			finished = errno == 0;
			break;
		}
		mark_entry(entry, candidates);
	}
	closedir(stream);
	return finished;
}

static bool is_absent(struct arena *arena, const char *folder, const char *name)
{
	struct stat status;

	return !strpbrk(name, "*?[\\") && lstat(path_join(arena, folder, name), &status) != 0 &&
	       errno == ENOENT;
}

/* Spares most candidates their resolution. A missing folder spares none: it may be a dead link. */
static void mark(struct arena *arena, const char *folder, const candidate_list *candidates)
{
	struct stat status;
	const bool exists =
		folder && candidates->count > FEWEST_LISTED && stat(folder, &status) == 0;

	if (exists && status.st_size <= MOST_BYTES && mark_by_listing(folder, candidates))
		return;
	VECTOR_EACH(each, *candidates)
		each->may_be_link = !exists || !is_absent(arena, folder, each->first_name);
}

__attribute__((nonnull)) static void add_listed(struct prover *prover, struct guarded_links *links,
                                                const struct place_list *places,
                                                enum path_anchor anchor, struct candidate *room)
{
	candidate_list candidates = {.items = room, .capacity = places->count};

	for (size_t i = 0; i < places->count; i++) {
		const struct path_pattern place = places->items[i];
		if (place.anchor != anchor &&
		    (place.anchor != ANCHOR_ANYWHERE || anchor == ANCHOR_CONFIG))
			continue;
		const char *slash = strchr(place.text, '/');
		candidates.items[candidates.count++] = (struct candidate){
			.pattern = {anchor, place.text},
			.first_name = slash ? arena_strndup(prover->arena, place.text,
		                                            (size_t)(slash - place.text))
		                            : place.text,
			.start = path_sieve_start(place.text)};
	}
	mark(prover->arena, path_anchor_folder(anchor, prover->request->roots), &candidates);
	VECTOR_EACH(each, candidates)
		if (each->may_be_link)
			add_link(prover, links, each->pattern);
}

static const struct place_list *all_protected(struct arena *arena,
                                              const struct filesystem_rules *rules)
{
	if (!rules->protect.count)
		return &places_protected;
	const size_t count = places_protected.count + rules->protect.count;
	struct path_pattern *items = ARENA_ARRAY(arena, struct path_pattern, count);
	struct place_list *all = ARENA_NEW(arena, struct place_list);

	for (size_t i = 0; i < count; i++)
		items[i] = *access_protected_place(rules, i);
	*all = (struct place_list){items, count};
	return all;
}

static void find_links(struct prover *prover, struct guarded_links *links, bool writing)
{
	const struct filesystem_rules *rules = &prover->request->policy->sandbox.filesystem;
	const struct place_list *places =
		writing ? all_protected(prover->arena, rules) : &places_secret;
	struct candidate *room = ARENA_ARRAY(prover->arena, struct candidate, places->count);

	add_listed(prover, links, places, ANCHOR_HOME, room);
	add_listed(prover, links, places, ANCHOR_CONFIG, room);
	add_listed(prover, links, places, ANCHOR_WORKSPACE, room);
	for (size_t i = 0; i < places->count; i++)
		if (places->items[i].anchor == ANCHOR_ROOT ||
		    places->items[i].anchor == ANCHOR_STATE)
			add_link(prover, links, places->items[i]);
	const path_rules *denials = writing ? &rules->deny_write : &rules->deny_read;
	VECTOR_EACH(rule, *denials)
		add_link(prover, links, rule->pattern);
}

/* In the disk cache, links are their names and targets in turn, each ended by a NUL. */
static struct disk_cache_entry as_look(struct arena *arena, const struct guarded_links *links)
{
	struct buffer bytes = {.arena = arena};

	VECTOR_EACH(link, links->list) {
		buffer_add(&bytes, link->name, strlen(link->name) + 1);
		buffer_add(&bytes, link->target, strlen(link->target) + 1);
	}
	return (struct disk_cache_entry){.bytes = bytes.bytes, .length = bytes.length};
}

static void add_kept(struct arena *arena, struct guarded_links *links,
                     const struct disk_cache_entry *look)
{
	for (const char *name = look->bytes; name < look->bytes + look->length;) {
		const char *target = name + strlen(name) + 1;
		VECTOR_PUSH(arena, links->list, (struct guarded_link){name, target});
		name = target + strlen(target) + 1;
	}
}

const struct guarded_links *guarded_links_find(struct prover *prover, bool writing)
{
	struct guarded_links *links = writing ? &prover->write_links : &prover->read_links;
	struct disk_cache *shared = prover->tree.revision ? NULL : prover->tree.disk_cache;
	const char *key = writing ? "write" : "read";

	if (links->found || prover->tree.unseen)
		return links;
	links->found = true;
	const struct disk_cache_entry *kept = disk_cache_get(shared, CACHED_LINKS, key);
	if (kept) {
		add_kept(prover->arena, links, kept);
		return links;
	}
	find_links(prover, links, writing);
	if (shared)
		disk_cache_put(shared, CACHED_LINKS, key, as_look(prover->arena, links));
	return links;
}
