/* Overlapping rules in several layers, and what the proof makes of a filter that is wrong. */
#include "compiler/bpf/names.h"
#include "tests/support/random_rules.h"
#include "tests/support/unit.h"

enum { STACKS = 300, CORRUPTED_STACKS = 12, MOST_LAYERS = 3, CALLS_PER_RULE = 20, FEW_CALLS = 4 };

struct stack {
	struct drawn_layer layers[MOST_LAYERS];
	size_t count;
	struct ruleset ruleset;
	struct filter filter;
	VECTOR(struct call_data) calls;
};

static struct term draw_term(struct dice *dice)
{
	static const uint64_t masks[] = {UINT64_MAX, UINT64_MAX, UINT32_MAX, 0xf0, 0x100000001};
	struct term term = dice_term(dice, (unsigned)dice_roll(dice, 3));

	term.mask = masks[dice_roll(dice, COUNT_OF(masks))];
	term.relation = (enum relation)dice_roll(dice, IS_NOT_IN + 1);
	while (term.relation >= IS_IN && term.count < MOST_VALUES)
		term.values[term.count++] = dice_value(dice);
	return term;
}

static struct stack draw_stack(struct dice *dice)
{
	struct stack stack = {.count = 1 + dice_roll(dice, MOST_LAYERS)};

	if (!SYSCALL_NUMBERS_KNOWN)
		skip();
	for (struct drawn_layer *layer = stack.layers; layer < stack.layers + stack.count;
	     layer++) {
		layer->fallback = dice_roll(dice, 3) ? ACTION_ALLOW : dice_action(dice);
		for (uint64_t left = 1 + dice_roll(dice, 8); left; left--) {
			struct drawn_rule rule = dice_rule(dice, 60, FEW_CALLS);
			for (uint64_t terms = dice_roll(dice, MOST_TERMS + 1); terms; terms--)
				rule.terms[rule.count++] = draw_term(dice);
			VECTOR_PUSH(dice->arena, layer->rules, rule);
			for (size_t i = 0; i < CALLS_PER_RULE; i++)
				VECTOR_PUSH(dice->arena, stack.calls, dice_call(dice, &rule));
		}
	}
	stack.ruleset = ruleset_of_layers(dice, stack.layers, stack.count);
	assert_null(filter_compile(dice->arena, &stack.ruleset, &stack.filter));
	return stack;
}

static bool term_holds(const struct term *term, const struct call_data *call)
{
	const uint64_t value = call->arguments[term->argument] & term->mask, bound = *term->values;
	bool listed = false;

	for (size_t i = 0; i < term->count; i++)
		listed |= value == term->values[i];
	const bool answers[] = {
		[IS_EQ] = listed,
		[IS_NE] = !listed,
		[IS_IN] = listed,
		[IS_NOT_IN] = !listed,
		[IS_LT] = value<bound, [IS_LE] = value <= bound, [IS_GT] = value> bound,
		[IS_GE] = value >= bound,
	};
	return answers[term->relation];
}

/* The kernel's order: the action's high half as a signed number, least first. */
static bool outranks(uint32_t action, uint32_t other)
{
	return (int16_t)(action >> 16) < (int16_t)(other >> 16);
}

/* The manual's sentences, once more. */
static uint32_t expected(const struct stack *stack, const struct call_data *call)
{
	uint32_t answer = ACTION_ALLOW;

	for (size_t layer = 0; layer < stack->count; layer++) {
		const struct drawn_rule *best = NULL;
		VECTOR_EACH(rule, stack->layers[layer].rules) {
			bool matches = rule->number == call->number;
			for (size_t i = 0; i < rule->count; i++)
				matches &= term_holds(&rule->terms[i], call);
			if (matches && (!best || outranks(rule->action, best->action)))
				best = rule;
		}
		const uint32_t own = best ? best->action : stack->layers[layer].fallback;
		if (outranks(own, answer))
			answer = own;
	}
	return answer;
}

static void test_the_strictest_rule_of_any_layer_holds(void **state)
{
	for (unsigned seed = 0; seed < STACKS; seed++) {
		struct arena arena = {0};
		const struct stack stack = draw_stack(&(struct dice){&arena, seed % 2, seed});
		const char *problem = filter_prove(&arena, &stack.ruleset, stack.filter);

		if (problem)
			fail_msg("seed %u: %s", seed, problem);
		VECTOR_EACH(call, stack.calls) {
			const uint32_t wanted = expected(&stack, call);
			assert_int_equal(filter_interpret(stack.filter, call), wanted);
			assert_int_equal(ruleset_decide(&stack.ruleset, call).action, wanted);
		}
		arena_free(&arena);
	}
}

static void test_another_abi_is_killed(void **state)
{
	struct arena arena = {0};
	const struct stack stack = draw_stack(&(struct dice){&arena, ARCH_X86_64, 1});
	const struct call_data calls[] = {
		{.number = 39, .audit_architecture = 0x40000003},
		{.number = 39, .audit_architecture = syscall_architectures[ARCH_AARCH64].audit},
		{.number = X32_BIT | 39,
	         .audit_architecture = syscall_architectures[ARCH_X86_64].audit},
	};

	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		assert_int_equal(filter_interpret(stack.filter, &calls[i]), ACTION_KILL_PROCESS);
		assert_int_equal(ruleset_decide(&stack.ruleset, &calls[i]).action,
		                 ACTION_KILL_PROCESS);
	}
	arena_free(&arena);
}

static struct instruction corrupted(struct dice *dice, struct instruction instruction, unsigned way)
{
	const uint8_t if_true = instruction.if_true;

	if (way == 0)
		instruction.constant ^= 1u << dice_roll(dice, 32);
	if (way == 1)
		instruction.constant += instruction.code == OP_LOAD ? 4 : 1;
	if (way == 2)
		instruction.code ^= 0x10;
	if (way == 3 && instruction.code > OP_RETURN && instruction.code % 16 == OP_JUMP) {
		instruction.if_true = instruction.if_false;
		instruction.if_false = if_true;
	}
	return instruction;
}

/* A few changes are harmless, such as a bound that moves across values which a mask rules out. */
static void test_a_corrupted_filter_is_caught(void **state)
{
	size_t changed = 0, caught = 0;

	for (unsigned seed = 0; seed < CORRUPTED_STACKS; seed++) {
		struct arena arena = {0};
		struct dice dice = {&arena, seed % 2, seed};
		const struct stack stack = draw_stack(&dice);
		for (size_t i = 0; i < 4 * stack.filter.count; i++) {
			struct instruction *target = &stack.filter.instructions[i / 4];
			const struct instruction was = *target;
			struct arena scratch = {0};
			*target = corrupted(&dice, was, i % 4);
			changed += memcmp(target, &was, sizeof was) != 0;
			if (filter_prove(&scratch, &stack.ruleset, stack.filter))
				caught++;
			else
				VECTOR_EACH(call, stack.calls)
					assert_int_equal(filter_interpret(stack.filter, call),
					                 expected(&stack, call));
			*target = was;
			arena_free(&scratch);
		}
		arena_free(&arena);
	}
	assert_in_range(caught, changed * 8 / 10, changed);
}

static void test_one_wrong_input_is_the_counterexample(void **state)
{
	const struct term term = {2, 1, IS_EQ, UINT64_MAX, {0x123456789abcdef0}};
	struct drawn_rule rule = {"getpid", 39, ACTION_TRAP, 1, {term}};
	const struct drawn_layer layer = {ACTION_ALLOW, {&rule, 1, 1}};
	struct arena arena = {0};
	struct filter filter;

	if (!SYSCALL_NUMBERS_KNOWN)
		skip();
	const struct ruleset ruleset =
		ruleset_of_layers(&(struct dice){&arena, ARCH_X86_64, 0}, &layer, 1);
	assert_null(filter_compile(&arena, &ruleset, &filter));
	for (size_t i = 0; i < filter.count; i++)
		if (filter.instructions[i].constant == ACTION_TRAP)
			filter.instructions[i].constant = ACTION_ALLOW;
	assert_string_equal(filter_prove(&arena, &ruleset, filter),
	                    "the filter differs from its rules. Counterexample: for getpid(0, 0, "
	                    "0x123456789abcdef0) the rules say trap, the filter says allow");
	arena_free(&arena);
}

static void test_what_the_kernel_would_refuse_is_no_proof(void **state)
{
	const struct instruction allow = {OP_RETURN, 0, 0, ACTION_ALLOW};
	struct instruction pairs[][2] = {
		{{OP_LOAD, 0, 0, 64}, allow},    {{OP_LOAD, 0, 0, 2}, allow},
		{{OP_JUMP, 0, 0, 1}, allow},     {{OP_IF_EQUAL, 1, 0, 0}, allow},
		{{OP_IF_EQUAL, 0, 1, 0}, allow}, {{0x16, 0, 0, 0}, allow},
		{allow, {OP_LOAD, 0, 0, 0}},     {allow, {OP_AND, 0, 0, 0}},
	};
	const struct ruleset ruleset = {0};
	struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		assert_non_null(strstr(filter_prove(&arena, &ruleset, (struct filter){pairs[i], 2}),
		                       "malformed"));
	assert_non_null(strstr(filter_prove(&arena, &ruleset, (struct filter){0}), "length"));
	arena_free(&arena);
}

/* The widths are a table of their own: a call that it lacks couldn't be named in a rule. */
static void test_every_numbered_call_can_be_named(void **state)
{
	struct arena arena = {0};
	uint32_t again;

	for (enum architecture architecture = 0; architecture < ARCH_COUNT; architecture++) {
		for (uint32_t number = 0; number < NUMBER_LIMIT; number++) {
			const char *name = syscall_name(&arena, architecture, number);
			if (name &&
			    !(syscall_exists(name) && syscall_number(architecture, name, &again) &&
			      again == number))
				fail_msg("%s, number %u", name, number);
		}
	}
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_the_strictest_rule_of_any_layer_holds),
		cmocka_unit_test(test_another_abi_is_killed),
		cmocka_unit_test(test_a_corrupted_filter_is_caught),
		cmocka_unit_test(test_one_wrong_input_is_the_counterexample),
		cmocka_unit_test(test_what_the_kernel_would_refuse_is_no_proof),
		cmocka_unit_test(test_every_numbered_call_can_be_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
