/* The decision table. The first row that applies wins. docs/decisions.md lists the same rows. */
#include "analyzer/decision/table.h"

#include "analyzer/decision/deletions.h"
#include "analyzer/decision/login/login.h"
#include "analyzer/decision/saved/store.h"
#include "analyzer/decision/secrets.h"

static const char *const approval_names[] = {"none", "read-only", "create", "touch", "confined"};

struct row {
	enum decision decision;
	bool (*applies)(struct table_pass *pass);
};

const char *decision_row_name(enum decision_row row)
{
	static const char *const names[] = {
#define X(name, text) text,
		DECISION_ROWS(X)
#undef X
	};

	return names[row];
}

bool table_because(struct table_pass *pass, const char *message, const char *key, const char *value)
{
	const struct decision_reason reason = {.code = decision_row_name(pass->row),
	                                       .message = message,
	                                       .span = evaluation_whole_span(pass->eval)};

	pass->reason = reason_with_setting(pass->eval, reason, key, value);
	return true;
}

static bool because_of_mode(struct table_pass *pass, const char *message)
{
	table_because(pass, message, "mode", policy_mode_names[pass->mode]);
	pass->reason.origin = pass->mode_origin;
	return true;
}

static bool because_of_level(struct table_pass *pass, const char *message)
{
	if (pass->policy->proofs.approve_is_set)
		return table_because(pass, message, "proofs.approve", approval_names[pass->level]);
	return because_of_mode(pass, message);
}

static bool has_sandbox(const struct table_pass *pass)
{
	return checker_sandbox_works(pass->eval->checker);
}

/* Whether it is proven up to a level and deletes nothing, but for reasons of the given kinds. */
static bool is_proven(const struct table_pass *pass, enum approval level, unsigned but_for)
{
	const struct proof *proof = pass->eval->proof;

	VECTOR_EACH(reason, proof->reasons)
		if (!(1U << reason->code & but_for))
			return false;
	VECTOR_EACH(effect, proof->effects)
		if (!effect_is_approved(effect, level))
			return false;
	return level >= (proof->verdict == VERDICT_CONFINED ? APPROVE_CREATE : APPROVE_READ_ONLY);
}

static bool fits(struct table_pass *pass)
{
	return needs_of(pass->eval)->reasons.count == 0;
}

/* What asks under any rule or saved answer. It may start git, so the rows try it last. */
static bool is_guarded(struct table_pass *pass)
{
	const struct needs *needs = needs_of(pass->eval);

	return needs->mount || needs->protected_files || git_secrets_taken_in(pass->eval)->count;
}

static bool takes_rules(const struct table_pass *pass)
{
	return pass->mode != MODE_MANUAL && pass->policy->commands.automatic;
}

/* A shell would get only the part before it, which is not what was judged. */
static bool cannot_start(struct table_pass *pass)
{
	const struct proof_request *request = pass->eval->request;
	const bool holds_nul = strlen(request->command) != request->length;

	/* Whoever only asks may have a script, which is started as a file. */
	if (!holds_nul &&
	    !(pass->eval->checker->options.launches && request->length > LONGEST_LAUNCH))
		return false;
	pass->reason = reason_new(
		pass->eval, decision_row_name(pass->row), evaluation_whole_span(pass->eval), "%s",
		holds_nul ? "it holds a NUL byte, which no command can" : TOO_LONG_TO_LAUNCH);
	return true;
}

static bool commands_are_off(struct table_pass *pass)
{
	return !pass->policy->commands.enabled &&
	       table_because(pass, "commands are turned off", "commands.enabled", "false");
}

static bool folder_is_untrusted(struct table_pass *pass)
{
	const struct policy *policy = pass->policy;

	return policy->commands.require_trust && policy->trust.level == TRUST_NONE &&
	       table_because(
		       pass,
		       policy->trust.changed
			       ? "the project's policy has changed since it was trusted: see `cmdcheck trust`"
			       : "this folder is not trusted: see `cmdcheck trust`",
		       "commands.requireTrust", "true");
}

static bool caught(struct table_pass *pass, bool by_deny_rule, enum match least)
{
	struct evaluation *eval = pass->eval;
	const struct host_limits *host = eval->question->host;
	const char *kind = by_deny_rule ? "deny" : "ask";
	const struct policy *policy = pass->policy;
	const enum backing backing =
		policy->sandbox.filesystem.disabled ? WITHOUT_WALLS : BACKED_BY_WALLS;

	if (rules_catch(eval, by_deny_rule ? &policy->permissions.deny : &policy->permissions.ask,
	                kind, by_deny_rule ? backing : BACKED_BY_MASKS, &pass->reason) >= least)
		return true;
	return host && rules_catch(eval, by_deny_rule ? &host->deny : &host->ask, kind,
	                           BACKED_BY_MASKS, &pass->reason) >= least;
}

static bool may_reach_path_of(struct evaluation *eval, const permission_rules *rules)
{
	struct span span;

	VECTOR_EACH(rule, *rules)
		if (rule->tool != TOOL_BASH && rules_catch_path(eval, rule, WITHOUT_WALLS, &span))
			return true;
	return false;
}

/* caught() relies on the sandbox to enforce path rules. Without one, a possible match is enough. */
static bool may_reach_ruled_path(struct table_pass *pass)
{
	struct evaluation *eval = pass->eval;
	const struct host_limits *host = eval->question->host;

	return may_reach_path_of(eval, &pass->policy->permissions.deny) ||
	       may_reach_path_of(eval, &pass->policy->permissions.ask) ||
	       (host &&
	        (may_reach_path_of(eval, &host->deny) || may_reach_path_of(eval, &host->ask)));
}

static bool deny_rule_matches(struct table_pass *pass)
{
	return caught(pass, true, MATCH_CERTAIN);
}

static bool offline_without_sandbox(struct table_pass *pass)
{
	return pass->policy->commands.offline && !has_sandbox(pass) &&
	       table_because(pass,
	                     "commands must stay offline, and no sandbox here can see to that",
	                     "commands.offline", "true");
}

static bool plan_forbids(struct table_pass *pass)
{
	return pass->mode == MODE_PLAN && !is_proven(pass, APPROVE_READ_ONLY, MASKED_REASONS) &&
	       because_of_mode(pass, "in plan mode only what is proven read-only may run");
}

static bool sandbox_is_missing(struct table_pass *pass)
{
	return pass->policy->sandbox_enabled == SWITCH_ON && !has_sandbox(pass) &&
	       table_because(
		       pass,
		       "the policy wants a sandbox, and none can start here: see `cmdcheck doctor`",
		       "sandbox.enabled", "true");
}

static bool ask_rule_matches(struct table_pass *pass)
{
	return caught(pass, false, MATCH_POSSIBLE) || caught(pass, true, MATCH_POSSIBLE);
}

static permission_rules with_host_rules(const struct table_pass *pass, permission_rules rules)
{
	const struct host_limits *host = pass->eval->question->host;
	struct origin refuser;

	if (!host || !host->allow.count ||
	    !policy_takes_saved(pass->policy, "permissions.allow", &refuser))
		return rules;
	/* No spare room, so that a push copies the list. */
	rules.capacity = rules.count;
	VECTOR_EACH(rule, host->allow)
		VECTOR_PUSH(pass->eval->arena, rules, *rule);
	return rules;
}

static bool host_asks_about_edits(struct table_pass *pass)
{
	const struct host_limits *host = pass->eval->question->host;

	if (!host || !host->asks_about_edits || !heuristic_edits(pass->eval, &pass->reason))
		return false;
	/* The host wouldn't ask about an edit that its own rules allow. */
	if (rules_cover(pass->eval, &(struct coverage){.rules = &host->allow,
	                                               .level = APPROVE_READ_ONLY,
	                                               .sandboxed = true}))
		return false;
	pass->reason.rule = "ask before edits";
	pass->reason.origin.file = host->name;
	return true;
}

static bool uses_secret(struct table_pass *pass)
{
	const decision_reasons *reasons = &secrets_used(pass->eval)->reasons;

	if (reasons->count)
		pass->reason = reasons->items[0];
	return reasons->count > 0;
}

static bool moves_to_temp(struct table_pass *pass)
{
	struct decision_reason concern;

	return pass->mode == MODE_AUTO && deletions_move_to_temp(pass->eval, &concern);
}

/* The arguments of the person's own processes may hold secrets, and only the sandbox hides them. */
static bool shows_other_processes(const struct table_pass *pass)
{
	return proof_lists_processes(pass->eval->proof) &&
	       (pass->eval->checker->roots.no_disk ||
	        checker_walls(pass->eval->checker) != WALLS_FULL);
}

static bool proven(struct table_pass *pass)
{
	if (!is_proven(pass, pass->level, 0) || moves_to_temp(pass) ||
	    shows_other_processes(pass) || secrets_used(pass->eval)->fails_on_mask)
		return false;
	pass->profile.grants = secrets_used(pass->eval)->compared;
	if (pass->policy->sandbox_enabled == SWITCH_ON || pass->policy->commands.offline)
		pass->decision = DECISION_SANDBOX;
	return because_of_level(
		pass, pass->eval->proof->verdict == VERDICT_READ_ONLY
			      ? "it is proven to change nothing"
			      : "it is proven to stay in writable places and delete nothing");
}

/* A file's name or git's settings may start other code, which only read-only walls make harmless.
 */
static bool changes_on_a_guess(const struct proof *proof)
{
	VECTOR_EACH(effect, proof->effects)
		if (proof->guessed && effect_changes(effect))
			return true;
	return false;
}

static bool proven_behind_masks(struct table_pass *pass)
{
	const char *message =
		pass->eval->checker->roots.no_disk
			? "it is proven, once the sandbox holds it to the allowed places"
			: "it is proven, once the sandbox masks the secrets";

	return is_proven(pass, pass->level, MASKED_REASONS) &&
	       !changes_on_a_guess(pass->eval->proof) && !moves_to_temp(pass) &&
	       !secrets_used(pass->eval)->fails_on_mask &&
	       !pass->policy->sandbox.filesystem.disabled &&
	       checker_walls(pass->eval->checker) == WALLS_FULL && because_of_level(pass, message);
}

static bool covered(struct table_pass *pass, const permission_rules *rules, bool sandboxed)
{
	struct coverage coverage = {.rules = rules, .level = pass->level, .sandboxed = sandboxed};

	if (!takes_rules(pass) || !rules_cover(pass->eval, &coverage))
		return false;
	const struct permission_rule *rule = coverage.used.items[0];
	pass->reason = reason_new(pass->eval, "allow-rule", coverage.span,
	                          "the allow rule %s covers it", rule->written);
	pass->reason.rule = rule->written;
	pass->reason.origin = rule->origin;
	return true;
}

static bool is_excluded(struct table_pass *pass)
{
	struct coverage coverage = {.rules = &pass->policy->excluded_commands,
	                            .level = pass->level};

	return rules_cover(pass->eval, &coverage);
}

/* Without the disk, only the sandbox can tell what files such a command meets. */
static bool is_unseen(const struct table_pass *pass)
{
	return pass->eval->checker->roots.no_disk && pass->eval->proof->verdict == VERDICT_UNPROVEN;
}

static bool covered_outside_sandbox(struct table_pass *pass)
{
	const permission_rules rules = with_host_rules(pass, pass->policy->permissions.allow);

	if (needs_sandbox_is_required(pass->policy) || is_unseen(pass) ||
	    !covered(pass, &rules, false) ||
	    !(is_excluded(pass) || checker_walls(pass->eval->checker) == WALLS_NONE) ||
	    may_reach_ruled_path(pass) || is_guarded(pass))
		return false;
	pass->profile = profile_without_walls();
	return true;
}

static bool saved_answer_covers(struct table_pass *pass)
{
	struct evaluation *eval = pass->eval;
	const struct saved_answer *grant =
		takes_rules(pass) ? saved_answer_for(eval, pass->level, &pass->profile) : NULL;

	if (!grant || is_guarded(pass) ||
	    (pass->profile.filesystem == PROFILE_NONE && grant->kind == SAVED_PREFIX &&
	     may_reach_ruled_path(pass)))
		return false;
	if (pass->profile.filesystem == PROFILE_NONE)
		pass->decision = DECISION_ALLOW;
	pass->reason = reason_new(eval, decision_row_name(pass->row), evaluation_whole_span(eval),
	                          "a saved answer covers it");
	pass->reason.rule = grant->text;
	pass->reason.origin = grant->origin;
	return true;
}

static bool covered_inside_sandbox(struct table_pass *pass)
{
	const permission_rules rules = with_host_rules(pass, saved_allow_rules(pass->eval));

	return covered(pass, &rules, true) && fits(pass) && has_sandbox(pass) && !is_guarded(pass);
}

static bool installs_are_on(const struct policy *policy)
{
	return policy->commands.package_installs && policy->commands.automatic &&
	       !policy->commands.offline && !policy->sandbox.filesystem.workspace_read_only;
}

static bool plain_install(struct table_pass *pass)
{
	if (!installs_are_on(pass->policy) || !install_of(pass->eval)->plain || !has_sandbox(pass))
		return false;
	const struct install *install = install_of(pass->eval);
	const bool logs_in = logins_serve_install(pass->eval);
	if (needs_of(pass->eval)->login && !logs_in)
		return false;
	pass->profile = (struct profile){.filesystem = PROFILE_WORKSPACE,
	                                 .network = NETWORK_REGISTRIES,
	                                 .environment = install->environment,
	                                 .command = install->command};
	if (logs_in)
		logins_add_to_profile(pass->eval, &pass->profile);
	return table_because(
		pass,
		"a plain package install, with only the registries in reach and no install scripts",
		"commands.packageInstalls", "true");
}

/* What the reads themselves need is granted. All else on the line must start unasked anyway. */
static bool rest_is_approved(struct table_pass *pass)
{
	struct evaluation *eval = pass->eval;
	struct decision_reason concern;

	VECTOR_EACH(reason, needs_of(eval)->reasons)
		if (!text_equal(reason->code, "needs-network") &&
		    !text_equal(reason->code, "needs-login"))
			return false;
	VECTOR_EACH(reason, eval->proof->reasons)
		if (reason->code == REASON_GIT_COMMITS && pass->mode < MODE_AUTO &&
		    reason->by->remote.form != REMOTE_READS)
			return false;
	VECTOR_EACH(effect, eval->proof->effects) {
		const bool of_read = effect->by && effect->by->remote.form == REMOTE_READS;
		/* A fetch may write in .git. The files that a pull changes are edits like any
		 * other. */
		if (!(of_read && (effect->path || effect->kind == EFFECT_CONNECT)) &&
		    !effect_is_approved(effect, pass->level))
			return false;
	}
	return !heuristic_deletes(eval, &concern) && !heuristic_names_secret(eval, &concern);
}

static bool remote_read(struct table_pass *pass)
{
	const struct policy *policy = pass->policy;
	struct evaluation *eval = pass->eval;

	if (!policy->commands.remote_reads || !policy->commands.automatic ||
	    policy->commands.offline || !logins_only_read(eval) || !rest_is_approved(pass) ||
	    !has_sandbox(pass) || is_guarded(pass))
		return false;
	pass->profile = profile_on_yes(eval);
	return pass->profile.filesystem != PROFILE_NONE &&
	       logins_are_reached(eval, &pass->profile) &&
	       table_because(pass, "it only reads from the project's own remotes",
	                     "commands.remoteReads", "true");
}

static bool full_mode(struct table_pass *pass)
{
	if (pass->mode != MODE_FULL || pass->policy->sandbox_enabled == SWITCH_ON)
		return false;
	if (!needs_sandbox_is_required(pass->policy) && !is_unseen(pass) &&
	    !may_reach_ruled_path(pass)) {
		pass->profile = profile_without_walls();
		return because_of_mode(pass, "full mode starts everything that no rule stops");
	}
	pass->decision = DECISION_SANDBOX;
	return has_sandbox(pass) && (!is_unseen(pass) || fits(pass)) &&
	       because_of_mode(pass, "full mode starts it, inside the walls that the policy needs");
}

bool table_is_doubtful_install(struct table_pass *pass)
{
	return installs_are_on(pass->policy) && install_of(pass->eval)->attempted;
}

static bool auto_mode(struct table_pass *pass)
{
	struct decision_reason concern;

	return pass->mode >= MODE_AUTO && fits(pass) && !deletions_must_ask(pass->eval, &concern) &&
	       !heuristic_names_secret(pass->eval, &concern) && !table_is_doubtful_install(pass) &&
	       has_sandbox(pass) && !is_guarded(pass) &&
	       because_of_mode(
		       pass,
		       heuristic_deletes(pass->eval, &concern)
			       ? "it fits the sandbox, and deletes only temp files, build output "
				 "or what undo can bring back"
			       : "it fits the sandbox, and shows no sign of deleting or of secrets");
}

static bool chat_allows(struct table_pass *pass)
{
	struct evaluation *eval = pass->eval;
	const struct saved_answer *grant = saved_find(eval->checker->saved, SAVED_EVERYTHING);
	struct decision_reason concern;

	if (!grant)
		return false;
	pass->profile = profile_on_yes(eval);
	pass->reason = reason_new(eval, decision_row_name(pass->row), evaluation_whole_span(eval),
	                          "everything inside the sandbox is allowed for this chat");
	pass->reason.rule = "everything for this chat";
	pass->reason.origin = grant->origin;
	return pass->profile.filesystem != PROFILE_NONE && !needs_of(eval)->path &&
	       !logins_of(eval)->grants.count && !needs_of(eval)->login &&
	       !heuristic_names_secret(eval, &concern) && !is_guarded(pass);
}

static bool otherwise(struct table_pass *pass)
{
	const struct policy *policy = pass->policy;

	if (!policy->commands.automatic)
		return table_because(
			pass,
			arena_printf(pass->eval->arena, "automatic approval is turned off by %s",
		                     origin_text(pass->eval->arena,
		                                 policy_origin(policy, "commands.automatic"))),
			"commands.automatic", "false");
	if (pass->mode >= MODE_AUTO && !has_sandbox(pass))
		return because_of_mode(pass, "there is no sandbox here to run it in");
	if (pass->eval->proof->verdict != VERDICT_UNPROVEN && shows_other_processes(pass))
		return because_of_mode(
			pass,
			"there is no sandbox here to hide the arguments of your other processes");
	if (pass->eval->proof->verdict != VERDICT_UNPROVEN)
		return because_of_level(pass, NEEDS_A_YES);
	return because_of_mode(pass, NEEDS_A_YES);
}

static const struct row rows[] = {
	[ROW_BAD_INPUT] = {DECISION_DENY, cannot_start},
	[ROW_COMMANDS_OFF] = {DECISION_DENY, commands_are_off},
	[ROW_UNTRUSTED] = {DECISION_DENY, folder_is_untrusted},
	[ROW_DENY_RULE] = {DECISION_DENY, deny_rule_matches},
	[ROW_OFFLINE] = {DECISION_DENY, offline_without_sandbox},
	[ROW_PLAN] = {DECISION_DENY, plan_forbids},
	[ROW_NO_SANDBOX] = {DECISION_ASK, sandbox_is_missing},
	[ROW_ASK_RULE] = {DECISION_ASK, ask_rule_matches},
	[ROW_HOST_ASKS] = {DECISION_ASK, host_asks_about_edits},
	[ROW_USES_SECRET] = {DECISION_ASK, uses_secret},
	[ROW_PROVEN] = {DECISION_ALLOW, proven},
	[ROW_MASKED] = {DECISION_SANDBOX, proven_behind_masks},
	[ROW_RULE_OUTSIDE] = {DECISION_ALLOW, covered_outside_sandbox},
	[ROW_SAVED_ANSWER] = {DECISION_SANDBOX, saved_answer_covers},
	[ROW_RULE_INSIDE] = {DECISION_SANDBOX, covered_inside_sandbox},
	[ROW_INSTALL] = {DECISION_SANDBOX, plain_install},
	[ROW_REMOTE_READ] = {DECISION_SANDBOX, remote_read},
	[ROW_FULL] = {DECISION_ALLOW, full_mode},
	[ROW_AUTO] = {DECISION_SANDBOX, auto_mode},
	[ROW_CHAT] = {DECISION_SANDBOX, chat_allows},
	[ROW_OTHERWISE] = {DECISION_ASK, otherwise},
	[ROW_UNSEARCHED] = {DECISION_ASK, NULL},    /* see settle.c */
	[ROW_CANNOT_LEAVE] = {DECISION_DENY, NULL}, /* see settle.c */
};

struct table_pass table_apply(struct evaluation *eval, enum mode mode, struct origin origin)
{
	static const enum approval usual[] = {
		[MODE_PLAN] = APPROVE_READ_ONLY, [MODE_MANUAL] = APPROVE_NONE,
		[MODE_SMART] = APPROVE_CREATE,   [MODE_AUTO] = APPROVE_CONFINED,
		[MODE_FULL] = APPROVE_CONFINED,
	};
	const struct policy *policy = eval->policy;
	const struct profile within_policy = profile_within_policy(eval);
	struct table_pass pass = {.eval = eval, .policy = policy, .mode_origin = origin};

	pass.mode = mode > MODE_SMART && !policy->commands.automatic ? MODE_SMART : mode;
	pass.level = policy->proofs.approve_is_set ? policy->proofs.approve : usual[pass.mode];
	for (pass.row = 0;; pass.row++) {
		pass.decision = rows[pass.row].decision;
		pass.profile = within_policy;
		if (rows[pass.row].applies(&pass))
			return pass;
	}
}

void table_take_row(struct table_pass *pass, enum decision_row row)
{
	pass->row = row;
	pass->decision = rows[row].decision;
}
