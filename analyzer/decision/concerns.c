#include "analyzer/decision/concerns.h"

#include "analyzer/decision/deletions.h"
#include "analyzer/decision/login/login.h"
#include "analyzer/decision/secrets.h"

enum { MOST_REASONS = 64 };

void concerns_add(struct evaluation *eval, decision_reasons *reasons, struct decision_reason reason)
{
	if (reasons->count >= MOST_REASONS)
		return;
	VECTOR_EACH(each, *reasons)
		if (each->message == reason.message && each->span.start == reason.span.start)
			return;
	VECTOR_PUSH(eval->arena, *reasons, reason);
}

/* A host's dialog shows only the first concern, so this one names a push's address too. */
static struct decision_reason login_warning(struct evaluation *eval, const decision_reasons *pushes)
{
	struct decision_reason warning = logins_of(eval)->warning;

	if (pushes->count) {
		warning.message = arena_printf(eval->arena, "%s; %s", warning.message,
		                               pushes->items[0].message);
		warning.details = pushes->items[0].details;
	}
	return warning;
}

void concerns_list(struct evaluation *eval, enum mode mode, enum approval level,
                   bool doubtful_install, decision_reasons *reasons)
{
	decision_reasons pushes = {0};
	struct decision_reason concern;

	git_describe_pushes(eval, &pushes);
	VECTOR_EACH(use, secrets_used(eval)->reasons)
		concerns_add(eval, reasons, *use);
	if (eval->git_secrets || eval->question->for_card || eval->question->host || pushes.count)
		VECTOR_EACH(secret, *git_secrets_taken_in(eval))
			concerns_add(eval, reasons, *secret);
	VECTOR_EACH(need, needs_of(eval)->reasons)
		if (text_equal(need->code, "git-protected"))
			concerns_add(eval, reasons, *need);
	if (logins_of(eval)->warning.message)
		concerns_add(eval, reasons, login_warning(eval, &pushes));
	if ((mode >= MODE_AUTO && deletions_must_ask(eval, &concern)) ||
	    heuristic_deletes(eval, &concern))
		concerns_add(eval, reasons, concern);
	if (heuristic_names_secret(eval, &concern))
		concerns_add(eval, reasons, concern);
	if (doubtful_install && !eval->install->plain)
		concerns_add(eval, reasons, eval->install->reason);
	VECTOR_EACH(push, pushes)
		concerns_add(eval, reasons, *push);
	VECTOR_EACH(need, needs_of(eval)->reasons)
		concerns_add(eval, reasons, *need);
	if (reasons->count > 1 || eval->proof->verdict != VERDICT_CONFINED)
		return;
	VECTOR_EACH(effect, eval->proof->effects)
		if (effect_changes(effect) && !effect_is_approved(effect, level))
			concerns_add(eval, reasons, reason_of_edit(eval, effect));
}
