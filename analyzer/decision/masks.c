#include "analyzer/decision/masks.h"

#include "policy/rules/search.h"

#include <stdio.h>

/* Past this, folders are handed over in place of their secrets, to keep the command line short. */
enum { MOST_PATHS = 200 };

static bool is_within_any(const char *path, const string_list *folders)
{
	VECTOR_EACH(folder, *folders)
		if (path_is_within(path, *folder))
			return true;
	return false;
}

static bool prover_gave_up(const struct proof *proof)
{
	VECTOR_EACH(reason, proof->reasons)
		if (reason->code == REASON_LONG_WALK || reason->code == REASON_LIMIT ||
		    reason->code == REASON_NO_DISK)
			return true;
	return false;
}

/* The prover names one tracked secret of a repository. In the workspace, polrun finds the rest. */
static bool stopped_at_first_secret(const struct evaluation *eval, const struct effect *effect)
{
	return eval->proof->unnamed_secrets.count && effect->by && effect->by->shows_tracked &&
	       effect->path && !path_is_within(effect->path, eval->checker->roots.workspace);
}

/* A listing counts, because its names may flow into a program that reads, as with find -exec. */
static bool needs_search(const struct effect *effect, bool unfinished)
{
	if (!effect->path || !effect->recursive)
		return false;
	if (effect->access.outcome == ACCESS_GRANTED)
		return unfinished && (effect->kind == EFFECT_READ || effect->kind == EFFECT_LIST);
	/* The prover doesn't enter a folder outside, but the sandbox lets a command read it. */
	return effect->access.outcome == ACCESS_OUTSIDE && effect->kind == EFFECT_READ;
}

struct profile_masks masks_from_proof(const struct evaluation *eval)
{
	const struct proof *proof = eval->proof;
	const bool too_many = proof->unnamed_secrets.count > MOST_PATHS;
	const bool unfinished = too_many || prover_gave_up(proof);
	struct profile_masks masks = {0};
	struct table seen = {0};

	VECTOR_EACH(effect, proof->effects)
		if (needs_search(effect, unfinished || stopped_at_first_secret(eval, effect)) &&
		    !is_within_any(effect->path, &masks.folders))
			VECTOR_PUSH(eval->arena, masks.folders, effect->path);
	VECTOR_EACH(secret, proof->unnamed_secrets) {
		void **slot = table_slot(eval->arena, &seen, secret->path, strlen(secret->path));
		if (!*slot && !(too_many && is_within_any(secret->path, &masks.folders)))
			VECTOR_PUSH(eval->arena, masks.paths, secret->path);
		*slot = &seen;
	}
	return masks;
}

static void add_granted_folders(struct arena *arena, const grant_list *grants,
                                struct filesystem_rules *rules)
{
	/* The lists are the policy's own: without room, a push copies them. */
	rules->allow_read.capacity = rules->allow_read.count;
	rules->allow_write.capacity = rules->allow_write.count;
	rules->grants = *grants;
	VECTOR_EACH(grant, *grants) {
		if (grant->kind != GRANT_READ && grant->kind != GRANT_WRITE)
			continue;
		path_rules *list =
			grant->kind == GRANT_WRITE ? &rules->allow_write : &rules->allow_read;
		VECTOR_PUSH(arena, *list,
		            (struct path_rule){.pattern = path_pattern_of(arena, grant->value),
		                               .written = grant->value});
	}
}

static bool is_read_only(const struct evaluation *eval, const struct profile *profile)
{
	return profile->filesystem == PROFILE_READ_ONLY &&
	       !eval->policy->sandbox.filesystem.workspace_read_only;
}

/* Searches and local git commands don't open a closed folder, and polrun masks it for them. */
static bool may_chmod(const struct evaluation *eval, const struct profile *profile)
{
	const unsigned described = WALLED_REASONS | REASON_BIT(GIT_COMMITS) | REASON_BIT(PROTECTED);

	if (is_read_only(eval, profile))
		return false;
	VECTOR_EACH(reason, eval->proof->reasons)
		if (!(1U << reason->code & described))
			return true;
	return false;
}

struct trial {
	struct arena arena; /* a large tree needs more than one answer's arena may hold */
	const struct evaluation *eval;
	const struct profile *profile;
	const char *problem;
};

static void try_search(void *data)
{
	struct trial *trial = data;
	const struct evaluation *eval = trial->eval;
	struct filesystem_rules rules = eval->policy->sandbox.filesystem;

	add_granted_folders(&trial->arena, &trial->profile->grants, &rules);
	const struct search_result result = search_run(
		&trial->arena,
		&(struct search_request){.rules = &rules,
	                                 .roots = &eval->checker->roots,
	                                 .whole_folders = trial->profile->masks.folders,
	                                 .with_dependencies = is_read_only(eval, trial->profile),
	                                 .may_chmod = may_chmod(eval, trial->profile)});
	trial->problem = result.problem;
	VECTOR_EACH(closed, result.closed)
		if (closed->can_be_opened && !trial->problem)
			trial->problem = arena_printf(
				&trial->arena,
				"the search for secrets can't list %s, whose files the command could open",
				closed->path);
}

static const char *cache_key(const struct evaluation *eval, const struct profile *profile)
{
	struct buffer key = {.arena = eval->arena};

	buffer_printf(&key, "%d %d", is_read_only(eval, profile), may_chmod(eval, profile));
	VECTOR_EACH(folder, profile->masks.folders)
		buffer_printf(&key, " %zu %s", strlen(*folder), *folder);
	VECTOR_EACH(grant, profile->grants)
		buffer_printf(&key, " %s %zu %s", grant_spellings[grant->kind].name,
		              strlen(grant->value), grant->value);
	return buffer_text(&key);
}

const char *masks_search_problem(const struct evaluation *eval, const struct profile *profile)
{
	struct disk_cache *cache = eval->question->disk_cache;
	const char *key = cache_key(eval, profile);
	const struct disk_cache_entry *known = disk_cache_get(cache, CACHED_SEARCH, key);
	struct trial trial = {.eval = eval, .profile = profile};
	char problem[512] = "";

	if (eval->question->was_searched || eval->checker->roots.no_disk)
		return NULL;
	if (known)
		return known->length ? arena_strdup(eval->arena, known->bytes) : NULL;
	if (!arena_try(&trial.arena, try_search, &trial))
		trial.problem = "the search for secrets ran out of memory";
	if (trial.problem)
		snprintf(problem, sizeof problem, "%s", trial.problem);
	arena_free(&trial.arena);
	disk_cache_put(cache, CACHED_SEARCH, key,
	               (struct disk_cache_entry){.bytes = problem, .length = strlen(problem)});
	return *problem ? arena_strdup(eval->arena, problem) : NULL;
}
