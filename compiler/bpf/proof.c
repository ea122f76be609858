/*
 * Runs a filter on all inputs at once. The accumulator only ever holds some bits of one input word,
 * so the filter from any instruction on is a decision diagram; the first one must be the rules'.
 */
#include "compiler/bpf/filter.h"
#include "compiler/bpf/meaning.h"

struct accumulator {
	uint32_t offset, mask;
};

struct prover {
	struct diagrams store;
	struct filter filter;
	struct table states; /* an instruction and an accumulator */
	VECTOR(uint32_t) meanings;
};

/* The checks that the kernel makes, for the instructions that the proof knows. */
static bool is_well_formed(struct filter filter, size_t at)
{
	const struct instruction *instruction = &filter.instructions[at];
	const size_t ahead = filter.count - at - 1;

	switch (instruction->code) {
	case OP_LOAD:
		return ahead && instruction->constant < OFFSET_END &&
		       instruction->constant % 4 == 0;
	case OP_AND:
		return ahead;
	case OP_JUMP:
		return instruction->constant < ahead;
	case OP_IF_EQUAL:
	case OP_IF_GREATER:
	case OP_IF_AT_LEAST:
	case OP_IF_ANY_BIT:
		return instruction->if_true < ahead && instruction->if_false < ahead;
	default:
		return instruction->code == OP_RETURN;
	}
}

static uint32_t jump_is_taken(struct diagrams *store, const struct instruction *jump,
                              struct accumulator held)
{
	const struct field field = diagram_field_of_word(held.offset);

	if (jump->code == OP_IF_ANY_BIT)
		return diagram_compare(store, field, held.mask & jump->constant, WHEN_GREATER, 0);
	const unsigned when = jump->code == OP_IF_EQUAL     ? WHEN_EQUAL
	                      : jump->code == OP_IF_GREATER ? WHEN_GREATER
	                                                    : WHEN_GREATER | WHEN_EQUAL;
	return diagram_compare(store, field, held.mask, when, jump->constant);
}

static uint32_t meaning_from(struct prover *prover, uint32_t at, struct accumulator held)
{
	const struct instruction *instruction = &prover->filter.instructions[at];

	switch (instruction->code) {
	case OP_RETURN:
		return diagram_leaf(&prover->store, instruction->constant);
	case OP_LOAD:
		return meaning_from(prover, at + 1,
		                    (struct accumulator){instruction->constant, UINT32_MAX});
	case OP_AND:
		held.mask &= instruction->constant;
		return meaning_from(prover, at + 1, held);
	case OP_JUMP:
		return meaning_from(prover, at + 1 + instruction->constant, held);
	default:
		break;
	}

	/* Jumps only go forward, so a state that was seen before has been finished. */
	const uint32_t state =
		intern_table_add(&prover->states, (struct entry){{at, held.offset, held.mask}});
	if (state < prover->meanings.count)
		return prover->meanings.items[state];
	VECTOR_PUSH(prover->states.arena, prover->meanings, DIAGRAM_FALSE);
	const uint32_t if_true = meaning_from(prover, at + 1 + instruction->if_true, held);
	const uint32_t if_false = meaning_from(prover, at + 1 + instruction->if_false, held);
	const uint32_t meaning =
		diagram_choose(&prover->store, jump_is_taken(&prover->store, instruction, held),
	                       if_true, if_false);
	prover->meanings.items[state] = meaning;
	return meaning;
}

const char *filter_prove(struct arena *arena, const struct ruleset *ruleset, struct filter filter)
{
	struct prover prover = {.filter = filter, .states.arena = arena};
	struct diagrams *store = &prover.store;

	if (!filter.count || filter.count > FILTER_SIZE_LIMIT)
		return "the filter has a length that the kernel refuses";
	for (size_t at = 0; at < filter.count; at++)
		if (!is_well_formed(filter, at))
			return arena_printf(arena, "the filter's instruction %zu is malformed", at);

	diagrams_start(store, arena);
	const uint32_t wanted = meaning_of_ruleset(store, ruleset);
	const uint32_t got = meaning_from(&prover, 0, (struct accumulator){0});
	const uint32_t differs = diagram_combine(store, COMBINE_DIFFERS, wanted, got);
	if (store->exhausted)
		return MEANING_TOO_COMPLEX;
	if (wanted == got)
		return NULL;

	const struct call_data call = diagram_example(store, differs);
	return arena_printf(
		arena,
		"the filter differs from its rules. Counterexample: for %s the rules say "
		"%s, the filter says %s",
		syscall_call_text(arena, ruleset->architecture, &call),
		action_text(arena, diagram_evaluate(store, wanted, &call)),
		action_text(arena, diagram_evaluate(store, got, &call)));
}
