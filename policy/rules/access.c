#include "policy/rules/access.h"

#include "policy/rules/home.h"
#include "policy/rules/path_sieve.h"
#include "policy/rules/places.h"

static const struct access outside = {.outcome = ACCESS_OUTSIDE};

static const struct path_rule *covering_rule(const path_rules *list, const struct path_roots *roots,
                                             const char *path, enum path_case folding)
{
	VECTOR_EACH(rule, *list)
		if (path_pattern_depth(rule->pattern, roots, path, folding) >= 0)
			return rule;
	return NULL;
}

static const struct path_pattern *covering_place(const struct place_list *list,
                                                 const struct path_roots *roots, const char *path,
                                                 enum path_case folding)
{
	const struct path_sieve sieve = path_sieve_of(roots, path);

	for (size_t i = 0; i < list->count; i++)
		if (path_sieve_passes(&sieve, list->items[i]) &&
		    path_pattern_depth(list->items[i], roots, path, folding) >= 0)
			return &list->items[i];
	return NULL;
}

/* How many components the longest grant of the path has; -1 if there is none. */
static int grant_depth(const struct filesystem_rules *rules, enum grant_kind kind, const char *path)
{
	int deepest = -1;

	VECTOR_EACH(grant, rules->grants)
		if ((grant->kind == kind || grant->kind == GRANT_WRITE) &&
		    path_is_within(path, grant->value) && path_depth(grant->value) > deepest)
			deepest = path_depth(grant->value);
	return deepest;
}

static bool denial_is_granted(const struct filesystem_rules *rules, enum grant_kind kind,
                              const char *path, const struct path_rule *denial, int depth)
{
	return !denial->final && !denial->origin.managed && grant_depth(rules, kind, path) >= depth;
}

static bool denial_is_reopened(const struct filesystem_rules *rules, const struct path_roots *roots,
                               const char *path, const struct path_rule *denial, int depth)
{
	if (denial->final)
		return false;
	VECTOR_EACH(grant, rules->allow_read)
		if ((grant->origin.managed || !denial->origin.managed) &&
		    path_pattern_depth(grant->pattern, roots, path, CASE_EXACT) > depth)
			return true;
	return false;
}

static bool secret_is_reopened(const struct filesystem_rules *rules, const struct path_roots *roots,
                               const char *path, const struct path_pattern *secret, int depth)
{
	VECTOR_EACH(grant, rules->allow_read)
		if (path_pattern_is_literal(grant->pattern) &&
		    path_pattern_depth(grant->pattern, roots, path, CASE_EXACT) >= depth)
			return true;
	if (secret->anchor != ANCHOR_ANYWHERE)
		return false;
	for (size_t i = 0; i < places_secret_exceptions.count; i++)
		if (path_pattern_depth(places_secret_exceptions.items[i], roots, path,
		                       CASE_EXACT) == depth)
			return true;
	return false;
}

/* A secret that may be anywhere is a file: a folder called .env is a Python environment. */
static int secret_depth(const struct path_pattern *secret, const struct path_roots *roots,
                        const char *path, const struct path_sieve *sieve)
{
	if (secret->anchor == ANCHOR_ANYWHERE &&
	    !((sieve->end & path_sieve_end(secret->text)) &&
	      path_name_matches(secret->text, path_last_name(path), CASE_FOLDED)))
		return -1;
	return path_pattern_depth(*secret, roots, path, CASE_FOLDED);
}

/* ACCESS_GRANTED here only means that nothing forbids the read. */
static struct access read_denial(const struct filesystem_rules *rules,
                                 const struct path_roots *roots, const char *path,
                                 enum grant_kind needed)
{
	VECTOR_EACH(denial, rules->deny_read) {
		const int depth = path_pattern_depth(denial->pattern, roots, path, CASE_FOLDED);
		if (depth >= 0 && !denial_is_granted(rules, needed, path, denial, depth) &&
		    !denial_is_reopened(rules, roots, path, denial, depth))
			return (struct access){ACCESS_DENIED, denial, NULL};
	}
	const struct path_sieve sieve = path_sieve_of(roots, path);
	for (size_t i = 0; i < places_secret.count; i++) {
		const struct path_pattern *secret = &places_secret.items[i];
		if (!path_sieve_passes(&sieve, *secret))
			continue;
		const int depth = secret_depth(secret, roots, path, &sieve);
		if (depth >= 0 && depth > grant_depth(rules, needed, path) &&
		    !secret_is_reopened(rules, roots, path, secret, depth))
			return (struct access){ACCESS_SECRET, NULL, secret};
	}
	return (struct access){.outcome = ACCESS_GRANTED};
}

size_t access_agent_nest_length(const struct path_roots *roots)
{
	static const char *const nests[] = {"/.claude/worktrees/", "/.codex/worktrees/",
	                                    "/.cursor/worktrees/"};

	for (size_t i = 0; roots->workspace && i < COUNT_OF(nests); i++) {
		const char *nest = strstr(roots->workspace, nests[i]);
		if (nest)
			return (size_t)(nest - roots->workspace) + strlen(nests[i]) - 1;
	}
	return 0;
}

const struct path_pattern *access_protected_place(const struct filesystem_rules *rules,
                                                  size_t index)
{
	if (index < places_protected.count)
		return &places_protected.items[index];
	index -= places_protected.count;
	return index < rules->protect.count ? &rules->protect.items[index].pattern : NULL;
}

/* `granted` is the depth of the path's write grant, or -1. */
static struct access protection(const struct filesystem_rules *rules,
                                const struct path_roots *roots, const char *path, int granted)
{
	const size_t built_in = places_protected.count;
	const struct path_pattern *place;
	const char *inner =
		path +
		(path_is_within(path, roots->workspace) ? access_agent_nest_length(roots) : 0);
	const struct path_sieve sieve = path_sieve_of(roots, path);

	for (size_t i = 0; (place = access_protected_place(rules, i)); i++) {
		if (!path_sieve_passes(&sieve, *place))
			continue;
		const char *rest = place->anchor == ANCHOR_ANYWHERE ? inner : path;
		const int depth = path_pattern_depth(*place, roots, rest, CASE_FOLDED);
		if (depth >= 0 && depth + path_depth(path) - path_depth(rest) > granted)
			return (struct access){
				ACCESS_PROTECTED,
				i < built_in ? NULL : &rules->protect.items[i - built_in], place};
	}
	return (struct access){.outcome = ACCESS_GRANTED};
}

struct access access_to_write(const struct filesystem_rules *rules, const struct path_roots *roots,
                              const char *path)
{
	const int granted = grant_depth(rules, GRANT_WRITE, path);

	VECTOR_EACH(rule, rules->deny_write) {
		const int depth = path_pattern_depth(rule->pattern, roots, path, CASE_FOLDED);
		if (depth >= 0 && !denial_is_granted(rules, GRANT_WRITE, path, rule, depth))
			return (struct access){ACCESS_DENIED, rule, NULL};
	}
	/* A grant to read a secret doesn't make it writable. */
	const struct access denial = read_denial(rules, roots, path, GRANT_WRITE);
	if (denial.outcome != ACCESS_GRANTED)
		return denial;
	const struct access protected = protection(rules, roots, path, granted);
	if (protected.outcome != ACCESS_GRANTED)
		return protected;
	if (granted >= 0 || path_is_within(path, roots->chat_temp))
		return denial;
	if (path_is_within(path, roots->workspace))
		return rules->workspace_read_only ? outside : denial;
	const struct path_rule *rule = covering_rule(&rules->allow_write, roots, path, CASE_EXACT);
	if (rule)
		return (struct access){ACCESS_GRANTED, rule, NULL};
	/* A HOME that lies in /tmp is still HOME. */
	if (path_is_within(path, roots->home) && path_is_within(roots->home, roots->temp))
		return outside;
	return rules->shared_temp && path_is_within(path, roots->temp) ? denial : outside;
}

bool access_is_named(const struct filesystem_rules *rules, const struct path_roots *roots,
                     const char *path)
{
	return path_is_within(path, roots->workspace) ||
	       grant_depth(rules, GRANT_READ, path) >= 0 ||
	       covering_rule(&rules->allow_read, roots, path, CASE_EXACT) ||
	       covering_rule(&rules->allow_write, roots, path, CASE_EXACT);
}

static struct access read_grant(const struct filesystem_rules *rules,
                                const struct path_roots *roots, const char *path)
{
	const struct access denial = read_denial(rules, roots, path, GRANT_READ);
	if (denial.outcome != ACCESS_GRANTED || path_is_within(path, roots->workspace) ||
	    path_is_within(path, roots->chat_temp) || grant_depth(rules, GRANT_READ, path) >= 0)
		return denial;
	const struct path_rule *rule = covering_rule(&rules->allow_read, roots, path, CASE_EXACT);
	if (!rule)
		rule = covering_rule(&rules->allow_write, roots, path, CASE_EXACT);
	return rule ? (struct access){ACCESS_GRANTED, rule, NULL} : outside;
}

static struct access granted_by(const struct path_pattern *place)
{
	return place ? (struct access){ACCESS_GRANTED, NULL, place} : outside;
}

struct access access_to_read(const struct filesystem_rules *rules, const struct path_roots *roots,
                             const char *path)
{
	const struct access grant = read_grant(rules, roots, path);

	if (grant.outcome != ACCESS_OUTSIDE)
		return grant;
	const struct home_view *view = home_view_for(rules, roots, path);
	const struct home_copy *copy = home_copy_at(view, path);
	if (copy)
		return (struct access){ACCESS_SECRET, NULL, &copy->place};
	if (rules->home == HOME_HIDDEN && path_is_within(path, roots->home))
		return granted_by(covering_place(&places_toolchain, roots, path, CASE_EXACT));
	if (rules->home == HOME_GUARDED && home_closes(view, roots, path))
		return outside;
	return (struct access){.outcome = ACCESS_GRANTED};
}

/* The user's own settings, not those of another project that happens to be on the disk. */
static const struct path_pattern *own_protected_place(const struct path_roots *roots,
                                                      const char *path)
{
	const struct path_sieve sieve = path_sieve_of(roots, path);

	for (size_t i = 0; i < places_protected.count; i++) {
		struct path_pattern place = places_protected.items[i];
		if (place.anchor == ANCHOR_ANYWHERE)
			place.anchor = ANCHOR_HOME;
		if (path_sieve_passes(&sieve, place) &&
		    path_pattern_depth(place, roots, path, CASE_EXACT) >= 0)
			return &places_protected.items[i];
	}
	return NULL;
}

struct access access_to_read_in_proof(const struct filesystem_rules *rules,
                                      const struct path_roots *roots, const char *path)
{
	const struct access grant = read_grant(rules, roots, path);

	if (grant.outcome != ACCESS_OUTSIDE)
		return grant;
	/* A proven command runs in the sandbox too, and must see there what the proof saw. */
	const struct access inside = access_to_read(rules, roots, path);
	if (inside.outcome != ACCESS_GRANTED)
		return inside;
	if (path_is_within(path, roots->home) && roots->home[1])
		return rules->home == HOME_HIDDEN ? outside
		                                  : granted_by(own_protected_place(roots, path));
	if (rules->shared_temp && path_is_within(path, roots->temp))
		return (struct access){.outcome = ACCESS_GRANTED};
	const struct path_pattern *place =
		covering_place(&places_software, roots, path, CASE_EXACT);
	return granted_by(place ? place : own_protected_place(roots, path));
}
