/*
 * Rules to a graph. For each call, a group's rules become a list in which the first match wins;
 * neighbours that look at the same argument become one search over its ranges. Then the calls'
 * numbers are searched in the same way. Nothing here is trusted: proof.c checks the result.
 */
#include "compiler/bpf/graph.h"
#include "compiler/bpf/names.h"

#include <stdlib.h>

/* A filter that fits has far fewer; past this the work is cut short. */
enum { STEP_LIMIT = 64 * FILTER_SIZE_LIMIT };

/* "If all of these hold, go there." */
struct clause {
	const struct condition *conditions;
	size_t count;
	uint32_t target;
};

typedef VECTOR(struct clause) clause_list;

/* The step that finishes a call once the groups before `group` have answered `action`. */
struct continuation {
	size_t group;
	uint32_t action, step;
};

struct compiler {
	struct arena *arena;
	const struct ruleset *ruleset;
	struct graph graph;
	uint32_t number;
	VECTOR(struct continuation) continuations;
	size_t work;
};

static bool spend(struct compiler *compiler, size_t work)
{
	compiler->work += work;
	return compiler->work <= 64 * (size_t)STEP_LIMIT &&
	       compiler->graph.steps.count <= STEP_LIMIT;
}

/* Searches 64 bits: the high word, and the low one wherever a range starts inside it. */
static uint32_t search_argument(struct compiler *compiler, const struct condition *key,
                                const range_list *ranges)
{
	const uint32_t offset = OFFSET_ARGUMENTS + 8 * key->argument;
	const struct operand low = {offset, (uint32_t)key->mask};
	const struct operand high = {offset + 4, (uint32_t)(key->mask >> 32)};
	range_list highs = {0};

	for (size_t i = 0; i < ranges->count;) {
		const uint64_t word = ranges->items[i].first >> 32;
		range_list lows = {0};
		if ((uint32_t)ranges->items[i].first)
			graph_add_range(compiler->arena, &lows, 0, ranges->items[i - 1].target);
		for (; i < ranges->count && ranges->items[i].first >> 32 == word; i++)
			if ((uint32_t)ranges->items[i].first <= low.mask)
				graph_add_range(compiler->arena, &lows,
				                (uint32_t)ranges->items[i].first,
				                ranges->items[i].target);
		graph_add_range(compiler->arena, &highs, word,
		                graph_search(&compiler->graph, low, &lows));
		if (word < high.mask &&
		    (i == ranges->count || ranges->items[i].first >> 32 > word + 1))
			graph_add_range(compiler->arena, &highs, word + 1,
			                ranges->items[i - 1].target);
	}
	return graph_search(&compiler->graph, high, &highs);
}

/* A stretch of an argument's values in which no condition changes its answer. */
struct cell {
	uint64_t first; /* comes first, so that condition_compare_values() orders cells */
	clause_list clauses;
};

typedef VECTOR(struct cell) cell_list;

static cell_list make_cells(struct arena *arena, const struct clause *clauses, size_t count)
{
	const uint64_t mask = clauses->conditions->mask;
	cell_list cells = {0};
	size_t kept = 1;

	VECTOR_PUSH(arena, cells, (struct cell){0});
	for (size_t i = 0; i < count; i++) {
		VECTOR_EACH(value, clauses[i].conditions->values) {
			if (*value <= mask)
				VECTOR_PUSH(arena, cells, (struct cell){.first = *value});
			if (*value < mask)
				VECTOR_PUSH(arena, cells, (struct cell){.first = *value + 1});
		}
	}
	qsort(cells.items, cells.count, sizeof *cells.items, condition_compare_values);
	for (size_t i = 1; i < cells.count; i++)
		if (cells.items[i].first != cells.items[kept - 1].first)
			cells.items[kept++] = cells.items[i];
	cells.count = kept;
	return cells;
}

static void add_to_cell(struct arena *arena, struct cell *cell, struct clause rest)
{
	if (!cell->clauses.count || cell->clauses.items[cell->clauses.count - 1].count)
		VECTOR_PUSH(arena, cell->clauses, rest);
}

/* Hands what is left of a clause to each cell in which its first condition holds. */
static void distribute(struct compiler *compiler, cell_list *cells, struct clause clause)
{
	const struct clause rest = {clause.conditions + 1, clause.count - 1, clause.target};
	struct condition unmasked = *clause.conditions;

	unmasked.mask = UINT64_MAX;
	if (unmasked.comparison == COMPARE_IN) {
		VECTOR_EACH(value, unmasked.values) {
			struct cell *cell = bsearch(value, cells->items, cells->count, sizeof *cell,
			                            condition_compare_values);
			if (cell)
				add_to_cell(compiler->arena, cell, rest);
		}
	} else if (spend(compiler, cells->count)) {
		VECTOR_EACH(cell, *cells)
			if (condition_holds(&unmasked, cell->first))
				add_to_cell(compiler->arena, cell, rest);
	}
}

static uint32_t lower_clauses(struct compiler *compiler, const struct clause *clauses, size_t count,
                              uint32_t otherwise);

/* All these clauses start with a condition on the same bits. */
static uint32_t lower_run(struct compiler *compiler, const struct clause *clauses, size_t count,
                          uint32_t otherwise)
{
	cell_list cells = make_cells(compiler->arena, clauses, count);
	range_list ranges = {0};

	if (!spend(compiler, 16 * cells.count))
		return otherwise;
	for (size_t i = 0; i < count; i++)
		distribute(compiler, &cells, clauses[i]);
	VECTOR_EACH(cell, cells)
		graph_add_range(compiler->arena, &ranges, cell->first,
		                lower_clauses(compiler, cell->clauses.items, cell->clauses.count,
		                              otherwise));
	return search_argument(compiler, clauses->conditions, &ranges);
}

/* A clause that would leave further conditions in several cells would be copied into each. */
static bool can_share_search(const struct clause *clause)
{
	return clause->count == 1 ||
	       (clause->count && clause->conditions->comparison == COMPARE_IN &&
	        clause->conditions->values.count == 1);
}

static bool same_bits(const struct condition *left, const struct condition *right)
{
	return left->argument == right->argument && left->mask == right->mask;
}

static uint32_t lower_clauses(struct compiler *compiler, const struct clause *clauses, size_t count,
                              uint32_t otherwise)
{
	while (count) {
		const struct clause *last = &clauses[count - 1];
		size_t start = count - 1;

		if (can_share_search(last)) {
			while (start && can_share_search(&clauses[start - 1]) &&
			       same_bits(clauses[start - 1].conditions, last->conditions))
				start--;
			otherwise = lower_run(compiler, clauses + start, count - start, otherwise);
		} else {
			uint32_t next = last->target;
			for (size_t i = last->count; i--;)
				next = lower_run(compiler,
				                 &(struct clause){last->conditions + i, 1, next}, 1,
				                 otherwise);
			otherwise = next;
		}
		count = start;
	}
	return otherwise;
}

static int by_precedence(const void *left, const void *right)
{
	const struct syscall_rule *first = left, *second = right;

	if (action_is_stricter(first->action, second->action))
		return -1;
	if (action_is_stricter(second->action, first->action))
		return 1;
	return first->sequence < second->sequence ? -1 : 1;
}

/* Brings together what can share a search. A rule without conditions hides all after it. */
static int by_argument(const void *left, const void *right)
{
	const struct syscall_rule *first = left, *second = right;
	const struct condition *one = first->conditions.items, *other = second->conditions.items;

	if (!one != !other)
		return one ? 1 : -1;
	if (one && one->argument != other->argument)
		return one->argument < other->argument ? -1 : 1;
	if (one && one->mask != other->mask)
		return one->mask < other->mask ? -1 : 1;
	return first->sequence < second->sequence ? -1 : 1;
}

static struct syscall_rule *ordered_rules(struct arena *arena, struct rule_slice slice)
{
	struct syscall_rule *rules = ARENA_ARRAY(arena, struct syscall_rule, slice.count);

	memcpy(rules, slice.items, slice.count * sizeof *rules);
	qsort(rules, slice.count, sizeof *rules, by_precedence);
	for (size_t start = 0, end = 0; start < slice.count; start = end) {
		while (end < slice.count && rules[end].action == rules[start].action)
			end++;
		qsort(rules + start, end - start, sizeof *rules, by_argument);
	}
	return rules;
}

static uint32_t lower_groups(struct compiler *compiler, size_t index, uint32_t so_far);

static uint32_t lower_group(struct compiler *compiler, size_t index, uint32_t so_far)
{
	const struct rule_group *group = &compiler->ruleset->groups.items[index];
	const struct rule_slice slice = group_rules_for(group, compiler->number);
	const uint32_t fallback =
		group_fallback(group, compiler->ruleset->architecture, compiler->number);
	const uint32_t otherwise =
		lower_groups(compiler, index + 1, action_stricter(so_far, fallback));

	if (!slice.count || !spend(compiler, 16 * slice.count))
		return otherwise;
	const struct syscall_rule *rules = ordered_rules(compiler->arena, slice);
	struct clause *clauses = ARENA_ARRAY(compiler->arena, struct clause, slice.count);
	for (size_t i = 0; i < slice.count; i++)
		clauses[i] =
			(struct clause){rules[i].conditions.items, rules[i].conditions.count,
		                        lower_groups(compiler, index + 1,
		                                     action_stricter(so_far, rules[i].action))};
	return lower_clauses(compiler, clauses, slice.count, otherwise);
}

static uint32_t lower_groups(struct compiler *compiler, size_t index, uint32_t so_far)
{
	if (index == compiler->ruleset->groups.count)
		return graph_return(&compiler->graph, so_far);
	VECTOR_EACH(known, compiler->continuations)
		if (known->group == index && known->action == so_far)
			return known->step;
	const uint32_t step = lower_group(compiler, index, so_far);
	VECTOR_PUSH(compiler->arena, compiler->continuations,
	            (struct continuation){index, so_far, step});
	return step;
}

static uint32_t lower_call(struct compiler *compiler, uint32_t number)
{
	compiler->number = number;
	compiler->continuations.count = 0;
	return lower_groups(compiler, 0, ACTION_ALLOW);
}

const char *filter_compile(struct arena *arena, const struct ruleset *ruleset,
                           struct filter *filter)
{
	const struct architecture_facts *facts = &syscall_architectures[ruleset->architecture];
	struct compiler compiler = {.arena = arena, .ruleset = ruleset, .graph.table.arena = arena};
	struct graph *graph = &compiler.graph;
	const uint32_t foreign = graph_return(graph, ACTION_FOREIGN);
	range_list numbers = {0};

	for (uint32_t number = 0; number <= NUMBER_LIMIT; number++)
		graph_add_range(arena, &numbers, number, lower_call(&compiler, number));
	if (facts->has_x32) {
		graph_add_range(arena, &numbers, X32_BIT, foreign);
		graph_add_range(arena, &numbers, SKIPPED_CALL, lower_call(&compiler, SKIPPED_CALL));
	}
	const uint32_t native =
		graph_search(graph, (struct operand){OFFSET_NUMBER, UINT32_MAX}, &numbers);
	const uint32_t root =
		graph_test(graph, OP_IF_EQUAL, (struct operand){OFFSET_ARCHITECTURE, UINT32_MAX},
	                   facts->audit, native, foreign);

	if (!spend(&compiler, 0) || !graph_emit(graph, root, filter))
		return arena_printf(arena,
		                    "the syscall rules need more than the kernel's limit of %d "
		                    "instructions",
		                    FILTER_SIZE_LIMIT);
	return NULL;
}
