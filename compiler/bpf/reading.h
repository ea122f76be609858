/* The two languages of syscall rules: sandbox.syscalls, and OCI profiles such as Docker's. */
#pragma once

#include "compiler/bpf/rules.h"
#include "policy/layers/report.h"

struct rule_reader {
	struct arena *arena;
	enum architecture architecture;
	struct report report;
	struct rule_group group;
};

/* Each fills reader->group, and reports and counts all the errors that it finds. */
void reader_syscall_settings(struct rule_reader *reader, const struct node *settings);
void reader_oci_profile(struct rule_reader *reader, const struct node *profile);

/* What the two share. */
/* "; did you mean 'word'?", or "". */
const char *reader_hint(struct rule_reader *reader, const char *written,
                        string_list (*known)(struct arena *arena));
/* Each reports a node of another kind. For the last two, NULL and an empty node are just absent. */
bool reader_scalar(struct rule_reader *reader, const struct node *node, const char *what);
bool reader_sequence(struct rule_reader *reader, const struct node *node, const char *what);
/* `keys` ends in NULL. An unknown key is an error, but the mapping can still be read. */
bool reader_mapping(struct rule_reader *reader, const struct node *node, const char *what,
                    const char *const *keys);
/* A value that is neither missing nor empty, or else an error and NULL. */
const struct node *reader_require(struct rule_reader *reader, const struct node *mapping,
                                  const char *key);
bool reader_number(struct rule_reader *reader, const struct node *node, const char *what,
                   uint64_t most, uint64_t *number);
/* Adds the rule for the call that rule.name names, if this architecture has it. */
void reader_add(struct rule_reader *reader, struct syscall_rule rule);

/* Decimal, 0x hexadecimal, or 0 or 0o octal, perhaps negative. */
bool reader_parse_number(const char *text, uint64_t *number);
/* Cuts a value to an argument's bits; false if that changes it other than as a negative number. */
bool reader_value_fits(uint64_t *value, uint64_t argument_mask);
