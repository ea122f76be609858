#include "analyzer/decision/report_only.h"

#include "analyzer/catalogue/catalogue.h"
#include "analyzer/decision/grants.h"
#include "analyzer/decision/saved/store.h"

/* It keeps the hash of the policy in force, or reading the chat's answers would delete them. */
static const char *reopen(struct arena *arena, struct checker *checker, const struct policy *policy)
{
	struct saved_answers *saved = ARENA_NEW(arena, struct saved_answers);
	struct buffer messages = {.arena = arena};

	if (policy->sandbox.allow_degraded != checker->policy->sandbox.allow_degraded)
		checker->probe = arena_alloc(arena, 1, sizeof *checker->probe);
	checker->policy = policy;
	checker->catalogue = catalogue_open(arena, policy, &messages);
	if (!checker->catalogue)
		return buffer_text(&messages);
	const char *problem = saved_read(arena, checker, saved);
	checker->saved = saved;
	return problem;
}

const struct answer *report_only_answer(struct arena *arena, const struct answer *answer,
                                        const char **problem)
{
	const struct policy *policy = policy_if_enforced(arena, answer->checker->policy);

	*problem = NULL;
	if (!policy)
		return NULL;
	struct checker *checker = ARENA_NEW(arena, struct checker);
	*checker = *answer->checker;
	if ((*problem = reopen(arena, checker, policy)))
		return NULL;
	const struct answer *first = checker_answer(arena, checker,
	                                            &(struct question){.command = answer->command,
	                                                               .length = answer->length,
	                                                               .cwd = answer->cwd,
	                                                               .host = answer->host,
	                                                               .was_searched = true});
	if (answer->row != ROW_RETRY)
		return first;

	const struct profile *wanted = &answer->profile;
	const struct widening more = {.grants = wanted->grants,
	                              .network = wanted->network == NETWORK_OPEN,
	                              .git_commits = wanted->git_commits,
	                              .leaves = wanted->filesystem == PROFILE_NONE};
	const struct answer *wider =
		grants_widen(arena, checker, first, &more, answer->reasons.items[0].message);
	return wider ? wider : first;
}
