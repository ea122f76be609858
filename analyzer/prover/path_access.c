#include "analyzer/prover/path_access.h"

#include "analyzer/prover/guarded_git.h"
#include "analyzer/prover/guarded_links.h"
#include "policy/rules/caches.h"
#include "policy/rules/path_sieve.h"
#include "policy/rules/places.h"
#include "policy/rules/secret_names.h"

static const struct access granted = {.outcome = ACCESS_GRANTED};

static const struct filesystem_rules *rules_of(const struct prover *prover)
{
	return &prover->request->policy->sandbox.filesystem;
}

bool effect_changes_tree(enum effect_kind kind)
{
	return kind == EFFECT_CREATE || kind == EFFECT_WRITE || kind == EFFECT_DELETE;
}

/*
 * A file such as .env stays a secret here even if it is committed. Whoever names it is asked, and a
 * search that meets it runs in the sandbox, which masks it only if it has changed.
 */
static struct access access_on_disk(struct prover *prover, access_judge *judge, const char *path)
{
	const struct access access = judge(rules_of(prover), prover->request->roots, path);

	/* A read is spared the long list of protected names. */
	prover->tree.work += judge == access_to_write ? COST_ACCESS : COST_ACCESS / 3;
	if (access.outcome != ACCESS_SECRET || secret_test_of(access.builtin) == SECRET_BY_NAME)
		return access;
	prover->tree.work += COST_FOLDER;
	return secret_file_access(&prover->secret_files, judge, rules_of(prover), path);
}

static struct access refusal_by_link(struct prover *prover, const char *path, bool writing)
{
	VECTOR_EACH(link, guarded_links_find(prover, writing)->list) {
		if (!path_is_within(path, link->target))
			continue;
		const char *rest = path + strlen(link->target);
		const char *other = path_join(prover->arena, link->name, rest + (*rest == '/'));
		const struct access access =
			access_on_disk(prover, writing ? access_to_write : access_to_read, other);
		if (access.outcome != ACCESS_GRANTED && access.outcome != ACCESS_OUTSIDE)
			return access;
	}
	return granted;
}

bool path_access_is_changed_privately(struct prover *prover, const char *path, bool is_resolved)
{
	if (prover->tree.unseen || path_is_within(path, "/usr") || path_is_within(path, "/bin") ||
	    path_is_within(path, "/sbin"))
		return false;
	if (!prover->cache_copies)
		prover->cache_copies =
			cache_find_copies(prover->arena, rules_of(prover), prover->request->roots);
	return prover->cache_copies->list.count &&
	       cache_differs(prover->arena, prover->cache_copies,
	                     is_resolved ? path : roots_resolve(prover->arena, path));
}

static struct access access_to_inspect(struct prover *prover, const char *path,
                                       const struct entry *entry, enum effect_kind kind)
{
	const struct path_roots *roots = prover->request->roots;
	const struct access access = access_on_disk(prover, access_to_read_in_proof, path);
	const bool only_its_name = kind != EFFECT_READ || entry->kinds == KIND_FOLDER;

	/* The proof would be about the real cache, while the command means its own changes there.
	 */
	if (access.outcome == ACCESS_GRANTED && (access.rule || access.builtin) &&
	    path_access_is_changed_privately(prover, path, true))
		return (struct access){.outcome = ACCESS_OUTSIDE};
	/* That a .env file exists, and how large it is, shows in any listing of its folder. */
	if (access.outcome == ACCESS_SECRET && access.builtin->anchor == ANCHOR_ANYWHERE &&
	    only_its_name)
		return access_to_read_in_proof(rules_of(prover), roots,
		                               path_join(prover->arena, path, "-"));
	if (access.outcome == ACCESS_OUTSIDE && kind == EFFECT_INSPECT && roots->workspace &&
	    path_is_within(roots->workspace, path))
		return granted;
	if (access.outcome != ACCESS_GRANTED || kind != EFFECT_READ || !(entry->kinds & KIND_FILE))
		return access;
	const struct access refusal = refusal_by_link(prover, path, false);
	return refusal.outcome == ACCESS_GRANTED ? access : refusal;
}

struct access path_access_of(struct prover *prover, const char *path, const struct entry *entry,
                             enum effect_kind kind)
{
	const struct path_roots *roots = prover->request->roots;

	if (!effect_changes_tree(kind))
		return access_to_inspect(prover, path, entry, kind);
	const struct access access = access_on_disk(prover, access_to_write, path);
	if (access.outcome != ACCESS_GRANTED)
		return access;
	/* Removing a writable place itself changes the folder that holds it. */
	if (kind == EFFECT_DELETE && (roots_is_temp(roots, path) ||
	                              (roots->workspace && path_is_within(roots->workspace, path))))
		return (struct access){.outcome = ACCESS_OUTSIDE};
	guarded_git_find(prover, path);
	struct access refusal = refusal_by_link(prover, path, true);
	if (refusal.outcome == ACCESS_GRANTED)
		refusal = refusal_by_link(prover, path, false);
	return refusal.outcome == ACCESS_GRANTED ? access : refusal;
}

static const struct path_rule *rule_below(const struct prover *prover, const path_rules *rules,
                                          const char *folder)
{
	VECTOR_EACH(rule, *rules)
		if (path_pattern_reaches_below(rule->pattern, prover->request->roots, folder,
		                               CASE_FOLDED))
			return rule;
	return NULL;
}

static const struct path_pattern *anchored_place_below(const struct prover *prover,
                                                       const struct place_list *places,
                                                       const char *folder)
{
	const struct path_sieve sieve = path_sieve_of(prover->request->roots, folder);

	for (const struct path_pattern *place = places->items;
	     place < places->items + places->count; place++)
		if (place->anchor != ANCHOR_ANYWHERE && path_sieve_passes(&sieve, *place) &&
		    path_pattern_reaches_below(*place, prover->request->roots, folder, CASE_FOLDED))
			return place;
	return NULL;
}

static const struct path_pattern *protected_place_below(struct prover *prover, const char *folder)
{
	const struct path_pattern *place = anchored_place_below(prover, &places_protected, folder);

	VECTOR_EACH(rule, rules_of(prover)->protect)
		if (!place)
			place = anchored_place_below(
				prover, &(struct place_list){&rule->pattern, 1}, folder);
	return place;
}

static bool link_below(struct prover *prover, const char *folder, bool writing)
{
	VECTOR_EACH(link, guarded_links_find(prover, writing)->list)
		if (path_is_within(link->target, folder) || path_is_within(folder, link->target))
			return true;
	return false;
}

bool path_access_varies_by_name(struct prover *prover, const char *name)
{
	if (!prover->name_filter.list.count)
		prover->name_filter = name_filter_with(prover->arena, rules_of(prover));
	return name_filter_passes(&prover->name_filter, name);
}

bool path_access_varies_below(struct prover *prover, const char *folder, enum effect_kind kind)
{
	const struct path_roots *roots = prover->request->roots;
	const struct filesystem_rules *rules = rules_of(prover);

	if (path_is_within(roots->home, folder) || rule_below(prover, &rules->deny_read, folder) ||
	    anchored_place_below(prover, &places_secret, folder))
		return true;
	/* A grant by wildcard covers what it matches whole, so only denials matter below. */
	if (!effect_changes_tree(kind))
		return kind == EFFECT_READ && link_below(prover, folder, false);
	guarded_git_find(prover, folder);
	return (roots->workspace && rules->workspace_read_only &&
	        path_is_within(roots->workspace, folder)) ||
	       rule_below(prover, &rules->deny_write, folder) ||
	       protected_place_below(prover, folder) || link_below(prover, folder, true) ||
	       link_below(prover, folder, false);
}

struct access path_access_behind_link(struct prover *prover, const char *path)
{
	const struct path_pattern *place = protected_place_below(prover, path), *each;
	const struct path_rule *rule = rule_below(prover, &rules_of(prover)->deny_write, path);

	prover->tree.work += COST_ACCESS;
	if (rule && path_pattern_is_literal(rule->pattern))
		return (struct access){ACCESS_DENIED, rule, NULL};
	for (size_t i = 0; !place && (each = access_protected_place(rules_of(prover), i)); i++) {
		const char *inner = path_join(prover->arena, path, path_last_name(each->text));
		if (strchr(each->text, '/') &&
		    path_pattern_depth(*each, prover->request->roots, inner, CASE_FOLDED) >= 0)
			place = each;
	}
	if (place)
		return (struct access){ACCESS_PROTECTED, NULL, place};
	guarded_git_find(prover, path);
	for (int writing = 0; writing <= 1; writing++)
		VECTOR_EACH(link, guarded_links_find(prover, writing)->list) {
			const struct access refusal =
				path_is_within(link->target, path)
					? refusal_by_link(prover, link->target, writing)
					: granted;
			if (refusal.outcome != ACCESS_GRANTED)
				return refusal;
		}
	return granted;
}

const char *path_access_text(struct prover *prover, struct access access, const char *path)
{
	const char *workspace = prover->request->roots->workspace;

	if (access.outcome == ACCESS_PROTECTED)
		return "protected: other tools obey what it holds";
	if (access.outcome == ACCESS_SECRET)
		return "a secret";
	if (access.outcome == ACCESS_DENIED)
		return arena_printf(prover->arena, "denied by the policy (%s)",
		                    access.rule->written);
	if (!path_is_within(path, workspace))
		return "outside the workspace";
	return rules_of(prover)->workspace_read_only ? "in a read-only workspace"
	                                             : "the workspace itself";
}

enum reason_code path_access_reason(struct access access)
{
	static const enum reason_code codes[] = {
		[ACCESS_OUTSIDE] = REASON_OUTSIDE,
		[ACCESS_PROTECTED] = REASON_PROTECTED,
		[ACCESS_SECRET] = REASON_SECRET,
		[ACCESS_DENIED] = REASON_DENIED,
	};

	return codes[access.outcome];
}
