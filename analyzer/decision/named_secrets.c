#include "analyzer/decision/named_secrets.h"

#include "analyzer/decision/grants.h"
#include "analyzer/decision/home.h"
#include "analyzer/decision/secrets.h"
#include "policy/rules/places.h"

/* Ends the search at a secret that no grant may open. To change one takes a retry. */
static bool grant_if_secret(struct evaluation *eval, const char *cwd, const char *word,
                            const void *data)
{
	grant_list *grants = *(grant_list *const *)data;
	const char *path = heuristic_path_of_word(eval, cwd, word);

	if (!path || !(secrets_is_masked(eval, path) || evaluation_is_closed_in_home(eval, path)))
		return false;
	const struct grant grant = {
		GRANT_READ, eval->checker->roots.no_disk ? path : roots_resolve(eval->arena, path)};
	if (grant_is_covered(grants, grant))
		return false;
	if (!grants_are_permitted(eval->checker, grant))
		return true;
	grant_add(eval->arena, grants, grant);
	return false;
}

/* `name` is NULL for a command such as env, which prints them all. */
static bool grant_variables(struct evaluation *eval, const char *name, grant_list *grants)
{
	for (const char *const *entry = eval->request->environment; *entry; entry++) {
		const struct grant grant = {
			GRANT_VARIABLE, arena_strndup(eval->arena, *entry, strcspn(*entry, "="))};
		if (!variable_is_credential(grant.value) ||
		    (name && !text_equal(name, grant.value)))
			continue;
		if (!grants_are_permitted(eval->checker, grant))
			return false;
		grant_add(eval->arena, grants, grant);
	}
	return true;
}

static bool is_about_path(const struct evaluation *eval, const struct reason *reason)
{
	VECTOR_EACH(effect, eval->proof->effects)
		if (effect->span.start == reason->span.start &&
		    effect->access.outcome == ACCESS_SECRET)
			return true;
	return false;
}

bool named_secrets_grant(struct evaluation *eval, grant_list *grants)
{
	struct argument word;
	bool permitted = true;

	VECTOR_EACH(unproven, eval->proof->reasons)
		if (unproven->code == REASON_SECRET && !is_about_path(eval, unproven) &&
		    !(unproven->by && unproven->by->remote.form))
			permitted &= grant_variables(eval, unproven->variable, grants);
	return !heuristic_find_word(eval, grant_if_secret, &grants, &word) && permitted;
}
