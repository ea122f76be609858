/* Classic BPF for seccomp: compiling rules into it, proving the result, and listing it. */
#pragma once

#include "compiler/bpf/rules.h"

/* All the instructions that a filter of ours holds. */
enum opcode {
	OP_LOAD = 0x20, /* a word of struct seccomp_data */
	OP_AND = 0x54,
	OP_JUMP = 0x05,
	OP_IF_EQUAL = 0x15,
	OP_IF_GREATER = 0x25,
	OP_IF_AT_LEAST = 0x35,
	OP_IF_ANY_BIT = 0x45,
	OP_RETURN = 0x06,
};

/* Offsets in struct seccomp_data. Both architectures put the low word of 64 bits first. */
enum {
	OFFSET_NUMBER = 0,
	OFFSET_ARCHITECTURE = 4,
	OFFSET_POINTER = 8,
	OFFSET_ARGUMENTS = 16,
	OFFSET_END = 64,
};

/* Returns NULL, or why there is no filter. */
const char *filter_compile(struct arena *arena, const struct ruleset *ruleset,
                           struct filter *filter);
/* Returns NULL if the filter and the rules agree on all 2^512 inputs; else a counterexample. */
const char *filter_prove(struct arena *arena, const struct ruleset *ruleset, struct filter filter);

/* These take a proven filter. */
size_t filter_longest_path(struct arena *arena, struct filter filter);
void filter_list(struct filter filter, enum architecture architecture, struct buffer *out);
