/* Deny and ask rules. They are read as widely as they can be. */
#include "analyzer/decision/rules/candidates.h"
#include "analyzer/decision/rules/options.h"

/* `curl * | sh` is about more than one command, so it is held against the line's text. */
static enum match match_line(struct evaluation *eval, const symbols *pattern)
{
	struct arena *arena = eval->arena;

	if (!pattern_has_operator(pattern))
		return MATCH_NONE;
	const symbols line =
		pattern_joined(arena, pattern_subject_read(arena, eval->request->command), false);
	const symbols whole = pattern_joined(arena, *pattern, false);
	const symbols part = pattern_joined(arena, *pattern, true);
	if (pattern_matches(arena, &whole, &line, READ_LOOSELY))
		return MATCH_CERTAIN;
	return pattern_matches(arena, &part, &line, READ_LOOSELY) ? MATCH_POSSIBLE : MATCH_NONE;
}

/* A variable that isn't known to be harmless could hold another command. */
static bool is_excepted(struct evaluation *eval, const struct permission_rule *rule,
                        const struct invocation *command)
{
	return rule->excepted.count &&
	       !(command->assigned.count &&
	         evaluation_reason_bits(eval, command) & REASON_BIT(VARIABLE)) &&
	       text_is_one_of(
		       rule_candidate_text(eval->arena, command, eval->request->command, OWN_TEXT),
		       rule->excepted.items, rule->excepted.count);
}

static enum match match_commands(struct evaluation *eval, const rule_candidates *all,
                                 const struct permission_rule *rule, const symbols *pattern,
                                 struct span *span)
{
	const bool everything = pattern->count == 1 && pattern->items[0] == SYMBOL_STAR;
	const argument_list words = rule_options_words(eval->arena, pattern);
	enum match best = everything ? MATCH_CERTAIN : match_line(eval, pattern);

	if (!best && !eval->proof->complete)
		best = MATCH_POSSIBLE;
	*span = evaluation_whole_span(eval);
	VECTOR_EACH(candidate, *all) {
		enum match match = MATCH_NONE;
		if (pattern_matches(eval->arena, pattern, &candidate->subject, READ_LOOSELY))
			match = candidate->weight;
		else if (candidate->has_unknown &&
		         pattern_matches(eval->arena, pattern, &candidate->subject, READ_FEARFULLY))
			match = MATCH_POSSIBLE;
		if (match < candidate->weight && best < candidate->weight) {
			const enum match reordered =
				rule_options_match(eval, &words, &candidate->words);
			if (reordered > match)
				match = reordered < candidate->weight ? reordered
				                                      : candidate->weight;
		}
		if (match > best && !is_excepted(eval, rule, candidate->command)) {
			best = match;
			*span = candidate->command->span;
		}
	}
	return best;
}

enum match rules_catch(struct evaluation *eval, const permission_rules *rules, const char *kind,
                       enum backing backing, struct decision_reason *reason)
{
	pattern_list patterns = {0};
	rule_candidates all = {0};
	enum match best = MATCH_NONE;
	size_t next = 0;
	bool advises = false;

	VECTOR_EACH(rule, *rules)
		if (rule->tool == TOOL_BASH)
			VECTOR_PUSH(
				eval->arena, patterns,
				pattern_without_folder(pattern_read(eval->arena, rule->command)));
	if (patterns.count)
		all = rule_candidates_of(eval, &patterns);
	VECTOR_EACH(rule, *rules) {
		struct span span = {0};
		const enum match match =
			rule->tool == TOOL_BASH && next < patterns.count
				? match_commands(eval, &all, rule, &patterns.items[next++], &span)
				: rules_catch_path(eval, rule, backing, &span);
		/* Of two rules that match alike, the one with advice says more. */
		if (!match || match < best || (match == best && (advises || !rule->message)))
			continue;
		advises = rule->message;
		best = match;
		*reason = reason_new(
			eval, arena_printf(eval->arena, "%s-rule", kind), span,
			match == MATCH_CERTAIN
				? "the %s rule %s matches"
				: "the %s rule %s may match: what happens here isn't fully known",
			kind, rule->written);
		if (advises)
			reason->message =
				arena_printf(eval->arena, "%s: %s", reason->message, rule->message);
		reason->rule = rule->written;
		reason->origin = rule->origin;
	}
	return best;
}
