#include "analyzer/decision/polrun_flags.h"

#include "analyzer/decision/carried.h"
#include "analyzer/decision/one_program.h"
#include "analyzer/decision/saved/store.h"
#include "analyzer/prover/path_access.h"
#include "policy/rules/caches.h"
#include "policy/rules/chat_places.h"

#include <unistd.h>

enum { LABEL_LIMIT = 1000 };

static void add_flag(struct arena *arena, string_list *words, const char *flag, const char *value)
{
	VECTOR_PUSH(arena, *words, flag);
	if (value)
		VECTOR_PUSH(arena, *words, value);
}

/* An & that is no part of &&, |& or a redirection. One in quotes counts too, as in `sh -c`. */
bool polrun_flags_may_leave_background(const char *command)
{
	for (const char *at = command; (at = strchr(at, '&')); at++)
		if (at > command && !strchr("&|<>", at[-1]) && at[1] != '&' && at[1] != '>')
			return true;
	return false;
}

static void add_saved_websites(struct arena *arena, const struct checker *checker,
                               string_list *words)
{
	const struct saved_answers *saved = checker->saved;
	const saved_answer_list *const stores[] = {&saved->project, &saved->chat};
	struct endpoint endpoint;

	for (size_t i = 0; saved->counts && i < COUNT_OF(stores); i++)
		VECTOR_EACH(each, *stores[i])
			if (each->kind == SAVED_WEBSITE &&
			    endpoint_from_authority(each->text, strlen(each->text), 0, &endpoint) &&
			    domain_judge(&checker->policy->sandbox.network, NETWORK_ALLOWLIST,
			                 &endpoint)
			                    .outcome == DOMAIN_ASK)
				add_flag(arena, words, "--allow-domain", each->text);
}

/*
 * A proven command must see the disk that the proof saw. Nor does one need the private layers that
 * only looks at files which they don't change, such as `ls ~`.
 */
static bool may_use_caches(struct arena *arena, const struct checker *checker,
                           const struct proof *proof)
{
	if (proof->verdict != VERDICT_UNPROVEN)
		return false;
	VECTOR_EACH(reason, proof->reasons)
		if (reason->code != REASON_OUTSIDE)
			return true;
	const struct cache_copies *copies =
		cache_find_copies(arena, &checker->policy->sandbox.filesystem, &checker->roots);
	VECTOR_EACH(effect, proof->effects)
		if (!effect->path || effect->recursive || effect_changes_tree(effect->kind) ||
		    access(effect->path, F_OK) != 0 || cache_differs(arena, copies, effect->path))
			return true;
	return !proof->complete;
}

void polrun_flags_add(struct arena *arena, const struct checker *checker,
                      const struct answer *answer, string_list *words)
{
	const struct profile *profile = &answer->profile;
	const enum verdict verdict = answer->proof->verdict;

	/* A read-only workspace is the bundle's doing, and leaves allowWrite and /tmp writable. */
	if (profile->filesystem == PROFILE_READ_ONLY &&
	    (verdict == VERDICT_READ_ONLY ||
	     !checker->policy->sandbox.filesystem.workspace_read_only))
		add_flag(arena, words, "--read-only", NULL);
	if (profile->git_commits)
		add_flag(arena, words, "--git-commits", NULL);
	add_flag(arena, words, "--network", profile_network_names[profile->network]);
	if (verdict != VERDICT_UNPROVEN && profile->network == NETWORK_OFF)
		add_flag(arena, words, "--no-sockets", NULL);
	if (!may_use_caches(arena, checker, answer->proof))
		add_flag(arena, words, "--no-caches", NULL);
	if (profile->network == NETWORK_ALLOWLIST)
		add_saved_websites(arena, checker, words);
	VECTOR_EACH(grant, profile->grants)
		add_flag(arena, words,
		         arena_printf(arena, "--%s", grant_spellings[grant->kind].flag),
		         grant->value);
	VECTOR_EACH(variable, profile->environment)
		add_flag(arena, words, "--env", *variable);
	VECTOR_EACH(folder, profile->guard.linkless)
		add_flag(arena, words, "--no-links", *folder);
	if (profile->guard.git_alone)
		add_flag(arena, words, "--git-alone", NULL);
	VECTOR_EACH(path, profile->masks.paths)
		add_flag(arena, words, "--mask", *path);
	VECTOR_EACH(folder, profile->masks.folders)
		add_flag(arena, words, "--search", *folder);
	/* A proven command meets no secret, whatever the search finds. */
	if (profile->masks.partial || verdict != VERDICT_UNPROVEN)
		add_flag(arena, words, "--partial-search", NULL);
	if (checker->roots.chat_temp) {
		const char *label = answer->command;
		carried_take(arena, checker, &label);
		add_flag(arena, words, "--chat",
		         chat_folder(arena, &checker->roots, checker->options.chat));
		add_flag(arena, words, "--label",
		         arena_strndup(arena, label, strnlen(label, LABEL_LIMIT)));
	}
}

string_list polrun_flags_for_host(struct arena *arena, const struct answer *answer)
{
	const struct checker *checker = answer->checker;
	string_list words = {0};

	/* A trial leaves the machine's layers out, so nothing may start on its word. */
	if (checker->options.trial)
		return words;
	/* Without a workspace, polrun would take the command's folder for one. */
	if (answer->decision == DECISION_DENY || answer->profile.filesystem == PROFILE_NONE ||
	    !checker->roots.workspace)
		return words;
	VECTOR_PUSH(arena, words, "polrun");
	add_flag(arena, &words, "--policy-hash", checker->policy_hash);
	add_flag(arena, &words, "--workspace", checker->roots.workspace);
	polrun_flags_add(arena, checker, answer, &words);
	if (polrun_flags_may_leave_background(answer->command))
		add_flag(arena, &words, "--keeps-running", NULL);
	if (one_program_add_words(arena, answer, &words))
		return words;
	add_flag(arena, &words, "--shell", shell_names[checker->options.shell]);
	add_flag(arena, &words, "-c",
	         answer->profile.command ? answer->profile.command : answer->command);
	return words;
}
