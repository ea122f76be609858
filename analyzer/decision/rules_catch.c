/* Deny and ask rules. They are read as widely as they can be. */
#include "analyzer/decision/spellings.h"

/* `curl * | sh` is about more than one command, so it is held against the line's text. */
static enum match match_line(struct trial *trial, const symbols *pattern)
{
	struct arena *arena = trial->arena;

	if (!pattern_has_operator(pattern))
		return MATCH_NONE;
	const symbols line =
		symbols_joined(arena, subject_read(arena, trial->request->command), false);
	const symbols whole = symbols_joined(arena, *pattern, false);
	const symbols part = symbols_joined(arena, *pattern, true);
	if (pattern_matches(arena, &whole, &line, READ_LOOSELY))
		return MATCH_CERTAIN;
	return pattern_matches(arena, &part, &line, READ_LOOSELY) ? MATCH_POSSIBLE : MATCH_NONE;
}

/* A variable that isn't known to be harmless could hold another command. */
static bool is_excepted(struct trial *trial, const struct permission_rule *rule,
                        const struct invocation *command)
{
	return rule->excepted.count &&
	       !(command->assigned.count && reasons_of(trial, command) & REASON_BIT(VARIABLE)) &&
	       text_is_one_of(spelled_out(trial->arena, command, trial->request->command, OWN_TEXT),
	                      rule->excepted.items, rule->excepted.count);
}

static enum match match_commands(struct trial *trial, const spelling_list *all,
                                 const struct permission_rule *rule, const symbols *pattern,
                                 struct span *span)
{
	const bool everything = pattern->count == 1 && pattern->items[0] == SYMBOL_STAR;
	enum match best = everything ? MATCH_CERTAIN : match_line(trial, pattern);

	if (!best && !trial->proof->complete)
		best = MATCH_POSSIBLE;
	*span = whole_span(trial);
	VECTOR_EACH(spelling, *all) {
		enum match match = MATCH_NONE;
		if (pattern_matches(trial->arena, pattern, &spelling->subject, READ_LOOSELY))
			match = spelling->weight;
		else if (spelling->has_unknown &&
		         pattern_matches(trial->arena, pattern, &spelling->subject, READ_FEARFULLY))
			match = MATCH_POSSIBLE;
		if (match > best && !is_excepted(trial, rule, spelling->command)) {
			best = match;
			*span = spelling->command->span;
		}
	}
	return best;
}

enum match rules_catch(struct trial *trial, const permission_rules *rules, const char *kind,
                       enum backing backing, struct ground *ground)
{
	pattern_list patterns = {0};
	spelling_list all = {0};
	enum match best = MATCH_NONE;
	size_t next = 0;

	VECTOR_EACH(rule, *rules)
		if (rule->tool == TOOL_BASH)
			VECTOR_PUSH(
				trial->arena, patterns,
				pattern_without_folder(pattern_read(trial->arena, rule->command)));
	if (patterns.count)
		all = spellings_of(trial, &patterns);
	VECTOR_EACH(rule, *rules) {
		struct span span = {0};
		const enum match match =
			rule->tool == TOOL_BASH && next < patterns.count
				? match_commands(trial, &all, rule, &patterns.items[next++], &span)
				: path_rule_catch(trial, rule, backing, &span);
		if (match <= best)
			continue;
		best = match;
		*ground = ground_new(
			trial, arena_printf(trial->arena, "%s-rule", kind), span,
			match == MATCH_CERTAIN
				? "the %s rule %s matches"
				: "the %s rule %s may match: what happens here isn't fully known",
			kind, rule->written);
		ground->rule = rule->written;
		ground->origin = rule->origin;
	}
	return best;
}
