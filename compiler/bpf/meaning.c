#include "compiler/bpf/meaning.h"

#include "compiler/bpf/filter.h"
#include "compiler/bpf/names.h"

static uint32_t meaning_of_condition(struct diagrams *store, const struct condition *condition)
{
	static const unsigned orders[] = {
		[COMPARE_IN] = WHEN_EQUAL,   [COMPARE_NOT_IN] = WHEN_EQUAL,
		[COMPARE_LT] = WHEN_LESS,    [COMPARE_LE] = WHEN_LESS | WHEN_EQUAL,
		[COMPARE_GT] = WHEN_GREATER, [COMPARE_GE] = WHEN_GREATER | WHEN_EQUAL,
	};
	const size_t count = condition->values.count;
	uint32_t *truths = ARENA_ARRAY(store->arena, uint32_t, count);

	for (size_t i = 0; i < count; i++)
		truths[i] = diagram_compare(store, diagram_field_of_argument(condition->argument),
		                            condition->mask, orders[condition->comparison],
		                            condition->values.items[i]);
	const uint32_t any = diagram_fold(store, COMBINE_EITHER, truths, count);
	return condition->comparison == COMPARE_NOT_IN
	               ? diagram_choose(store, any, DIAGRAM_FALSE, DIAGRAM_TRUE)
	               : any;
}

uint32_t meaning_of_conditions(struct diagrams *store, const struct syscall_rule *rule)
{
	uint32_t all = DIAGRAM_TRUE;

	VECTOR_EACH(condition, rule->conditions)
		all = diagram_choose(store, meaning_of_condition(store, condition), all,
		                     DIAGRAM_FALSE);
	return all;
}

static uint32_t meaning_of_group(struct diagrams *store, struct rule_slice rules, uint32_t fallback)
{
	if (!rules.count)
		return diagram_leaf(store, fallback);
	uint32_t *matches = ARENA_ARRAY(store->arena, uint32_t, rules.count);
	uint32_t *answers = ARENA_ARRAY(store->arena, uint32_t, rules.count);
	const uint32_t allow = diagram_leaf(store, ACTION_ALLOW);

	for (size_t i = 0; i < rules.count; i++) {
		matches[i] = meaning_of_conditions(store, &rules.items[i]);
		answers[i] = diagram_choose(store, matches[i],
		                            diagram_leaf(store, rules.items[i].action), allow);
	}
	const uint32_t strictest = diagram_fold(store, COMBINE_STRICTER, answers, rules.count);
	if (fallback == ACTION_ALLOW)
		return strictest;
	const uint32_t any = diagram_fold(store, COMBINE_EITHER, matches, rules.count);
	return diagram_choose(store, any, strictest, diagram_leaf(store, fallback));
}

uint32_t meaning_of_call(struct diagrams *store, const struct ruleset *ruleset, uint32_t number)
{
	uint32_t answer = diagram_leaf(store, ACTION_ALLOW);

	VECTOR_EACH(group, ruleset->groups) {
		const uint32_t own =
			meaning_of_group(store, group_rules_for(group, number),
		                         group_fallback(group, ruleset->architecture, number));
		answer = diagram_combine(store, COMBINE_STRICTER, answer, own);
	}
	return answer;
}

static uint32_t word_is(struct diagrams *store, uint32_t offset, unsigned when, uint32_t value)
{
	return diagram_compare(store, diagram_field_of_word(offset), UINT32_MAX, when, value);
}

/* The `count` numbers from `first` on, told apart by their low bits: count is a power of two. */
static uint32_t meaning_of_numbers(struct diagrams *store, const struct ruleset *ruleset,
                                   uint32_t first, uint32_t count)
{
	const uint32_t half = count / 2;

	if (count == 1)
		return meaning_of_call(store, ruleset, first);
	const uint32_t lower = meaning_of_numbers(store, ruleset, first, half);
	const uint32_t upper = meaning_of_numbers(store, ruleset, first + half, half);
	if (lower == upper)
		return lower;
	return diagram_choose(
		store,
		diagram_compare(store, diagram_field_of_word(OFFSET_NUMBER), half, WHEN_GREATER, 0),
		upper, lower);
}

uint32_t meaning_of_ruleset(struct diagrams *store, const struct ruleset *ruleset)
{
	const struct architecture_facts *facts = &syscall_architectures[ruleset->architecture];
	const uint32_t foreign = diagram_leaf(store, ACTION_FOREIGN);
	const uint32_t named = meaning_of_numbers(store, ruleset, 0, NUMBER_LIMIT);
	const uint32_t unnamed = meaning_of_call(store, ruleset, NUMBER_LIMIT);
	uint32_t answer = diagram_choose(
		store, word_is(store, OFFSET_NUMBER, WHEN_LESS, NUMBER_LIMIT), named, unnamed);

	if (facts->has_x32) {
		answer = diagram_choose(store, word_is(store, OFFSET_NUMBER, WHEN_LESS, X32_BIT),
		                        answer, foreign);
		answer = diagram_choose(store,
		                        word_is(store, OFFSET_NUMBER, WHEN_EQUAL, SKIPPED_CALL),
		                        unnamed, answer);
	}
	return diagram_choose(store, word_is(store, OFFSET_ARCHITECTURE, WHEN_EQUAL, facts->audit),
	                      answer, foreign);
}
