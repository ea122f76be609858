#include "policy/layers/trusted_folders.h"

#include "policy/layers/merge.h"
#include "policy/rules/access.h"
#include "policy/rules/shared_folders.h"

struct opening {
	const struct policy *policy;
	struct layer_reader reader;
	string_list writable;
};

static void add(const struct opening *opening, enum key_id key, const struct shared_folder *folder)
{
	struct arena *arena = opening->reader.arena;
	const char *written = rule_path_text(arena, path_pattern_of(arena, folder->path));

	layer_add(&opening->reader, key,
	          node_from_text(arena, written, (struct origin){folder->trust_file, 1, false}));
}

static enum trust_level level_of(const struct opening *opening, const struct shared_folder *folder)
{
	struct path_roots its = *opening->reader.roots;
	struct trust_record record;

	its.workspace = folder->path;
	return trust_read(opening->reader.arena, &its, &record) ? TRUST_NONE : record.level;
}

static bool lies_in_writable(const struct opening *opening, const char *path)
{
	VECTOR_EACH(folder, opening->writable)
		if (path_is_within(path, *folder))
			return true;
	return false;
}

/*
 * An allowRead would reopen what lies inside a denial or a secret, and trust must not. Nor may an
 * allowWrite make a folder readable where allowRead is locked.
 */
static bool is_closed(const struct opening *opening, const char *path)
{
	const enum access_outcome outcome =
		access_to_read(&opening->policy->sandbox.filesystem, opening->reader.roots, path)
			.outcome;

	if (outcome == ACCESS_OUTSIDE)
		return merged_lock(opening->policy->merged, KEY_ALLOW_READ, TIER_SAVED);
	return outcome != ACCESS_GRANTED;
}

/* A read-only folder inside a writable one needs a denial, which a lock would refuse. */
static bool takes_writes(const struct policy *policy)
{
	return !policy->sandbox.filesystem.workspace_read_only &&
	       !merged_lock(policy->merged, KEY_DENY_WRITE, TIER_SAVED);
}

/* A folder comes after those that it lies in. */
static void open_folder(struct opening *opening, const struct shared_folder *folder)
{
	const char *workspace = opening->reader.roots->workspace;
	const enum trust_level level = level_of(opening, folder);
	const bool holds_workspace = path_is_within(workspace, folder->path);

	if (path_is_within(folder->path, workspace))
		return;
	if (level != TRUST_FULL && !holds_workspace && lies_in_writable(opening, folder->path))
		add(opening, KEY_DENY_WRITE, folder);
	if (level == TRUST_NONE || is_closed(opening, folder->path))
		return;
	add(opening, KEY_ALLOW_READ, folder);
	if (level == TRUST_FULL && takes_writes(opening->policy)) {
		add(opening, KEY_ALLOW_WRITE, folder);
		VECTOR_PUSH(opening->reader.arena, opening->writable, folder->path);
	}
}

const struct policy *trusted_folders_open(struct arena *arena, const struct policy *policy)
{
	const struct merged *before = policy->merged;
	const shared_folders folders = policy->trust.level == TRUST_NONE
	                                       ? (shared_folders){0}
	                                       : shared_folders_list(arena, before->roots);

	if (!folders.count)
		return policy;
	struct layer *layer = ARENA_NEW(arena, struct layer);
	/* A path that is no valid entry opens nothing. */
	struct buffer unsaid = {.arena = arena};
	struct report report = {.messages = &unsaid};
	struct opening opening = {policy, {arena, before->roots, layer, &report}, {0}};

	*layer = (struct layer){TIER_SAVED, "cmdcheck trust", .place = {ANCHOR_ROOT, ""}};
	VECTOR_EACH(folder, folders)
		open_folder(&opening, folder);
	return policy_with_layer(arena, policy, layer);
}
