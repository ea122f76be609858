/* Lays a graph out from the last instruction to the first, so every jump's distance is known. */
#include "compiler/bpf/graph.h"

/* A conditional jump reaches 255 ahead; one is kept for the stepping stone of its other branch. */
enum { REACH = 254 };

/* Positions count from the end of the filter, starting at 1; 0 means not emitted yet. */
struct placement {
	size_t with_load, loaded; /* the nearest way in, for each state of the accumulator */
	bool seen, needs_load;
};

struct emitter {
	const struct graph *graph;
	struct placement *placements;
	VECTOR(struct instruction) reversed;
};

static size_t add(struct emitter *emitter, enum opcode code, size_t if_true, size_t if_false,
                  size_t constant)
{
	VECTOR_PUSH(emitter->graph->table.arena, emitter->reversed,
	            (struct instruction){(uint16_t)code, (uint8_t)if_true, (uint8_t)if_false,
	                                 (uint32_t)constant});
	return emitter->reversed.count;
}

static bool must_load(const struct step *from, const struct step *to)
{
	return to->code != OP_RETURN && (!from || from->operand.offset != to->operand.offset ||
	                                 from->operand.mask != to->operand.mask);
}

static void mark_loads(struct emitter *emitter, const struct step *from, uint32_t index)
{
	const struct step *step = &emitter->graph->steps.items[index];
	struct placement *placement = &emitter->placements[index];

	placement->needs_load |= must_load(from, step);
	if (placement->seen || step->code == OP_RETURN)
		return;
	placement->seen = true;
	mark_loads(emitter, step, step->if_true);
	mark_loads(emitter, step, step->if_false);
}

/* The position of a way into a step that the next instruction can reach. */
static size_t bring_near(struct emitter *emitter, const struct step *from, uint32_t index)
{
	const struct step *step = &emitter->graph->steps.items[index];
	struct placement *placement = &emitter->placements[index];
	size_t *way = must_load(from, step) ? &placement->with_load : &placement->loaded;
	const size_t distance = emitter->reversed.count - *way;

	if (distance > REACH)
		*way = step->code == OP_RETURN ? add(emitter, OP_RETURN, 0, 0, step->constant)
		                               : add(emitter, OP_JUMP, 0, 0, distance);
	return *way;
}

static void emit(struct emitter *emitter, uint32_t index)
{
	const struct step *step = &emitter->graph->steps.items[index];
	struct placement *placement = &emitter->placements[index];

	if (placement->loaded)
		return;
	if (step->code == OP_RETURN) {
		placement->loaded = add(emitter, OP_RETURN, 0, 0, step->constant);
		return;
	}
	emit(emitter, step->if_true);
	emit(emitter, step->if_false);
	const size_t yes = bring_near(emitter, step, step->if_true);
	const size_t no = bring_near(emitter, step, step->if_false);
	const size_t here = emitter->reversed.count;

	placement->loaded = add(emitter, step->code, here - yes, here - no, step->constant);
	if (!placement->needs_load)
		return;
	if (step->operand.mask != UINT32_MAX)
		add(emitter, OP_AND, 0, 0, step->operand.mask);
	placement->with_load = add(emitter, OP_LOAD, 0, 0, step->operand.offset);
}

bool graph_emit(const struct graph *graph, uint32_t root, struct filter *filter)
{
	struct arena *arena = graph->table.arena;
	struct emitter emitter = {
		.graph = graph,
		.placements = ARENA_ARRAY(arena, struct placement, graph->steps.count),
	};

	/* This also bounds the recursion. */
	if (graph->steps.items[root].depth > FILTER_SIZE_LIMIT)
		return false;
	mark_loads(&emitter, NULL, root);
	emit(&emitter, root);
	filter->count = emitter.reversed.count;
	filter->instructions = ARENA_ARRAY(arena, struct instruction, filter->count);
	for (size_t i = 0; i < filter->count; i++)
		filter->instructions[i] = emitter.reversed.items[filter->count - 1 - i];
	return filter->count <= FILTER_SIZE_LIMIT;
}
