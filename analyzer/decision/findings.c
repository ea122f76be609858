#include "analyzer/decision/findings.h"

#include "analyzer/decision/rules/pattern.h"

#include <stdlib.h>

struct findings {
	struct evaluation *eval;
	decision_reasons *reasons;
	struct table seen;
	size_t left_out;
};

static void add(struct findings *findings, struct decision_reason reason)
{
	struct arena *arena = findings->eval->arena;
	/* A deletion's first mention may go on to say why undo doesn't cover it. */
	const char *key = arena_printf(arena, "%u %s %s", reason.span.start, reason.code,
	                               text_equal(reason.code, "deletes") ? "" : reason.message);
	void **slot = table_slot(arena, &findings->seen, key, strlen(key));

	if (!*slot && findings->reasons->count > MOST_FINDINGS)
		findings->left_out++;
	else if (!*slot)
		VECTOR_PUSH(arena, *findings->reasons, reason);
	*slot = findings;
}

/* A rule such as `curl * | sh` is about the whole text, so it has no place of its own. */
static permission_rules rules_with_places(struct arena *arena, const permission_rules *rules)
{
	permission_rules kept = {0};

	VECTOR_EACH(rule, *rules) {
		const symbols pattern =
			rule->tool == TOOL_BASH ? pattern_read(arena, rule->command) : (symbols){0};
		if (!pattern_has_operator(&pattern))
			VECTOR_PUSH(arena, kept, *rule);
	}
	return kept;
}

struct rule_lists {
	permission_rules deny, ask;
};

/* Asks about a part of the proof what the table asks about the whole. */
static void add_for_part(struct findings *findings, const struct rule_lists *rules,
                         const struct proof *part)
{
	struct evaluation eval = *findings->eval;
	const bool has_walls = !eval.policy->sandbox.filesystem.disabled;
	struct decision_reason reason;

	eval.proof = part;
	if (rules_catch(&eval, &rules->deny, "deny", has_walls ? BACKED_BY_WALLS : WITHOUT_WALLS,
	                &reason) ||
	    rules_catch(&eval, &rules->ask, "ask", BACKED_BY_MASKS, &reason))
		add(findings, reason);
	if (heuristic_deletes(&eval, &reason))
		add(findings, reason);
	if (part->invocations.count && heuristic_find_secret_word(&eval, &reason))
		add(findings, reason);
}

static void add_for_parts(struct findings *findings)
{
	struct evaluation *eval = findings->eval;
	const struct proof *proof = eval->proof;
	const struct rule_lists rules = {
		rules_with_places(eval->arena, &eval->policy->permissions.deny),
		rules_with_places(eval->arena, &eval->policy->permissions.ask)};
	const struct proof empty = {
		.reasons = proof->reasons, .complete = true, .guessed = proof->guessed};

	evaluation_reason_bits(eval, NULL); /* so that all parts share its index */
	for (size_t at = 0, end; at < proof->invocations.count; at = end) {
		struct proof part = empty;
		/* A wrapper is judged together with what it starts. */
		for (end = at + 1;
		     end < proof->invocations.count && proof->invocations.items[end]->wrapper;)
			end++;
		part.invocations.items = proof->invocations.items + at;
		part.invocations.count = end - at;
		add_for_part(findings, &rules, &part);
	}
	VECTOR_EACH(effect, proof->effects) {
		struct proof part = empty;
		part.effects.items = effect;
		part.effects.count = 1;
		add_for_part(findings, &rules, &part);
	}
}

static void add_edits(struct findings *findings, enum approval level)
{
	struct evaluation *eval = findings->eval;

	VECTOR_EACH(effect, eval->proof->effects)
		if (effect_changes(effect) && effect->kind != EFFECT_DELETE &&
		    effect->access.outcome == ACCESS_GRANTED && !effect_is_approved(effect, level))
			add(findings, reason_of_edit(eval, effect));
}

/* A shell takes these bytes for parts of words, which would otherwise be a riddle. */
static void add_encoding(struct findings *findings)
{
	const char *text = findings->eval->request->command, *ending = strstr(text, "\r\n");

	if (text_starts_with(text, "\xef\xbb\xbf"))
		add(findings, reason_new(findings->eval, "encoding", (struct span){0, 3},
		                         "the script starts with a byte order mark, which a shell "
		                         "takes as part of the first word"));
	if (ending)
		add(findings,
		    reason_new(
			    findings->eval, "encoding",
			    (struct span){(uint32_t)(ending - text), (uint32_t)(ending - text) + 1},
			    "the script has CRLF line ends, and a shell takes the CR as part of "
			    "the last word"));
}

static int by_place(const void *left, const void *right)
{
	const struct decision_reason *first = left, *second = right;

	if (first->span.start != second->span.start)
		return first->span.start < second->span.start ? -1 : 1;
	if (first->span.end != second->span.end)
		return first->span.end > second->span.end ? -1 : 1;
	return strcmp(first->message, second->message);
}

static bool is_past_a_limit(const struct proof *proof)
{
	VECTOR_EACH(reason, proof->reasons)
		if (reason->code == REASON_LIMIT && !proof->complete)
			return true;
	return false;
}

void findings_complete(struct evaluation *eval, struct answer *answer)
{
	const decision_reasons first = answer->reasons;
	struct findings findings = {.eval = eval, .reasons = &answer->reasons};

	answer->reasons = (decision_reasons){0};
	VECTOR_EACH(reason, first)
		add(&findings, *reason);
	if (answer->decision == DECISION_ASK || answer->decision == DECISION_DENY) {
		add_encoding(&findings);
		/* A proof that gave up has cost as much as one may. */
		if (!is_past_a_limit(eval->proof))
			add_for_parts(&findings);
		add_edits(&findings, eval->level);
		VECTOR_EACH(need, needs_of(eval)->reasons)
			add(&findings, *need);
	}
	VECTOR_EACH(unproven, eval->proof->reasons)
		add(&findings, reason_to_show(eval->arena, unproven));
	if (answer->reasons.count > 1)
		qsort(answer->reasons.items + 1, answer->reasons.count - 1, sizeof *first.items,
		      by_place);
	if (findings.left_out)
		VECTOR_PUSH(eval->arena, answer->reasons,
		            reason_new(eval, "limit", evaluation_whole_span(eval),
		                       "%zu more findings are not listed", findings.left_out));
}
