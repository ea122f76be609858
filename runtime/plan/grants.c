#include "runtime/plan/grants.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* No program gives a file this time, so a placeholder that still has it was never written. */
static const struct timespec untouched = {1, 1000};

static struct access access_for(const struct plan *plan, struct grant grant)
{
	return (grant.kind == GRANT_WRITE ? access_to_write
	                                  : access_to_read)(&plan->rules, plan->roots, grant.value);
}

/* Only what exists can be mounted writable inside a read-only folder. */
static bool make_placeholder(const char *path)
{
	const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (file < 0)
		return false;
	futimens(file, (struct timespec[]){untouched, untouched});
	close(file);
	return true;
}

void plan_remove_placeholders(const struct plan *plan)
{
	struct stat status;

	VECTOR_EACH(grant, plan->rules.grants)
		if (grant->kind == GRANT_WRITE && lstat(grant->value, &status) == 0 &&
		    S_ISREG(status.st_mode) && !status.st_size &&
		    status.st_mtime == untouched.tv_sec)
			unlink(grant->value);
}

static const char *add_grant(struct plan *plan, struct grant grant)
{
	const struct trail trail = plan_follow(plan, "/", grant.value);

	/* The yes was given for this place, not for one that a command has linked it to since. */
	if (!trail.path || plan_distrusts(plan, &trail))
		return "it leads through a link that a command could have made";
	grant.value = trail.path;
	/* Links on the way stay as they are, also where HOME is closed. */
	plan_grant(plan, &(struct trail){.links = trail.links}, VIEW_JUDGED);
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
	return NULL;
}

const char *plan_mark_grants(struct plan *plan, const grant_list *grants)
{
	VECTOR_EACH(grant, *grants) {
		if (grant->kind != GRANT_READ && grant->kind != GRANT_WRITE)
			continue;
		const char *problem = grant->kind == GRANT_WRITE && plan->read_only
		                              ? "--read-only rules it out"
		                              : add_grant(plan, *grant);
		if (problem)
			return arena_printf(plan->arena, "--%s %s: %s",
			                    grant_spellings[grant->kind].flag, grant->value,
			                    problem);
	}
	return NULL;
}

static void mark_grant(struct plan *plan, struct grant grant)
{
	struct trail trail = plan_follow(plan, "/", grant.value);
	const char *folder = path_parent(plan->arena, grant.value);

	/* A mark would pin the name, and a yes to `mv .env x` must let it move. */
	if (grant.kind == GRANT_WRITE &&
	    access_to_write(&plan->rules, plan->roots, folder).outcome == ACCESS_GRANTED)
		return;
	if (grant.kind == GRANT_WRITE && trail.kind == PLACE_ABSENT &&
	    make_placeholder(grant.value))
		trail.kind = PLACE_FILE;
	plan_grant(plan, &trail, VIEW_JUDGED);
}

void plan_open_grants(struct plan *plan)
{
	VECTOR_EACH(grant, plan->rules.grants)
		mark_grant(plan, *grant);
}
