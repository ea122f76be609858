/*
 * 1,000 seeded policies, compiled by polc's back end and by libseccomp. Both filters are run on
 * calls at the rules' edges, and both must pass the proof, which makes them equal on all inputs.
 */
#include "compiler/bpf/names.h"
#include "tests/support/random_rules.h"
#include "tests/support/unit.h"

#ifdef __linux__
#include <seccomp.h>
#include <stdio.h>

enum { POLICIES = 1000, LARGE_EVERY = 10, CALLS_PER_RULE = 12, SHARED_LOW_NUMBERS = 243 };

static void add_conjunction(struct dice *dice, struct drawn_layer *layer, struct drawn_rule rule)
{
	const unsigned first = (unsigned)dice_roll(dice, ARGUMENT_COUNT);

	rule.count = (unsigned)dice_roll(dice, MOST_TERMS + 1);
	for (unsigned i = 0; i < rule.count; i++) {
		struct term *term = &rule.terms[i];
		*term = dice_term(dice, (first + i) % ARGUMENT_COUNT);
		if (term->relation == IS_EQ && dice_roll(dice, 2)) {
			term->mask = dice_value(dice) | 1;
			term->values[0] &= term->mask;
		}
	}
	VECTOR_PUSH(dice->arena, layer->rules, rule);
}

/* libseccomp has no order of precedence, so rules with different actions must not overlap. */
static void add_cases(struct dice *dice, struct drawn_layer *layer, struct drawn_rule rule)
{
	rule.count = 1;
	rule.terms[0] = dice_term(dice, (unsigned)dice_roll(dice, ARGUMENT_COUNT));
	rule.terms[0].relation = IS_EQ;
	for (uint64_t left = 2 + dice_roll(dice, 8); left; left--) {
		rule.terms[0].values[0] += 1 + dice_roll(dice, 2) * dice_roll(dice, 1ull << 32);
		rule.action = dice_action(dice);
		if (rule.action != layer->fallback)
			VECTOR_PUSH(dice->arena, layer->rules, rule);
	}
}

static struct drawn_layer draw_policy(struct dice *dice, uint64_t calls)
{
	struct drawn_layer layer = {.fallback = dice_action(dice)};
	bool taken[SHARED_LOW_NUMBERS] = {false};

	while (calls--) {
		const struct drawn_rule rule = dice_rule(dice, 0, SHARED_LOW_NUMBERS);
		if (!rule.name || taken[rule.number] || rule.action == layer.fallback)
			continue;
		taken[rule.number] = true;
		(dice_roll(dice, 5) ? add_conjunction : add_cases)(dice, &layer, rule);
	}
	return layer;
}

static void add_to_reference(scmp_filter_ctx context, const struct drawn_rule *rule)
{
	static const enum scmp_compare relations[] = {SCMP_CMP_EQ, SCMP_CMP_NE, SCMP_CMP_LT,
	                                              SCMP_CMP_LE, SCMP_CMP_GT, SCMP_CMP_GE};
	struct scmp_arg_cmp terms[MOST_TERMS];

	for (size_t i = 0; i < rule->count; i++) {
		const struct term *term = &rule->terms[i];
		terms[i] = term->mask == UINT64_MAX
		                   ? SCMP_CMP(term->argument, relations[term->relation],
		                              term->values[0], 0)
		                   : SCMP_CMP(term->argument, SCMP_CMP_MASKED_EQ, term->mask,
		                              term->values[0]);
	}
	assert_int_equal(seccomp_rule_add_array(context, rule->action,
	                                        seccomp_syscall_resolve_name(rule->name),
	                                        rule->count, terms),
	                 0);
}

static struct filter compile_reference(const struct dice *dice, const struct drawn_layer *layer)
{
	struct filter filter = {ARENA_ARRAY(dice->arena, struct instruction, FILTER_SIZE_LIMIT), 0};
	scmp_filter_ctx context = seccomp_init(layer->fallback);
	FILE *file = tmpfile();

	assert_true(context && file);
	assert_int_equal(seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS),
	                 0);
	assert_int_equal(seccomp_arch_remove(context, SCMP_ARCH_NATIVE), 0);
	assert_int_equal(seccomp_arch_add(context, syscall_architectures[dice->architecture].audit),
	                 0);
	VECTOR_EACH(rule, layer->rules)
		add_to_reference(context, rule);
	assert_int_equal(seccomp_export_bpf(context, fileno(file)), 0);
	rewind(file);
	filter.count = fread(filter.instructions, 8, FILTER_SIZE_LIMIT, file);
	fclose(file);
	seccomp_release(context);
	return filter;
}

static bool has_long_jump(struct filter filter)
{
	for (size_t i = 0; i < filter.count; i++)
		if (filter.instructions[i].code == OP_JUMP &&
		    filter.instructions[i].constant > UINT8_MAX)
			return true;
	return false;
}

static void require_no(const char *problem, unsigned seed, const char *whose)
{
	if (problem)
		fail_msg("seed %u, %s: %s", seed, whose, problem);
}

static void test_agrees_with_libseccomp(void **state)
{
	unsigned long_jumps = 0;

	for (unsigned seed = 0; seed < POLICIES; seed++) {
		struct arena arena = {0};
		struct dice dice = {&arena, seed / LARGE_EVERY % ARCH_COUNT, seed};
		const struct drawn_layer layer =
			draw_policy(&dice, seed % LARGE_EVERY ? 1 + dice_roll(&dice, 20) : 200);
		const struct ruleset ruleset = ruleset_of_layers(&dice, &layer, 1);
		const struct filter theirs = compile_reference(&dice, &layer);
		struct filter ours;

		require_no(filter_compile(&arena, &ruleset, &ours), seed, "ours");
		for (size_t i = 0; i < layer.rules.count * CALLS_PER_RULE; i++) {
			struct call_data call =
				dice_call(&dice, &layer.rules.items[i / CALLS_PER_RULE]);
			call.number += i % CALLS_PER_RULE == 0;
			if (filter_interpret(ours, &call) != filter_interpret(theirs, &call))
				require_no(syscall_call_text(&arena, dice.architecture, &call),
				           seed, "they differ");
		}
		require_no(filter_prove(&arena, &ruleset, ours), seed, "ours");
		require_no(filter_prove(&arena, &ruleset, theirs), seed, "libseccomp's");
		long_jumps += has_long_jump(ours);
		arena_free(&arena);
	}
	assert_in_range(long_jumps, POLICIES / LARGE_EVERY / 2, POLICIES);
}
#else
static void test_agrees_with_libseccomp(void **state)
{
	print_message("libseccomp exists only on Linux\n");
	skip();
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(test_agrees_with_libseccomp)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
