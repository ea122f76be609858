/* Seeded random syscall rules, and a BPF interpreter that shares nothing with the compiler. */
#pragma once

#include "compiler/bpf/filter.h"

enum { MOST_TERMS = 3, MOST_VALUES = 4 };

enum relation { IS_EQ, IS_NE, IS_LT, IS_LE, IS_GT, IS_GE, IS_IN, IS_NOT_IN };

struct term {
	unsigned argument, count;
	enum relation relation;
	uint64_t mask, values[MOST_VALUES];
};

struct drawn_rule {
	const char *name;
	uint32_t number, action;
	unsigned count;
	struct term terms[MOST_TERMS];
};

struct drawn_layer {
	uint32_t fallback;
	VECTOR(struct drawn_rule) rules;
};

struct dice {
	struct arena *arena;
	enum architecture architecture;
	uint64_t state;
};

uint64_t dice_roll(struct dice *dice, uint64_t sides);
/* Mostly near the edges of 32 and 64 bits, where comparisons go wrong. */
uint64_t dice_value(struct dice *dice);
uint32_t dice_action(struct dice *dice);
/* A term with one value and no mask. */
struct term dice_term(struct dice *dice, unsigned argument);
/* A rule without terms, for one of the `among` calls from a number on. */
struct drawn_rule dice_rule(struct dice *dice, uint32_t from, uint32_t among);
/* A call on, or just beside, the values that a rule compares. */
struct call_data dice_call(struct dice *dice, const struct drawn_rule *rule);

/* Writes the layers as sandbox.syscalls, and has the compiler read that text. */
struct ruleset ruleset_of_layers(const struct dice *dice, const struct drawn_layer *layers,
                                 size_t count);
uint32_t filter_interpret(struct filter filter, const struct call_data *call);
