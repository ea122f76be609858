/* What a policy says about one clean path whose links are already resolved. */
#pragma once

#include "base/diagnostic.h"
#include "policy/rules/grant.h"
#include "policy/rules/path_pattern.h"
#include "policy/rules/sandbox_keys.h"

struct path_rule {
	struct path_pattern pattern;
	const char *written; /* as the policy spells it */
	struct origin origin;
	bool final; /* from a Read() deny rule: no allowRead reopens it */
};

typedef VECTOR(struct path_rule) path_rules;

enum cache_mode { CACHES_PRIVATE, CACHES_SHARED, CACHES_NONE };
enum home_mode { HOME_READABLE, HOME_HIDDEN, HOME_GUARDED };

/*
 * sandbox.filesystem, with the Read() and Edit() allow and deny rules added to its lists.
 * `disabled` lifts the sandbox's file walls; proofs and the functions here ignore it.
 */
struct filesystem_rules {
	SANDBOX_FILESYSTEM_KEYS(SANDBOX_KEY_FIELD, )
	/*
	 * One command's; never in a bundle. A grant lifts a denial, secret or protected name only
	 * if it names that place or one inside it. It never lifts a managed or a final denial.
	 */
	grant_list grants;
	/* One request's; never in a bundle. Without it, HOME is judged by names alone. */
	struct home_guard *home_guard;
};

enum access_outcome {
	ACCESS_GRANTED,
	ACCESS_OUTSIDE, /* nothing grants it */
	ACCESS_PROTECTED,
	ACCESS_SECRET,
	ACCESS_DENIED, /* by a rule of the policy */
};

struct access {
	enum access_outcome outcome;
	const struct path_rule *rule;       /* the policy's rule that decided, if one did */
	const struct path_pattern *builtin; /* or the built-in entry; any protected place */
};

/* The built-in protected places, and then the policy's own; NULL past the last. */
const struct path_pattern *access_protected_place(const struct filesystem_rules *rules,
                                                  size_t index);

/* A path that can't be read can't be written either. `git: commits` is not considered. */
struct access access_to_write(const struct filesystem_rules *rules, const struct path_roots *roots,
                              const char *path);
/* Inside the sandbox, where all that isn't secret, denied or hidden can be read. */
struct access access_to_read(const struct filesystem_rules *rules, const struct path_roots *roots,
                             const char *path);
/* Whether the workspace, a grant, allowRead or allowWrite covers it, whatever may deny it. */
bool access_is_named(const struct filesystem_rules *rules, const struct path_roots *roots,
                     const char *path);
/* For a proof, where only the granted places and installed software can. */
struct access access_to_read_in_proof(const struct filesystem_rules *rules,
                                      const struct path_roots *roots, const char *path);
/*
 * Agents keep worktrees inside their own settings folders, where only the names below count.
 * The length of the workspace's path up to the end of such a nest; 0 if it isn't in one.
 */
size_t access_agent_nest_length(const struct path_roots *roots);
