/* A filter before it has addresses: tests and returns, with equal parts shared. */
#pragma once

#include "compiler/bpf/filter.h"
#include "compiler/bpf/table.h"

/* What a test looks at: a word of the input, and the bits of it that are kept. */
struct operand {
	uint32_t offset, mask;
};

struct step {
	enum opcode code; /* OP_RETURN, or one of the OP_IF_ */
	struct operand operand;
	uint32_t constant;
	uint32_t if_true, if_false; /* indexes of earlier steps */
	uint32_t depth;             /* the most tests from here to a return */
};

/* Start one as `struct graph graph = {.table.arena = arena}`. */
struct graph {
	struct table table;
	VECTOR(struct step) steps;
};

/* From `first` up to the start of the next range. */
struct range {
	uint64_t first;
	uint32_t target;
};

typedef VECTOR(struct range) range_list;

/* Adds a range after the others, or lets the last one grow if it has the same target. */
void graph_add_range(struct arena *arena, range_list *ranges, uint64_t first, uint32_t target);

uint32_t graph_return(struct graph *graph, uint32_t action);
uint32_t graph_test(struct graph *graph, enum opcode code, struct operand operand,
                    uint32_t constant, uint32_t if_true, uint32_t if_false);
/* A small, shallow tree that sends an operand to its range's target. The first starts at 0. */
uint32_t graph_search(struct graph *graph, struct operand operand, const range_list *ranges);
/* False if the filter would be longer than the kernel takes. */
bool graph_emit(const struct graph *graph, uint32_t root, struct filter *filter);
