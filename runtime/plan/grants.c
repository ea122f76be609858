#include "runtime/plan/grants.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/inotify.h>

/* `>>` with no output changes no time. It does end a one-shot watch, though. */
static int watcher = -1;

/* Returns whether the file had no watch yet. */
static bool watch_for_writers(const char *path)
{
	if (watcher < 0)
		watcher = inotify_init1(IN_CLOEXEC);
	return inotify_add_watch(watcher, path, IN_CLOSE_WRITE | IN_ONESHOT | IN_MASK_CREATE) >= 0;
}
#else
static bool watch_for_writers(const char *path)
{
	(void)path;
	return false;
}
#endif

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
	watch_for_writers(path);
	return true;
}

void plan_remove_placeholders(const struct plan *plan, bool still_running)
{
	struct stat status;

	VECTOR_EACH(grant, plan->rules.grants) {
		if (grant->kind != GRANT_WRITE || lstat(grant->value, &status) != 0 ||
		    !S_ISREG(status.st_mode) || status.st_size ||
		    status.st_mtime != untouched.tv_sec)
			continue;
		if (still_running || watch_for_writers(grant->value))
			utimensat(AT_FDCWD, grant->value, NULL, AT_SYMLINK_NOFOLLOW);
		else
			unlink(grant->value);
	}
}

/* An earlier command, under grants of its own, could have made any link that the user can. */
static bool has_replaceable_link(const struct plan *plan, const struct trail *trail)
{
	VECTOR_EACH(link, trail->links)
		if (access(path_parent(plan->arena, *link), W_OK) == 0)
			return true;
	return false;
}

static const char *add_grant(struct plan *plan, struct grant grant)
{
	const struct trail trail = plan_follow(plan, "/", grant.value);

	/* The yes was given for this place, not for one that a command has linked it to since. */
	if (!trail.path || plan_distrusts(plan, &trail))
		return "it leads through a link that a command could have made";
	/* Such a grant is for the name alone. Where it leads needs a grant of its own. */
	const bool name_only = has_replaceable_link(plan, &trail);
	if (!name_only) {
		grant.value = trail.path;
		plan_grant(plan, &(struct trail){.links = trail.links}, VIEW_JUDGED);
	}
	/* As one of the policy's own folders, it is searched for secrets and protected names. */
	if (!name_only && trail.kind == PLACE_FOLDER &&
	    access_for(plan, grant).outcome == ACCESS_OUTSIDE)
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
	/* Links on the way stay as they are, also where HOME is closed. */
	if (trail.links.count)
		trail = (struct trail){.kind = PLACE_LINK, .links = trail.links};
	if (grant.kind == GRANT_WRITE && trail.kind == PLACE_ABSENT &&
	    make_placeholder(grant.value))
		trail.kind = PLACE_FILE;
	plan_grant(plan, &trail, VIEW_JUDGED);
}

void plan_open_grants(struct plan *plan)
{
	plan_open_replaced_files(plan);
	VECTOR_EACH(grant, plan->rules.grants)
		mark_grant(plan, *grant);
}
