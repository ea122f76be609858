/*
 * Syscall rules, with names already turned into one architecture's numbers.
 *
 * Within a group the strictest matching rule decides, and without one the group's fallback.
 * Among groups the strictest answer holds, so a group can only add to the denials of the others.
 * Between equally strict answers the earlier wins.
 */
#pragma once

#include "policy/layers/document.h"
#include "policy/rules/bundle.h"

/* The kernel's SECCOMP_RET_ values. An action is one of these, plus 16 bits of data. */
#define ACTION_KILL_PROCESS 0x80000000u
#define ACTION_KILL_THREAD 0x00000000u
#define ACTION_TRAP 0x00030000u
#define ACTION_ERRNO 0x00050000u
#define ACTION_NOTIFY 0x7fc00000u
#define ACTION_TRACE 0x7ff00000u
#define ACTION_LOG 0x7ffc0000u
#define ACTION_ALLOW 0x7fff0000u
#define ACTION_DATA 0xffffu

/* Linux's numbers, whatever system compiles the policy. */
enum { LINUX_EPERM = 1, LINUX_ENOSYS = 38, LINUX_MAX_ERRNO = 4095 };

/* Another architecture's calls, and x32's, have other numbers: no rule can speak about them. */
#define ACTION_FOREIGN ACTION_KILL_PROCESS
#define X32_BIT 0x40000000u
/* What a debugger puts in place of a call that it skips. */
#define SKIPPED_CALL 0xffffffffu

enum {
	ARGUMENT_COUNT = 6,
	NUMBER_LIMIT = 512,     /* every named call has a lower number */
	RULESET_LIMIT = 100000, /* on a group's rules and compared values together */
};

/* COMPARE_IN and COMPARE_NOT_IN with one value are equality and inequality. All are unsigned. */
enum comparison { COMPARE_IN, COMPARE_NOT_IN, COMPARE_LT, COMPARE_LE, COMPARE_GT, COMPARE_GE };

/* Compares `argument & mask`. The mask also cuts off the bits that the kernel ignores. */
struct condition {
	unsigned argument;
	uint64_t mask;
	enum comparison comparison;
	VECTOR(uint64_t) values; /* ascending */
	const char *text;        /* "arg1 in [TIOCSTI, TIOCLINUX]" */
};

struct syscall_rule {
	uint32_t number, action;
	VECTOR(struct condition) conditions; /* all must hold */
	const struct node *name;             /* where the rule names this call */
	const char *reason;                  /* or NULL */
	size_t sequence;
};

struct rule_group {
	VECTOR(struct syscall_rule) rules; /* by number, then as written */
	uint32_t fallback;
	const struct node *fallback_node; /* NULL if it wasn't written */
	/* Also refuses the calls that are newer than the table of names. */
	bool built_in;
	size_t weight; /* what counts towards RULESET_LIMIT */
};

struct ruleset {
	enum architecture architecture;
	VECTOR(struct rule_group) groups;
};

struct rule_slice {
	const struct syscall_rule *items;
	size_t count;
};

/* One input of a filter: struct seccomp_data. */
struct call_data {
	uint32_t number, audit_architecture;
	uint64_t instruction_pointer, arguments[ARGUMENT_COUNT];
};

/* By the kernel's order of precedence; the data doesn't count. */
static inline bool action_is_stricter(uint32_t action, uint32_t other)
{
	return (action ^ ACTION_KILL_PROCESS) >> 16 < (other ^ ACTION_KILL_PROCESS) >> 16;
}

static inline uint32_t action_stricter(uint32_t earlier, uint32_t later)
{
	return action_is_stricter(later, earlier) ? later : earlier;
}

/* As a policy spells it: "errno(EPERM)". */
const char *action_text(struct arena *arena, uint32_t action);
/* The action of a bare word such as "trap", without data. */
bool action_from_word(const char *word, uint32_t *action);
string_list action_words(struct arena *arena);

/* Orders two uint64_t for qsort(). */
int condition_compare_values(const void *left, const void *right);
void condition_sort(struct condition *condition);
bool condition_holds(const struct condition *condition, uint64_t argument);

/* False, and adds nothing, once the group is past RULESET_LIMIT. */
bool group_add(struct arena *arena, struct rule_group *group, struct syscall_rule rule);
/* Takes a group whose rules are complete. */
void ruleset_add(struct arena *arena, struct ruleset *ruleset, struct rule_group group);
struct rule_slice group_rules_for(const struct rule_group *group, uint32_t number);
uint32_t group_fallback(const struct rule_group *group, enum architecture architecture,
                        uint32_t number);

struct ruling {
	uint32_t action;
	const struct rule_group *group;  /* NULL for a foreign call, or if all groups allow it */
	const struct syscall_rule *rule; /* NULL if the group's fallback decided */
};

struct ruling ruleset_decide(const struct ruleset *ruleset, const struct call_data *call);
/* "file:line", or "built-in". */
const char *ruling_place(struct arena *arena, struct ruling ruling);
/* "socket(0x28, 0, 0x1)": without the zeros at the end. */
const char *syscall_call_text(struct arena *arena, enum architecture architecture,
                              const struct call_data *call);
