#include "analyzer/decision/grants.h"

#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/steps.h"
#include "policy/layers/grant_bounds.h"
#include "policy/rules/domain.h"
#include "policy/rules/layer_files.h"

static bool may_leave(const struct policy *policy)
{
	return policy->allow_unsandboxed_commands && !needs_sandbox_is_required(policy);
}

bool grants_host_endpoint(const char *pattern, struct endpoint *endpoint)
{
	char name[DOMAIN_SIZE + sizeof ":65535"];
	const size_t length = strlen(pattern);

	if (length >= sizeof name)
		return false;
	memcpy(name, pattern, length + 1);
	if (text_starts_with(name, "*."))
		*name = 'a';
	return endpoint_from_authority(name, length, 0, endpoint);
}

static bool host_is_permitted(const struct policy *policy, const char *host)
{
	struct endpoint endpoint;

	return needs_network_ceiling(policy) >= NETWORK_ALLOWLIST &&
	       grants_host_endpoint(host, &endpoint) &&
	       domain_judge(&policy->sandbox.network, NETWORK_ALLOWLIST, &endpoint).outcome !=
	               DOMAIN_DENIED &&
	       domain_judge(&policy->sandbox.network, NETWORK_ALLOWLIST, &endpoint).outcome !=
	               DOMAIN_UNLISTED;
}

bool grants_are_permitted(const struct checker *checker, struct grant grant)
{
	const struct policy *policy = checker->policy;
	struct filesystem_rules rules = policy->sandbox.filesystem;

	if (!grant_bounds_permit(policy, grant.kind))
		return false;
	if (grant.kind == GRANT_HOST)
		return host_is_permitted(policy, grant.value);
	/* A policy that lets nothing out of the sandbox doesn't let a yes move its walls either. */
	if (!may_leave(policy))
		return false;
	if (grant.kind != GRANT_READ && grant.kind != GRANT_WRITE)
		return true;
	rules.grants = (grant_list){&grant, 1, 1};
	return grant.value[1] && (grant.kind == GRANT_READ ? access_to_read : access_to_write)(
					 &rules, &checker->roots, grant.value)
	                                         .outcome == ACCESS_GRANTED;
}

struct grant grants_for_change(struct arena *arena, const struct checker *checker,
                               const grant_list *held, const char *path, bool in_place)
{
	struct filesystem_rules rules = checker->policy->sandbox.filesystem;
	const char *git = strstr(path, "/.git/");
	const bool assumes = checker->roots.no_disk; /* that every path is there */

	/* git goes on from one file of a repository to many others. Its hooks are not among them.
	 */
	if (git && !text_starts_with(git, "/.git/hooks"))
		path = arena_strndup(arena, path, (size_t)(git - path) + strlen("/.git"));
	rules.grants = *held;
	for (const char *folder = path_parent(arena, path);;
	     folder = path_parent(arena, path = folder)) {
		/* In a writable folder it is only the name that is closed. */
		if (access_to_write(&rules, &checker->roots, folder).outcome == ACCESS_GRANTED)
			return (struct grant){GRANT_WRITE, path};
		if (assumes || layer_file_exists(folder))
			return (struct grant){GRANT_WRITE,
			                      in_place || (git && text_ends_with(path, "/.git") &&
			                                   (assumes || layer_file_exists(path)))
			                              ? path
			                              : folder};
		in_place = false;
	}
}

void grants_add_to_profile(struct arena *arena, struct profile *profile, struct grant grant)
{
	if (grant.kind == GRANT_HOST && profile->network == NETWORK_OPEN)
		return;
	if (grant.kind == GRANT_HOST)
		profile->network = NETWORK_ALLOWLIST;
	grant_add(arena, &profile->grants, grant);
}

bool profile_covers(const struct profile *granted, const struct profile *needed)
{
	if (granted->filesystem == PROFILE_NONE)
		return true;
	return needed->filesystem <= granted->filesystem && needed->network <= granted->network &&
	       needed->git_commits <= granted->git_commits &&
	       needed->masks.partial <= granted->masks.partial &&
	       grant_all_covered(&granted->grants, &needed->grants);
}

bool profile_has_new_sharer(const struct profile *granted, const struct profile *needed)
{
	const string_list *known = &granted->guard.sharers;

	VECTOR_EACH(sharer, needed->guard.sharers)
		if (!text_is_one_of(*sharer, known->items, known->count))
			return granted->filesystem != PROFILE_NONE;
	return false;
}

void profile_join(struct arena *arena, struct profile *profile, const struct profile *other)
{
	if (other->filesystem > profile->filesystem)
		profile->filesystem = other->filesystem;
	if (other->network > profile->network)
		profile->network = other->network;
	profile->git_commits |= other->git_commits;
	profile->masks.partial |= other->masks.partial;
	VECTOR_EACH(grant, other->grants)
		grant_add(arena, &profile->grants, *grant);
}

const struct answer *grants_widen(struct arena *arena, const struct checker *checker,
                                  const struct answer *answer, const struct widening *more,
                                  const char *why)
{
	const struct profile *usual = &answer->profile;
	struct answer *wider = ARENA_NEW(arena, struct answer);

	if (answer->steps)
		return steps_widen(arena, checker, answer, more, why);
	if (answer->decision == DECISION_DENY || answer->mode == MODE_PLAN ||
	    usual->filesystem == PROFILE_NONE)
		return NULL;
	*wider = *answer;
	if (more->leaves && may_leave(checker->policy)) {
		/* An install keeps its scripts off. */
		wider->profile = profile_without_walls();
		wider->profile.environment = usual->environment;
		wider->profile.command = usual->command;
	} else {
		if (more->network && needs_network_ceiling(checker->policy) > usual->network)
			wider->profile.network = needs_network_ceiling(checker->policy);
		wider->profile.git_commits |=
			more->git_commits && needs_git_commits_grantable(checker->policy);
		VECTOR_EACH(grant, more->grants)
			if (grants_are_permitted(checker, *grant))
				grants_add_to_profile(arena, &wider->profile, *grant);
	}
	if (wider->profile.filesystem == usual->filesystem &&
	    wider->profile.network == usual->network &&
	    wider->profile.git_commits == usual->git_commits &&
	    grant_all_covered(&usual->grants, &wider->profile.grants))
		return NULL;
	wider->decision = DECISION_ASK;
	wider->row = ROW_RETRY;
	wider->reasons = (decision_reasons){0};
	VECTOR_PUSH(arena, wider->reasons,
	            (struct decision_reason){.code = "retry",
	                                     .message = why,
	                                     .span = {0, (uint32_t)answer->length}});
	/* Whatever made it ask before is still a reason. */
	for (size_t i = 0; answer->decision == DECISION_ASK && i < answer->reasons.count; i++)
		VECTOR_PUSH(arena, wider->reasons, answer->reasons.items[i]);
	return wider;
}
