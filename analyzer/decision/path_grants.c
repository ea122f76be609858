#include "analyzer/decision/path_grants.h"

#include "analyzer/decision/grants.h"
#include "policy/rules/layer_files.h"

enum { MOST_GRANTS = 200, MOST_PROOFS = 8, MOST_EFFECTS = 1000 };

/*
 * A file that isn't there yet is granted as an empty one. Nothing else on the line may look at it,
 * and its writer must not be making a copy, which would give a new file its source's mode.
 */
static bool is_written_in_place(const struct evaluation *eval, const struct effect *effect)
{
	if (!effect->in_place || eval->checker->roots.no_disk || layer_file_exists(effect->path))
		return effect->in_place;
	VECTOR_EACH(other, eval->proof->effects)
		if ((other->path && text_equal(other->path, effect->path) && !other->in_place) ||
		    (effect->by && other->by == effect->by && other->kind == EFFECT_READ))
			return false;
	return true;
}

/* The rules allow the path, but git obeys it or a protected link leads to it. */
static bool add_for_obeyed(struct evaluation *eval, const struct effect *effect)
{
	const char *folder = path_parent(eval->arena, effect->path);
	const struct grant file = {GRANT_WRITE, effect->path};

	VECTOR_EACH(grant, eval->needs->grants)
		if (text_ends_with(grant->value, "/.git") &&
		    path_is_within(effect->path, grant->value))
			return true;
	if (!grants_are_permitted(eval->checker, file))
		return false;
	if (!is_written_in_place(eval, effect) &&
	    !path_is_within(eval->checker->roots.workspace ? eval->checker->roots.workspace : "/",
	                    folder))
		grant_add(eval->arena, &eval->needs->grants, (struct grant){GRANT_WRITE, folder});
	grant_add(eval->arena, &eval->needs->grants, file);
	return true;
}

/* A path may need two grants: one for its folder, and one for its protected name. */
bool path_grants_add(struct evaluation *eval, const struct effect *effect)
{
	struct filesystem_rules rules = eval->policy->sandbox.filesystem;
	grant_list *grants = &eval->needs->grants;
	const bool changes = effect_changes(effect);

	if (changes &&
	    access_to_write(&rules, &eval->checker->roots, effect->path).outcome == ACCESS_GRANTED)
		return add_for_obeyed(eval, effect);
	while (grants->count < MOST_GRANTS) {
		rules.grants = *grants;
		if ((changes ? access_to_write : access_to_read)(&rules, &eval->checker->roots,
		                                                 effect->path)
		            .outcome == ACCESS_GRANTED)
			return true;
		struct grant grant = {changes ? GRANT_WRITE : GRANT_READ, effect->path};
		if (changes)
			grant = grants_for_change(eval->arena, eval->checker, grants, effect->path,
			                          is_written_in_place(eval, effect));
		if (grant_is_covered(grants, grant))
			grant.value = effect->path;
		if (grant_is_covered(grants, grant) || !grants_are_permitted(eval->checker, grant))
			break;
		grant_add(eval->arena, grants, grant);
	}
	return false;
}

/*
 * The proof didn't look inside a folder that it refused. So the command is proven again under its
 * grants, until nothing more is refused. A proof's cost grows with its effects.
 */
bool path_grants_add_below(struct evaluation *eval)
{
	struct proof_request request = *eval->request;
	struct policy policy = *eval->policy;
	grant_list *tried = &policy.sandbox.filesystem.grants;
	size_t effects = eval->proof->effects.count;
	bool recursive = false;

	VECTOR_EACH(effect, eval->proof->effects)
		recursive |= effect->recursive;
	request.policy = &policy;
	request.disk_cache = NULL;
	for (int proofs = 0; recursive && !grant_all_covered(tried, &eval->needs->grants);
	     proofs++) {
		if (proofs == MOST_PROOFS || (proofs && effects > MOST_EFFECTS))
			return false;
		*tried = eval->needs->grants;
		const struct proof *proof = prover_prove(eval->arena, &request);
		effects += proof->effects.count;
		VECTOR_EACH(effect, proof->effects)
			if (effect->path && effect_changes(effect) &&
			    effect->access.outcome > ACCESS_OUTSIDE &&
			    !invocation_is_named(effect->by, "git") &&
			    !path_grants_add(eval, effect))
				return false;
	}
	return true;
}
