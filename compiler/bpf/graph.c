/*
 * Search trees. Telling n ranges apart takes n - 1 comparisons, but a lone value between two ranges
 * with the same target takes one JEQ in place of two bounds. So the ranges are first cut into
 * segments, each a short chain of such holes, for the fewest instructions; then the segments are
 * joined into the shallowest tree.
 */
#include "compiler/bpf/graph.h"

/* Each further hole in a chain saves less, and lengthens the path by one. */
enum { MAX_HOLES = 8 };

void graph_add_range(struct arena *arena, range_list *ranges, uint64_t first, uint32_t target)
{
	if (!ranges->count || ranges->items[ranges->count - 1].target != target)
		VECTOR_PUSH(arena, *ranges, (struct range){first, target});
}

static uint32_t add_step(struct graph *graph, struct step step)
{
	/* compile.c stops long before an index needs more than 24 bits. */
	const uint32_t index = intern_table_add(
		&graph->table, (struct entry){{(uint32_t)step.code << 24 | step.if_true,
	                                       step.operand.offset << 24 | step.if_false,
	                                       step.operand.mask, step.constant}});

	if (index == graph->steps.count)
		VECTOR_PUSH(graph->table.arena, graph->steps, step);
	return index;
}

uint32_t graph_return(struct graph *graph, uint32_t action)
{
	return add_step(graph, (struct step){.code = OP_RETURN, .constant = action});
}

static uint32_t depth_of(const struct graph *graph, uint32_t index)
{
	return graph->steps.items[index].depth;
}

uint32_t graph_test(struct graph *graph, enum opcode code, struct operand operand,
                    uint32_t constant, uint32_t if_true, uint32_t if_false)
{
	if (if_true == if_false)
		return if_true;
	const uint32_t yes = depth_of(graph, if_true), no = depth_of(graph, if_false);
	return add_step(graph, (struct step){code, operand, constant, if_true, if_false,
	                                     1 + (yes > no ? yes : no)});
}

/* The best way to cut the ranges from one index on. */
struct cut {
	size_t end; /* of the first segment */
	uint32_t background;
	size_t instructions;
	size_t breadth; /* the sum of 2^holes: the less, the shallower the tree can be */
};

static bool is_single(const range_list *ranges, size_t index, struct operand operand)
{
	const uint64_t next = index + 1 < ranges->count ? ranges->items[index + 1].first
	                                                : (uint64_t)operand.mask + 1;

	return ranges->items[index].first + 1 == next;
}

static void try_segments(const range_list *ranges, struct operand operand, struct cut *cuts,
                         size_t start, uint32_t background)
{
	struct cut *best = &cuts[start];
	size_t holes = 0;

	for (size_t end = start + 1; end <= ranges->count; end++) {
		if (ranges->items[end - 1].target != background &&
		    (!is_single(ranges, end - 1, operand) || ++holes > MAX_HOLES))
			return;
		const struct cut cut = {end, background, cuts[end].instructions + holes + 1,
		                        cuts[end].breadth + ((size_t)1 << holes)};
		if (!best->end || cut.instructions < best->instructions ||
		    (cut.instructions == best->instructions && cut.breadth < best->breadth))
			*best = cut;
	}
}

static range_list make_segments(struct graph *graph, struct operand operand,
                                const range_list *ranges)
{
	struct arena *arena = graph->table.arena;
	struct cut *cuts = ARENA_ARRAY(arena, struct cut, ranges->count + 1);
	range_list segments = {0};

	for (size_t start = ranges->count; start--;)
		for (size_t i = start; i <= start + 1 && i < ranges->count; i++)
			try_segments(ranges, operand, cuts, start, ranges->items[i].target);
	for (size_t start = 0; start < ranges->count; start = cuts[start].end) {
		uint32_t chain = cuts[start].background;
		for (size_t i = cuts[start].end; i-- > start;)
			if (ranges->items[i].target != cuts[start].background)
				chain = graph_test(graph, OP_IF_EQUAL, operand,
				                   (uint32_t)ranges->items[i].first,
				                   ranges->items[i].target, chain);
		graph_add_range(arena, &segments, ranges->items[start].first, chain);
	}
	return segments;
}

/* Pairing neighbours from the shallowest level up gives the least depth. */
static uint32_t join_segments(struct graph *graph, struct operand operand, range_list trees)
{
	for (uint32_t level = 0; trees.count > 1; level++) {
		size_t kept = 0;
		for (size_t i = 0; i < trees.count; i++) {
			struct range tree = trees.items[i];
			if (i + 1 < trees.count && depth_of(graph, tree.target) <= level &&
			    depth_of(graph, trees.items[i + 1].target) <= level) {
				const struct range above = trees.items[++i];
				tree.target = graph_test(graph, OP_IF_AT_LEAST, operand,
				                         (uint32_t)above.first, above.target,
				                         tree.target);
			}
			trees.items[kept++] = tree;
		}
		trees.count = kept;
	}
	return trees.items[0].target; /* NOLINT(clang-analyzer-core.NullDereference): never empty */
}

uint32_t graph_search(struct graph *graph, struct operand operand, const range_list *ranges)
{
	const uint32_t lowest_bit = operand.mask & -operand.mask;

	/* Zero or not: JSET needs no AND. */
	if (ranges->count == 2 && ranges->items[1].first <= lowest_bit &&
	    operand.mask != UINT32_MAX)
		return graph_test(graph, OP_IF_ANY_BIT,
		                  (struct operand){operand.offset, UINT32_MAX}, operand.mask,
		                  ranges->items[1].target, ranges->items[0].target);
	return join_segments(graph, operand, make_segments(graph, operand, ranges));
}
