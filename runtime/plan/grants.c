#include "runtime/plan/grants.h"

static struct access access_for(const struct plan *plan, struct grant grant)
{
	return (grant.kind == GRANT_WRITE ? access_to_write
	                                  : access_to_read)(&plan->rules, plan->roots, grant.value);
}

static const char *mark_grant(struct plan *plan, struct grant grant)
{
	const struct trail trail = plan_follow(plan, "/", grant.value);

	/* The yes was given for this place, not for one that a command has linked it to since. */
	if (!trail.path || plan_distrusts(plan, &trail))
		return "it leads through a link that a command could have made";
	grant.value = trail.path;
	/* As one of the policy's own folders, it is searched for secrets and protected names. */
	if (trail.kind == PLACE_FOLDER && access_for(plan, grant).outcome == ACCESS_OUTSIDE)
		plan_add_rule(plan,
		              grant.kind == GRANT_WRITE ? &plan->rules.allow_write
		                                        : &plan->rules.allow_read,
		              trail.path);
	grant_add(plan->arena, &plan->rules.grants, grant);
	const struct access access = access_for(plan, grant);
	if (access.outcome != ACCESS_GRANTED)
		return access.rule ? arena_printf(plan->arena, "%s closes it (%s)",
		                                  access.rule->written,
		                                  origin_text(plan->arena, access.rule->origin))
		                   : "the policy closes it";
	/* A mark would pin the file, and a yes to `mv .env x` must let it move. */
	if (grant.kind == GRANT_WRITE && trail.kind == PLACE_FILE &&
	    access_to_write(&plan->rules, plan->roots, path_parent(plan->arena, trail.path))
	                    .outcome == ACCESS_GRANTED)
		return NULL;
	plan_grant(plan, &trail, VIEW_JUDGED);
	return NULL;
}

const char *plan_mark_grants(struct plan *plan, const grant_list *grants)
{
	VECTOR_EACH(grant, *grants) {
		if (grant->kind != GRANT_READ && grant->kind != GRANT_WRITE)
			continue;
		const char *problem = grant->kind == GRANT_WRITE && plan->read_only
		                              ? "--read-only rules it out"
		                              : mark_grant(plan, *grant);
		if (problem)
			return arena_printf(plan->arena, "--%s %s: %s",
			                    grant_spellings[grant->kind].flag, grant->value,
			                    problem);
	}
	return NULL;
}
