/* Saved answers against a command. Each keeps the profile that its yes granted, and no more. */
#include "analyzer/decision/consent.h"
#include "analyzer/decision/trial.h"

typedef VECTOR(const struct grant *) grant_references;

/* A prefix was saved for this project, and doesn't follow a cd out of it. */
static bool stays_in_project(struct trial *trial)
{
	VECTOR_EACH(each, trial->proof->invocations)
		if (reasons_of(trial, *each) &&
		    !((*each)->cwd &&
		      path_is_within((*each)->cwd, trial->checker->roots.workspace)))
			return false;
	return true;
}

static void add_prefixes(struct trial *trial, permission_rules *rules, grant_references *grants)
{
	const struct consent *consent = trial->checker->consent;

	if (!consent->counts || !consent->project.count || !stays_in_project(trial))
		return;
	VECTOR_EACH(grant, consent->project) {
		struct permission_rule rule = {0};
		if (grant->kind != GRANT_PREFIX ||
		    permission_rule_parse(trial->arena, grant->text, &rule) ||
		    rule.tool != TOOL_BASH)
			continue;
		rule.origin = grant->origin;
		VECTOR_PUSH(trial->arena, *rules, rule);
		VECTOR_PUSH(trial->arena, *grants, grant);
	}
}

permission_rules allow_rules_with_saved(struct trial *trial)
{
	permission_rules rules = trial->policy->permissions.allow;
	grant_references grants = {0};

	/* No spare room, so that a push copies the policy's list rather than writing to it. */
	rules.capacity = rules.count;
	add_prefixes(trial, &rules, &grants);
	return rules;
}

/* Whether today's policy still lets a yes grant the profile, and the command needs no more. */
static bool still_serves(struct trial *trial, struct profile *saved)
{
	const struct policy *policy = trial->policy;

	if (saved->filesystem == PROFILE_NONE)
		return policy->allow_unsandboxed_commands && !walls_are_required(policy);
	const struct profile needed = profile_on_yes(trial);
	if (needed.filesystem > saved->filesystem || needed.git_commits > saved->git_commits ||
	    (trial_needs(trial)->network && needed.network > saved->network))
		return false;
	const enum network_mode kept = saved->network;
	*saved = needed;
	if (kept > needed.network && kept <= network_ceiling(policy))
		saved->network = kept;
	return true;
}

static const struct grant *exact_answer(struct trial *trial, struct profile *profile)
{
	const struct question *question = trial->question;

	VECTOR_EACH(grant, trial->checker->consent->project) {
		*profile = grant->profile;
		if (grant->kind == GRANT_EXACT && strlen(grant->text) == question->length &&
		    memcmp(grant->text, question->command, question->length) == 0 &&
		    text_equal(grant->folder, trial->cwd) &&
		    (profile->filesystem != PROFILE_NONE || !has_impostor(trial)) &&
		    still_serves(trial, profile))
			return grant;
	}
	return NULL;
}

bool prefix_may_leave(struct trial *trial)
{
	const unsigned plain_git = REASON_BIT(NETWORK) | REASON_BIT(GIT_COMMITS) |
	                           REASON_BIT(PROTECTED) | REASON_BIT(AFTER_CODE) | MASKED_REASONS;
	struct ground sign;

	/* git takes commands as options, so `git fetch *` could be any command. */
	VECTOR_EACH(each, trial->proof->invocations)
		if (is_named(*each, "git") && reasons_of(trial, *each) & ~plain_git)
			return false;
	return !trial_needs(trial)->path && !names_secret(trial, &sign) &&
	       !shows_deleting(trial, &sign);
}

/* Several prefixes on one line get only what all of them were given. */
static const struct grant *prefix_answer(struct trial *trial, enum approval level,
                                         struct profile *profile)
{
	permission_rules rules = {0};
	grant_references grants = {0};
	struct coverage coverage = {.rules = &rules, .level = level};

	add_prefixes(trial, &rules, &grants);
	if (grants.count == 0 || !rules_cover(trial, &coverage))
		return NULL;
	*profile = (struct profile){
		.filesystem = PROFILE_NONE, .network = NETWORK_OPEN, .git_commits = true};
	VECTOR_EACH(rule, coverage.used) {
		const struct profile *own = &grants.items[*rule - rules.items]->profile;
		if (own->filesystem < profile->filesystem)
			profile->filesystem = own->filesystem;
		if (own->network < profile->network)
			profile->network = own->network;
		profile->git_commits &= own->git_commits || own->filesystem == PROFILE_NONE;
	}
	if (profile->filesystem == PROFILE_NONE && !prefix_may_leave(trial))
		return NULL;
	if (profile->filesystem == PROFILE_NONE)
		*profile = profile_without_walls();
	return still_serves(trial, profile) ? grants.items[coverage.used.items[0] - rules.items]
	                                    : NULL;
}

const struct grant *saved_answer_for(struct trial *trial, enum approval level,
                                     struct profile *profile)
{
	if (!trial->checker->consent->counts || !commands_are_known(trial))
		return NULL;
	const struct grant *grant = exact_answer(trial, profile);
	return grant ? grant : prefix_answer(trial, level, profile);
}
