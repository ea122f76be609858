/*
 * Reduced, ordered decision diagrams over the 512 bits of struct seccomp_data, with numbers as
 * leaves. Each function has exactly one diagram, so equal functions have equal indexes.
 */
#pragma once

#include "compiler/bpf/rules.h"
#include "compiler/bpf/table.h"

/* The leaves 0 and 1, which have these indexes in every store. */
enum { DIAGRAM_FALSE, DIAGRAM_TRUE };

enum { DIAGRAM_NODE_LIMIT = 4 << 20, DIAGRAM_STEP_LIMIT = 16 * DIAGRAM_NODE_LIMIT };

struct diagrams {
	struct arena *arena;
	VECTOR(struct entry) nodes;
	struct table listed; /* the nodes that can't be found from a child */
	VECTOR(uint32_t) listed_nodes;
	struct memo *memos;
	size_t memo_count, steps;
	bool exhausted; /* a limit was passed: no result since then means anything */
};

/* Adjacent bits of the input, the most significant first. */
struct field {
	uint32_t first, bits;
};

/* The 32 bits at an offset, and the 64 bits of an argument. */
struct field diagram_field_of_word(uint32_t offset);
struct field diagram_field_of_argument(unsigned argument);

/* Which orders of `field & mask` against a value make a comparison true. */
enum { WHEN_LESS = 1, WHEN_EQUAL = 2, WHEN_GREATER = 4 };

enum combination {
	COMBINE_EITHER,   /* of two truths */
	COMBINE_STRICTER, /* of two actions; the left one if they are equally strict */
	COMBINE_DIFFERS,
	COMBINE_LOOSENS, /* whether the right action is less strict than the left */
};

void diagrams_start(struct diagrams *store, struct arena *arena);
uint32_t diagram_leaf(struct diagrams *store, uint32_t value);
uint32_t diagram_compare(struct diagrams *store, struct field field, uint64_t mask, unsigned when,
                         uint64_t value);
uint32_t diagram_choose(struct diagrams *store, uint32_t truth, uint32_t if_true,
                        uint32_t if_false);
uint32_t diagram_combine(struct diagrams *store, enum combination how, uint32_t left,
                         uint32_t right);
/* Combines one or more in order, as a balanced tree: one by one would take quadratic time. */
uint32_t diagram_fold(struct diagrams *store, enum combination how, const uint32_t *diagrams,
                      size_t count);

bool diagram_is_leaf(const struct diagrams *store, uint32_t diagram);
/* The least input for which a truth other than DIAGRAM_FALSE holds. */
struct call_data diagram_example(const struct diagrams *store, uint32_t truth);
uint32_t diagram_evaluate(const struct diagrams *store, uint32_t diagram,
                          const struct call_data *call);
