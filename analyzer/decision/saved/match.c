/* Saved answers against a command. Each keeps the profile that its yes granted, and no more. */
#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/grants.h"
#include "analyzer/decision/login/login.h"
#include "analyzer/decision/saved/store.h"
#include "policy/rules/git_layout.h"

typedef VECTOR(const struct saved_answer *) answer_references;

/* A prefix was saved for this project, and doesn't follow a cd out of it. */
static bool stays_in_project(struct evaluation *eval)
{
	VECTOR_EACH(each, eval->proof->invocations)
		if (evaluation_reason_bits(eval, *each) &&
		    !((*each)->cwd && path_is_within((*each)->cwd, eval->checker->roots.workspace)))
			return false;
	return true;
}

static void add_prefixes(struct evaluation *eval, permission_rules *rules,
                         answer_references *answers)
{
	const struct saved_answers *saved = eval->checker->saved;

	if (!saved->counts || !saved->project.count || !stays_in_project(eval))
		return;
	VECTOR_EACH(answer, saved->project) {
		struct permission_rule rule = {0};
		if (answer->kind != SAVED_PREFIX ||
		    permission_rule_parse(eval->arena, answer->text, &rule) ||
		    rule.tool != TOOL_BASH)
			continue;
		rule.origin = answer->origin;
		VECTOR_PUSH(eval->arena, *rules, rule);
		VECTOR_PUSH(eval->arena, *answers, answer);
	}
}

permission_rules saved_allow_rules(struct evaluation *eval)
{
	permission_rules rules = eval->policy->permissions.allow;
	answer_references answers = {0};

	/* No spare room, so that a push copies the policy's list rather than writing to it. */
	rules.capacity = rules.count;
	add_prefixes(eval, &rules, &answers);
	return rules;
}

/* Whether today's policy still lets a yes grant the profile, and the command needs no more. */
static bool still_serves(struct evaluation *eval, struct profile *saved)
{
	const struct policy *policy = eval->policy;

	if (saved->filesystem == PROFILE_NONE)
		return policy->allow_unsandboxed_commands && !needs_sandbox_is_required(policy);
	const struct profile needed = profile_on_yes(eval), usual = profile_within_policy(eval);
	const struct profile kept = *saved;
	if (needed.filesystem > kept.filesystem || needed.git_commits > kept.git_commits ||
	    (needs_of(eval)->network && needed.network > kept.network) ||
	    profile_has_new_sharer(&kept, &needed))
		return false;
	VECTOR_EACH(grant, needed.grants)
		if (!grant_is_covered(&kept.grants, *grant) &&
		    !grant_is_covered(&usual.grants, *grant) &&
		    !(grant->kind == GRANT_HOST && kept.network == NETWORK_OPEN))
			return false;
	*saved = needed;
	if (kept.network > needed.network && kept.network <= needs_network_ceiling(policy))
		saved->network = kept.network;
	VECTOR_EACH(grant, kept.grants)
		if (grants_are_permitted(eval->checker, *grant))
			grants_add_to_profile(eval->arena, saved, *grant);
	return true;
}

/* A name that has become a link to a secret, or a wildcard that now matches one, wasn't approved.
 */
static bool spells_out_its_secrets(struct evaluation *eval)
{
	VECTOR_EACH(effect, eval->proof->effects) {
		if (effect->access.outcome != ACCESS_SECRET)
			continue;
		const char *word =
			arena_strndup(eval->arena, eval->question->command + effect->span.start,
		                      effect->span.end - effect->span.start);
		const char *path =
			heuristic_path_of_word(eval, effect->by ? effect->by->cwd : NULL, word);
		if (!path || !text_equal(path, effect->path))
			return false;
	}
	return true;
}

/* The same folder, in this or in another worktree of the repository. */
static bool is_same_place(struct evaluation *eval, const char *folder)
{
	const char *here = eval->checker->roots.workspace;

	if (text_equal(folder, eval->cwd))
		return true;
	const char *there = *folder == '/' && !eval->checker->roots.no_disk
	                            ? git_layout_around(eval->arena, folder).top
	                            : NULL;
	return there && path_is_within(folder, there) && path_is_within(eval->cwd, here) &&
	       text_equal(folder + strlen(there), eval->cwd + strlen(here)) &&
	       text_equal(git_layout_main_tree(eval->arena, there),
	                  git_layout_main_tree(eval->arena, here));
}

static const struct saved_answer *exact_answer(struct evaluation *eval, struct profile *profile)
{
	const struct question *question = eval->question;

	VECTOR_EACH(answer, eval->checker->saved->project) {
		*profile = answer->profile;
		if (answer->kind == SAVED_EXACT && strlen(answer->text) == question->length &&
		    memcmp(answer->text, question->command, question->length) == 0 &&
		    is_same_place(eval, answer->folder) &&
		    (profile->filesystem == PROFILE_NONE ? !rules_program_is_shadowed(eval)
		                                         : spells_out_its_secrets(eval)) &&
		    still_serves(eval, profile))
			return answer;
	}
	return NULL;
}

bool saved_prefix_may_leave(struct evaluation *eval)
{
	const unsigned plain_git = REASON_BIT(NETWORK) | REASON_BIT(GIT_COMMITS) |
	                           REASON_BIT(PROTECTED) | REASON_BIT(AFTER_CODE) | MASKED_REASONS;
	struct decision_reason concern;

	/* git takes commands as options, so `git fetch *` could be any command. */
	VECTOR_EACH(each, eval->proof->invocations)
		if (invocation_is_named(*each, "git") &&
		    evaluation_reason_bits(eval, *each) & ~plain_git)
			return false;
	return !needs_of(eval)->path && !heuristic_names_secret(eval, &concern) &&
	       !heuristic_deletes(eval, &concern);
}

bool saved_prefix_may_log_in(struct evaluation *eval)
{
	const struct logins *logins = logins_of(eval);
	bool is_remote = logins->uses.count > 0;

	VECTOR_EACH(each, eval->proof->invocations)
		is_remote |= (*each)->remote.form > REMOTE_NONE;
	return !is_remote ||
	       (!(logins->shared && logins->grants.count) && saved_prefix_may_leave(eval));
}

/* Several prefixes on one line get only what all of them were given. */
static const struct saved_answer *prefix_answer(struct evaluation *eval, enum approval level,
                                                struct profile *profile)
{
	permission_rules rules = {0};
	answer_references answers = {0};
	struct coverage coverage = {.rules = &rules, .level = level};

	add_prefixes(eval, &rules, &answers);
	if (answers.count == 0 || !rules_cover(eval, &coverage))
		return NULL;
	*profile = (struct profile){
		.filesystem = PROFILE_NONE, .network = NETWORK_OPEN, .git_commits = true};
	VECTOR_EACH(rule, coverage.used) {
		const struct profile *own = &answers.items[*rule - rules.items]->profile;
		if (own->filesystem < profile->filesystem)
			profile->filesystem = own->filesystem;
		if (own->network < profile->network)
			profile->network = own->network;
		profile->git_commits &= own->git_commits || own->filesystem == PROFILE_NONE;
		VECTOR_EACH(sharer, own->guard.sharers)
			VECTOR_PUSH(eval->arena, profile->guard.sharers, *sharer);
	}
	/* A prefix keeps no path: its other words, which nobody has seen, would choose what is done
	 * there. */
	if (coverage.used.count == 1) {
		const struct saved_answer *only =
			answers.items[coverage.used.items[0] - rules.items];
		VECTOR_EACH(grant, only->profile.grants)
			if (grant->kind != GRANT_READ && grant->kind != GRANT_WRITE)
				grant_add(eval->arena, &profile->grants, *grant);
	}
	/* A login's files aren't chosen by the words. */
	VECTOR_EACH(grant, logins_of(eval)->grants)
		if (grant->kind == GRANT_READ || grant->kind == GRANT_WRITE)
			grant_add(eval->arena, &profile->grants, *grant);
	if (needs_of(eval)->secret || !saved_prefix_may_log_in(eval) ||
	    (profile->filesystem == PROFILE_NONE && !saved_prefix_may_leave(eval)))
		return NULL;
	if (profile->filesystem == PROFILE_NONE)
		*profile = profile_without_walls();
	return still_serves(eval, profile) ? answers.items[coverage.used.items[0] - rules.items]
	                                   : NULL;
}

const struct saved_answer *saved_answer_for(struct evaluation *eval, enum approval level,
                                            struct profile *profile)
{
	if (!eval->checker->saved->counts || !rules_commands_are_known(eval))
		return NULL;
	const struct saved_answer *answer = exact_answer(eval, profile);
	if (!answer)
		answer = prefix_answer(eval, level, profile);
	/* What an answer opens was meant for the files and settings that the person had. */
	const bool opens =
		answer && (profile->filesystem == PROFILE_NONE || profile->grants.count ||
	                   profile->network > eval->policy->sandbox.network.mode);
	return opens && eval->checker->roots.no_disk ? NULL : answer;
}
