/* From the table's row to the answer: the modes that hold, what a yes opens, and the reasons. */
#include "analyzer/decision/concerns.h"
#include "analyzer/decision/git/leave_out.h"
#include "analyzer/decision/masks.h"
#include "analyzer/decision/saved/store.h"
#include "analyzer/decision/steps.h"
#include "analyzer/decision/table.h"
#include "policy/layers/merge.h"

static int strictness(const struct table_pass *pass)
{
	static const int ranks[] = {[DECISION_ALLOW] = 0,
	                            [DECISION_SANDBOX] = 2,
	                            [DECISION_ASK] = 4,
	                            [DECISION_DENY] = 6};

	return ranks[pass->decision] + (pass->profile.filesystem != PROFILE_NONE);
}

static void tighten(struct table_pass *pass, enum mode mode, struct origin origin)
{
	if (mode == pass->mode)
		return;
	const struct table_pass other = table_apply(pass->eval, mode, origin);
	if (strictness(&other) > strictness(pass))
		*pass = other;
}

/* All that it does is known, and that includes a change which no yes could allow. */
static bool would_ask_in_vain(const struct table_pass *pass)
{
	const unsigned known = REASON_BIT(OUTSIDE) | REASON_BIT(PROTECTED) | REASON_BIT(DENIED) |
	                       REASON_BIT(GIT_COMMITS) | WALLED_REASONS;
	bool is_refused = false;

	VECTOR_EACH(reason, pass->eval->proof->reasons)
		if (!(1U << reason->code & known))
			return false;
	VECTOR_EACH(effect, pass->eval->proof->effects)
		is_refused |= effect->path && effect_changes(effect) &&
		              effect->access.outcome != ACCESS_GRANTED;
	return pass->policy->held_read_only && is_refused && needs_of(pass->eval)->outside;
}

/* An ask that needs to leave the sandbox is a denial where nothing may. */
static void settle_question(struct table_pass *pass, decision_reasons *reasons)
{
	static const char message[] =
		"it would have to run outside the sandbox, which is ruled out";
	const struct policy *policy = pass->policy;

	/* The concerns come first: reviewing a commit finds files that a yes must open. */
	concerns_list(pass->eval, pass->mode, pass->level, table_is_doubtful_install(pass),
	              reasons);
	pass->profile = profile_on_yes(pass->eval);
	git_offer_to_leave_out(pass->eval, reasons, &pass->profile);
	const bool in_vain = would_ask_in_vain(pass);
	if (!in_vain &&
	    (pass->profile.filesystem != PROFILE_NONE ||
	     (policy->allow_unsandboxed_commands && !needs_sandbox_is_required(policy))))
		return;
	table_take_row(pass, ROW_CANNOT_LEAVE);
	pass->profile = profile_within_policy(pass->eval);
	if (in_vain)
		table_because(pass,
		              "it changes files, and the managed policy keeps commands read-only",
		              "sandbox.filesystem.workspace", "read-only");
	else if (policy->allow_unsandboxed_commands)
		table_because(pass, message, "sandbox.filesystem.workspace", "read-only");
	else
		table_because(pass, message, "sandbox.allowUnsandboxedCommands", "false");
	if (!in_vain || !text_equal(reasons->items[0].message, NEEDS_A_YES))
		VECTOR_PUSH(pass->eval->arena, *reasons, reasons->items[0]);
	reasons->items[0] = pass->reason;
}

/* What isn't proven relies on the masks, so it asks if the search for secrets can't finish. */
static void settle_masks(struct table_pass *pass, decision_reasons *reasons)
{
	struct evaluation *eval = pass->eval;
	struct profile *profile = &pass->profile;

	if (pass->decision == DECISION_DENY || profile->filesystem == PROFILE_NONE ||
	    eval->proof->verdict != VERDICT_UNPROVEN || pass->policy->sandbox.filesystem.disabled)
		return;
	profile->masks = masks_from_proof(eval);
	/* It asks anyway, and whoever starts it gets polrun's refusal. */
	if (pass->decision == DECISION_ASK && !eval->checker->options.launches)
		return;
	const char *problem = masks_search_problem(eval, profile);
	if (!problem)
		return;
	profile->masks.partial = true;
	if (pass->decision != DECISION_ASK) {
		reasons->count = 0;
		table_take_row(pass, ROW_UNSEARCHED);
	}
	VECTOR_PUSH(eval->arena, *reasons,
	            reason_new(eval, decision_row_name(ROW_UNSEARCHED), evaluation_whole_span(eval),
	                       "%s", problem));
}

/* The strictest of the modes that hold: the chosen one, the managed ones and the host's. */
static struct table_pass apply_modes(struct evaluation *eval)
{
	const struct policy *policy = eval->policy;
	const struct checker_options *options = &eval->checker->options;
	const struct host_limits *host = eval->question->host;
	const struct origin origin = policy_origin(policy, "mode");
	const bool by_flag = options->has_mode &&
	                     (options->mode < policy->mode || !policy_is_locked(policy, "mode"));
	const struct origin ceiling = policy_origin(policy, "maxMode");
	const enum mode wanted = policy_mode_within(policy, options->mode);
	struct table_pass pass =
		by_flag ? table_apply(eval, wanted,
	                              wanted == options->mode ? (struct origin){.file = "--mode"}
	                                                      : ceiling)
			: table_apply(eval, policy->mode, origin);

	/* plan denies changes and manual asks about reads, so neither is simply the stricter. */
	if (policy->max_mode <= MODE_MANUAL)
		tighten(&pass, policy->max_mode, ceiling);
	if (policy->has_managed_mode)
		tighten(&pass, policy->managed_mode,
		        merged_managed_value(policy->merged, KEY_MODE)->origin);
	if (host && host->plan)
		tighten(&pass, MODE_PLAN, (struct origin){.file = host->name});
	return pass;
}

static void lead_with_concern(const decision_reasons *reasons)
{
	if (reasons->count > 1 && text_equal(reasons->items[0].message, NEEDS_A_YES))
		reasons->items[0].message = reasons->items[1].message;
}

void decision_make(struct evaluation *eval, struct answer *answer)
{
	const struct host_limits *host = eval->question->host;
	struct table_pass pass = apply_modes(eval);

	VECTOR_PUSH(eval->arena, answer->reasons, pass.reason);
	if (pass.decision == DECISION_ASK)
		settle_question(&pass, &answer->reasons);
	settle_masks(&pass, &answer->reasons);
	VECTOR_EACH(unproven, eval->proof->reasons)
		concerns_add(eval, &answer->reasons, reason_to_show(eval->arena, unproven));

	if (host)
		answer->host =
			memcpy(ARENA_NEW(eval->arena, struct host_limits), host, sizeof *host);
	answer->decision = pass.decision;
	answer->mode = pass.mode;
	eval->level = pass.level;
	answer->row = pass.row;
	answer->profile = pass.profile;
	answer->commands_known =
		rules_commands_are_known(eval) &&
		(pass.profile.filesystem != PROFILE_NONE || !rules_program_is_shadowed(eval));
	answer->can_be_saved = pass.row == ROW_OTHERWISE && eval->checker->saved->counts &&
	                       !needs_of(eval)->mount && !needs_of(eval)->protected_files &&
	                       !(eval->git_secrets && eval->git_secrets->count);
	if (pass.decision != DECISION_DENY)
		suggest_rules(eval, pass.level, answer);
	/* Any other caller may run the line in one shell, so its answer must hold for that. */
	answer->steps = steps_plan(eval, answer);
	lead_with_concern(&answer->reasons);
	if (answer->steps)
		lead_with_concern(&answer->steps->line->reasons);
	if (answer->steps && eval->checker->options.launches)
		*answer = *answer->steps->line;
}
