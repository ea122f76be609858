/* The decision table. The first row that applies wins. docs/decisions.md lists the same rows. */
#include "analyzer/decision/consent.h"
#include "analyzer/decision/trial.h"
#include "compiler/policy/merge.h"

enum { MOST_GROUNDS = 64 };

static const char *const approval_names[] = {"none", "read-only", "create", "confined"};

/* One pass through the table, under one mode. */
struct hearing {
	struct trial *trial;
	const struct policy *policy;
	enum mode mode;
	struct origin mode_origin;
	enum approval level;
	/* Filled by the row that applies. */
	const struct row *row;
	enum decision decision;
	struct ground ground;
	struct profile profile;
};

struct row {
	const char *name;
	enum decision decision;
	bool (*applies)(struct hearing *hearing);
};

static bool because(struct hearing *hearing, const char *message, const char *key,
                    const char *value)
{
	const struct ground ground = {
		.code = hearing->row->name, .message = message, .span = whole_span(hearing->trial)};

	hearing->ground = ground_by_setting(hearing->trial, ground, key, value);
	return true;
}

static bool because_of_mode(struct hearing *hearing, const char *message)
{
	because(hearing, message, "mode", policy_mode_names[hearing->mode]);
	hearing->ground.origin = hearing->mode_origin;
	return true;
}

static bool because_of_level(struct hearing *hearing, const char *message)
{
	if (hearing->policy->proofs.approve_is_set)
		return because(hearing, message, "proofs.approve", approval_names[hearing->level]);
	return because_of_mode(hearing, message);
}

static bool has_sandbox(const struct hearing *hearing)
{
	return checker_sandbox_works(hearing->trial->checker);
}

/* Whether it is proven up to a level and deletes nothing, but for reasons of the given kinds. */
static bool is_proven(const struct hearing *hearing, enum approval level, unsigned but_for)
{
	const struct proof *proof = hearing->trial->proof;

	VECTOR_EACH(reason, proof->reasons)
		if (!(1U << reason->code & but_for))
			return false;
	VECTOR_EACH(effect, proof->effects)
		if (!effect_is_approved(effect, level))
			return false;
	return level >= (proof->verdict == VERDICT_CONFINED ? APPROVE_CREATE : APPROVE_READ_ONLY);
}

static bool fits(struct hearing *hearing)
{
	return trial_needs(hearing->trial)->grounds.count == 0;
}

/* What asks under any rule or saved answer. It may start git, so the rows try it last. */
static bool is_guarded(struct hearing *hearing)
{
	return trial_needs(hearing->trial)->mount || git_secrets_taken_in(hearing->trial)->count;
}

static bool takes_rules(const struct hearing *hearing)
{
	return hearing->mode != MODE_MANUAL && hearing->policy->commands.automatic;
}

/* A shell would get only the part before it, which is not what was judged. */
static bool holds_nul(struct hearing *hearing)
{
	const struct proof_request *request = hearing->trial->request;

	if (strlen(request->command) == request->length)
		return false;
	hearing->ground = ground_new(hearing->trial, hearing->row->name, whole_span(hearing->trial),
	                             "it holds a NUL byte, which no command can");
	return true;
}

static bool commands_are_off(struct hearing *hearing)
{
	return !hearing->policy->commands.enabled &&
	       because(hearing, "commands are turned off", "commands.enabled", "false");
}

static bool folder_is_untrusted(struct hearing *hearing)
{
	const struct policy *policy = hearing->policy;

	return policy->commands.require_trust && policy->trust.level == TRUST_NONE &&
	       because(hearing,
	               policy->trust.changed
	                       ? "the project's policy has changed since it was trusted: see `cmdcheck trust`"
	                       : "this folder is not trusted: see `cmdcheck trust`",
	               "commands.requireTrust", "true");
}

static bool caught(struct hearing *hearing, bool by_deny_rule, enum match least)
{
	struct trial *trial = hearing->trial;
	const struct host_limits *host = trial->question->host;
	const char *kind = by_deny_rule ? "deny" : "ask";
	const struct policy *policy = hearing->policy;
	const enum backing backing =
		policy->sandbox.filesystem.disabled ? WITHOUT_WALLS : BACKED_BY_WALLS;

	if (rules_catch(trial, by_deny_rule ? &policy->permissions.deny : &policy->permissions.ask,
	                kind, by_deny_rule ? backing : BACKED_BY_MASKS, &hearing->ground) >= least)
		return true;
	return host && rules_catch(trial, by_deny_rule ? &host->deny : &host->ask, kind,
	                           BACKED_BY_MASKS, &hearing->ground) >= least;
}

static bool may_reach_path_of(struct trial *trial, const permission_rules *rules)
{
	struct span span;

	VECTOR_EACH(rule, *rules)
		if (rule->tool != TOOL_BASH && path_rule_catch(trial, rule, WITHOUT_WALLS, &span))
			return true;
	return false;
}

/* caught() counts on the walls and their masks. Outside them, a doubt counts. */
static bool may_reach_ruled_path(struct hearing *hearing)
{
	struct trial *trial = hearing->trial;
	const struct host_limits *host = trial->question->host;

	return may_reach_path_of(trial, &hearing->policy->permissions.deny) ||
	       may_reach_path_of(trial, &hearing->policy->permissions.ask) ||
	       (host &&
	        (may_reach_path_of(trial, &host->deny) || may_reach_path_of(trial, &host->ask)));
}

static bool deny_rule_matches(struct hearing *hearing)
{
	return caught(hearing, true, MATCH_CERTAIN);
}

static bool offline_without_sandbox(struct hearing *hearing)
{
	return hearing->policy->commands.offline && !has_sandbox(hearing) &&
	       because(hearing, "commands must stay offline, and no sandbox here can see to that",
	               "commands.offline", "true");
}

static bool plan_forbids(struct hearing *hearing)
{
	return hearing->mode == MODE_PLAN &&
	       !is_proven(hearing, APPROVE_READ_ONLY, MASKED_REASONS) &&
	       because_of_mode(hearing, "in plan mode only what is proven read-only may run");
}

static bool sandbox_is_missing(struct hearing *hearing)
{
	return hearing->policy->sandbox_enabled == SWITCH_ON && !has_sandbox(hearing) &&
	       because(hearing,
	               "the policy wants a sandbox, and none can start here: see `cmdcheck doctor`",
	               "sandbox.enabled", "true");
}

static bool ask_rule_matches(struct hearing *hearing)
{
	return caught(hearing, false, MATCH_POSSIBLE) || caught(hearing, true, MATCH_POSSIBLE);
}

static bool host_asks_about_edits(struct hearing *hearing)
{
	const struct host_limits *host = hearing->trial->question->host;

	if (!host || !host->asks_about_edits || !shows_editing(hearing->trial, &hearing->ground))
		return false;
	hearing->ground.rule = "ask before edits";
	hearing->ground.origin.file = host->name;
	return true;
}

static bool proven(struct hearing *hearing)
{
	if (!is_proven(hearing, hearing->level, 0))
		return false;
	if (hearing->policy->sandbox_enabled == SWITCH_ON || hearing->policy->commands.offline)
		hearing->decision = DECISION_SANDBOX;
	return because_of_level(
		hearing, hearing->trial->proof->verdict == VERDICT_READ_ONLY
				 ? "it is proven to change nothing"
				 : "it is proven to stay in writable places and delete nothing");
}

static bool proven_behind_masks(struct hearing *hearing)
{
	return is_proven(hearing, hearing->level, MASKED_REASONS) &&
	       !hearing->policy->sandbox.filesystem.disabled &&
	       checker_walls(hearing->trial->checker) == WALLS_FULL &&
	       because_of_level(hearing, "it is proven, once the sandbox masks the secrets");
}

static bool covered(struct hearing *hearing, const permission_rules *rules, bool sandboxed)
{
	struct coverage coverage = {
		.rules = rules, .level = hearing->level, .sandboxed = sandboxed};

	if (!takes_rules(hearing) || !rules_cover(hearing->trial, &coverage))
		return false;
	const struct permission_rule *rule = coverage.used.items[0];
	hearing->ground = ground_new(hearing->trial, "allow-rule", coverage.span,
	                             "the allow rule %s covers it", rule->written);
	hearing->ground.rule = rule->written;
	hearing->ground.origin = rule->origin;
	return true;
}

static bool is_excluded(struct hearing *hearing)
{
	struct coverage coverage = {.rules = &hearing->policy->excluded_commands,
	                            .level = hearing->level};

	return rules_cover(hearing->trial, &coverage);
}

static bool covered_outside_sandbox(struct hearing *hearing)
{
	if (walls_are_required(hearing->policy) ||
	    !covered(hearing, &hearing->policy->permissions.allow, false) ||
	    !(is_excluded(hearing) || checker_walls(hearing->trial->checker) == WALLS_NONE) ||
	    may_reach_ruled_path(hearing) || is_guarded(hearing))
		return false;
	hearing->profile = profile_without_walls();
	return true;
}

static bool saved_answer_covers(struct hearing *hearing)
{
	struct trial *trial = hearing->trial;
	const struct grant *grant =
		takes_rules(hearing) ? saved_answer_for(trial, hearing->level, &hearing->profile)
				     : NULL;

	if (!grant || is_guarded(hearing) ||
	    (hearing->profile.filesystem == PROFILE_NONE && grant->kind == GRANT_PREFIX &&
	     may_reach_ruled_path(hearing)))
		return false;
	if (hearing->profile.filesystem == PROFILE_NONE)
		hearing->decision = DECISION_ALLOW;
	hearing->ground = ground_new(trial, hearing->row->name, whole_span(trial),
	                             "a saved answer covers it");
	hearing->ground.rule = grant->text;
	hearing->ground.origin = grant->origin;
	return true;
}

static bool covered_inside_sandbox(struct hearing *hearing)
{
	const permission_rules rules = allow_rules_with_saved(hearing->trial);

	return covered(hearing, &rules, true) && fits(hearing) && has_sandbox(hearing) &&
	       !is_guarded(hearing);
}

static bool installs_are_on(const struct policy *policy)
{
	return policy->commands.package_installs && policy->commands.automatic &&
	       !policy->commands.offline && !policy->sandbox.filesystem.workspace_read_only;
}

static bool plain_install(struct hearing *hearing)
{
	if (!installs_are_on(hearing->policy) || !trial_install(hearing->trial)->plain ||
	    !has_sandbox(hearing))
		return false;
	const struct install *install = trial_install(hearing->trial);
	hearing->profile = (struct profile){.filesystem = PROFILE_WORKSPACE,
	                                    .network = NETWORK_REGISTRIES,
	                                    .environment = install->environment,
	                                    .command = install->command};
	return because(
		hearing,
		"a plain package install, with only the registries in reach and no install scripts",
		"commands.packageInstalls", "true");
}

static bool full_mode(struct hearing *hearing)
{
	if (hearing->mode != MODE_FULL || hearing->policy->sandbox_enabled == SWITCH_ON)
		return false;
	if (!walls_are_required(hearing->policy) && !may_reach_ruled_path(hearing)) {
		hearing->profile = profile_without_walls();
		return because_of_mode(hearing, "full mode starts everything that no rule stops");
	}
	hearing->decision = DECISION_SANDBOX;
	return has_sandbox(hearing) &&
	       because_of_mode(hearing,
	                       "full mode starts it, inside the walls that the policy needs");
}

static bool is_doubtful_install(struct hearing *hearing)
{
	return installs_are_on(hearing->policy) && trial_install(hearing->trial)->attempted;
}

static bool auto_mode(struct hearing *hearing)
{
	struct ground sign;

	return hearing->mode >= MODE_AUTO && fits(hearing) &&
	       !shows_deleting(hearing->trial, &sign) && !names_secret(hearing->trial, &sign) &&
	       !is_doubtful_install(hearing) && has_sandbox(hearing) && !is_guarded(hearing) &&
	       because_of_mode(hearing,
	                       "it fits the sandbox, and shows no sign of deleting or of secrets");
}

static bool chat_allows(struct hearing *hearing)
{
	struct trial *trial = hearing->trial;
	const struct grant *grant = consent_find(trial->checker->consent, GRANT_EVERYTHING);

	if (!grant)
		return false;
	hearing->profile = profile_on_yes(trial);
	hearing->ground = ground_new(trial, hearing->row->name, whole_span(trial),
	                             "everything inside the sandbox is allowed for this chat");
	hearing->ground.rule = "everything for this chat";
	hearing->ground.origin = grant->origin;
	return hearing->profile.filesystem != PROFILE_NONE && !is_guarded(hearing);
}

static bool otherwise(struct hearing *hearing)
{
	const struct policy *policy = hearing->policy;

	if (!policy->commands.automatic)
		return because(
			hearing,
			arena_printf(hearing->trial->arena,
		                     "automatic approval is turned off by %s",
		                     origin_text(hearing->trial->arena,
		                                 policy_origin(policy, "commands.automatic"))),
			"commands.automatic", "false");
	if (hearing->mode >= MODE_AUTO && !has_sandbox(hearing))
		return because_of_mode(hearing, "there is no sandbox here to run it in");
	if (hearing->trial->proof->verdict != VERDICT_UNPROVEN)
		return because_of_level(
			hearing, "it is proven, but does more than starts without a question");
	return because_of_mode(hearing, "it isn't proven, and nothing else lets it start");
}

static const struct row rows[] = {
	{"bad-input", DECISION_DENY, holds_nul},
	{"commands-off", DECISION_DENY, commands_are_off},
	{"untrusted", DECISION_DENY, folder_is_untrusted},
	{"deny-rule", DECISION_DENY, deny_rule_matches},
	{"offline", DECISION_DENY, offline_without_sandbox},
	{"plan", DECISION_DENY, plan_forbids},
	{"no-sandbox", DECISION_ASK, sandbox_is_missing},
	{"ask-rule", DECISION_ASK, ask_rule_matches},
	{"host-asks", DECISION_ASK, host_asks_about_edits},
	{"proven", DECISION_ALLOW, proven},
	{"masked", DECISION_SANDBOX, proven_behind_masks},
	{"rule-outside", DECISION_ALLOW, covered_outside_sandbox},
	{"saved-answer", DECISION_SANDBOX, saved_answer_covers},
	{"rule-inside", DECISION_SANDBOX, covered_inside_sandbox},
	{"install", DECISION_SANDBOX, plain_install},
	{"full", DECISION_ALLOW, full_mode},
	{"auto", DECISION_SANDBOX, auto_mode},
	{"chat", DECISION_SANDBOX, chat_allows},
	{"otherwise", DECISION_ASK, otherwise},
};

static struct hearing hear(struct trial *trial, enum mode mode, struct origin origin)
{
	static const enum approval usual[] = {
		[MODE_PLAN] = APPROVE_READ_ONLY, [MODE_MANUAL] = APPROVE_NONE,
		[MODE_SMART] = APPROVE_CREATE,   [MODE_AUTO] = APPROVE_CONFINED,
		[MODE_FULL] = APPROVE_CONFINED,
	};
	const struct policy *policy = trial->policy;
	const struct profile within_policy = profile_within_policy(trial);
	struct hearing hearing = {.trial = trial, .policy = policy, .mode_origin = origin};

	hearing.mode = mode > MODE_SMART && !policy->commands.automatic ? MODE_SMART : mode;
	hearing.level =
		policy->proofs.approve_is_set ? policy->proofs.approve : usual[hearing.mode];
	for (hearing.row = rows;; hearing.row++) {
		hearing.decision = hearing.row->decision;
		hearing.profile = within_policy;
		if (hearing.row->applies(&hearing))
			return hearing;
	}
}

static int strictness(const struct hearing *hearing)
{
	static const int ranks[] = {[DECISION_ALLOW] = 0,
	                            [DECISION_SANDBOX] = 2,
	                            [DECISION_ASK] = 4,
	                            [DECISION_DENY] = 6};

	return ranks[hearing->decision] + (hearing->profile.filesystem != PROFILE_NONE);
}

static void tighten(struct hearing *hearing, enum mode mode, struct origin origin)
{
	if (mode == hearing->mode)
		return;
	const struct hearing other = hear(hearing->trial, mode, origin);
	if (strictness(&other) > strictness(hearing))
		*hearing = other;
}

static void add_ground(struct trial *trial, ground_list *grounds, struct ground ground)
{
	if (grounds->count >= MOST_GROUNDS)
		return;
	VECTOR_EACH(each, *grounds)
		if (each->message == ground.message && each->span.start == ground.span.start)
			return;
	VECTOR_PUSH(trial->arena, *grounds, ground);
}

/* What a person should know before saying yes, the weightiest first. */
static void add_concerns(struct hearing *hearing, ground_list *grounds)
{
	struct trial *trial = hearing->trial;
	ground_list pushes = {0};
	struct ground sign;

	git_describe_pushes(trial, &pushes);
	if (trial->git_secrets || trial->question->for_card || pushes.count)
		VECTOR_EACH(secret, *git_secrets_taken_in(trial))
			add_ground(trial, grounds, *secret);
	if (shows_deleting(trial, &sign))
		add_ground(trial, grounds, sign);
	if (names_secret(trial, &sign))
		add_ground(trial, grounds, sign);
	if (is_doubtful_install(hearing) && !trial->install->plain)
		add_ground(trial, grounds, trial->install->ground);
	VECTOR_EACH(push, pushes)
		add_ground(trial, grounds, *push);
	VECTOR_EACH(need, trial_needs(trial)->grounds)
		add_ground(trial, grounds, *need);
	if (grounds->count > 1 || trial->proof->verdict != VERDICT_CONFINED)
		return;
	VECTOR_EACH(effect, trial->proof->effects)
		if (effect_changes(effect) && !effect_is_approved(effect, hearing->level))
			add_ground(trial, grounds,
			           ground_new(trial, "edits", effect->span, "it %s %s",
			                      effect->kind == EFFECT_CREATE ? "creates" : "changes",
			                      shown_path(trial, effect->path)));
}

/* An ask that needs to leave the sandbox is a denial where nothing may. */
static void settle_question(struct hearing *hearing, ground_list *grounds)
{
	static const struct row cannot_leave = {"cannot-leave", DECISION_DENY, NULL};
	static const char message[] =
		"it would have to run outside the sandbox, which is ruled out";
	const struct policy *policy = hearing->policy;

	hearing->profile = profile_on_yes(hearing->trial);
	add_concerns(hearing, grounds);
	if (hearing->profile.filesystem != PROFILE_NONE ||
	    (policy->allow_unsandboxed_commands && !walls_are_required(policy)))
		return;
	hearing->row = &cannot_leave;
	hearing->decision = cannot_leave.decision;
	hearing->profile = profile_within_policy(hearing->trial);
	if (policy->allow_unsandboxed_commands)
		because(hearing, message, "sandbox.filesystem.workspace", "read-only");
	else
		because(hearing, message, "sandbox.allowUnsandboxedCommands", "false");
	VECTOR_PUSH(hearing->trial->arena, *grounds, grounds->items[0]);
	grounds->items[0] = hearing->ground;
}

void decide(struct trial *trial, struct answer *answer)
{
	const struct policy *policy = trial->policy;
	const struct checker_options *options = &trial->checker->options;
	const struct host_limits *host = trial->question->host;
	const struct origin origin = policy_origin(policy, "mode");
	const bool by_flag = options->has_mode &&
	                     (options->mode < policy->mode || !policy_is_locked(policy, "mode"));
	struct hearing hearing =
		by_flag ? hear(trial, options->mode, (struct origin){.file = "--mode"})
			: hear(trial, policy->mode, origin);

	if (policy->has_managed_mode)
		tighten(&hearing, policy->managed_mode,
		        merged_managed_value(policy->merged, KEY_MODE)->origin);
	if (host && host->plan)
		tighten(&hearing, MODE_PLAN, (struct origin){.file = host->name});
	VECTOR_PUSH(trial->arena, answer->grounds, hearing.ground);
	if (hearing.decision == DECISION_ASK)
		settle_question(&hearing, &answer->grounds);
	VECTOR_EACH(reason, trial->proof->reasons) {
		struct ground ground = ground_of_reason(reason);
		if (reason->code == REASON_NETWORK)
			ground.message = address_without_login(trial->arena, ground.message);
		add_ground(trial, &answer->grounds, ground);
	}

	answer->decision = hearing.decision;
	answer->mode = hearing.mode;
	answer->row = hearing.row->name;
	answer->profile = hearing.profile;
	answer->commands_known =
		commands_are_known(trial) &&
		(hearing.profile.filesystem != PROFILE_NONE || !has_impostor(trial));
	answer->can_be_saved = hearing.row->applies == otherwise &&
	                       trial->checker->consent->counts && !trial_needs(trial)->mount &&
	                       !(trial->git_secrets && trial->git_secrets->count);
	if (hearing.decision != DECISION_DENY)
		suggest_rules(trial, hearing.level, answer);
}
