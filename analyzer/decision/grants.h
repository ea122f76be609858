/* Choosing grants, and adding them to an answer. */
#pragma once

#include "analyzer/decision/checker.h"
#include "policy/rules/domain.h"

/* A host that the grant opens. For "*.name" that is some name below it. */
bool grants_host_endpoint(const char *pattern, struct endpoint *endpoint);
/* Whether a yes may open it under this policy. */
bool grants_are_permitted(const struct checker *checker, struct grant grant);
/*
 * The narrowest grant that lets a command change a path, given those that it has. A file that is
 * written `in_place` needs only itself; making, replacing or removing a name needs its folder.
 */
struct grant grants_for_change(struct arena *arena, const struct checker *checker,
                               const grant_list *held, const char *path, bool in_place);
/* Adds it, with the network mode that a host needs. */
void grants_add_to_profile(struct arena *arena, struct profile *profile, struct grant grant);

/* Whether `granted` opens all that `needed` does. */
bool profile_covers(const struct profile *granted, const struct profile *needed);
/* Whether other code would get a login that wasn't there when `granted` was, such as a new hook. */
bool profile_has_new_sharer(const struct profile *granted, const struct profile *needed);
/* Widens a profile until it covers the other. */
void profile_join(struct arena *arena, struct profile *profile, const struct profile *other);

/* What a command is to get on top of its usual profile. */
struct widening {
	grant_list grants;
	bool network; /* as much as the policy's ceiling allows */
	bool git_commits;
	bool leaves;   /* the sandbox */
	uint32_t step; /* the step_id() of the one step that gets it; 0 for the whole line */
};

/* The same answer as a question about more, for that reason. NULL if the policy gives nothing more.
 */
const struct answer *grants_widen(struct arena *arena, const struct checker *checker,
                                  const struct answer *answer, const struct widening *more,
                                  const char *why);
