#include "tests/support/random_rules.h"

#include "compiler/bpf/names.h"
#include "compiler/bpf/reading.h"
#include "tests/support/unit.h"

#include <inttypes.h>

static const struct {
	const char *word;
	uint32_t action;
} actions[] = {
	{"allow", 0x7fff0000},     {"log", 0x7ffc0000},      {"trace(7)", 0x7ff00007},
	{"errno(EPERM)", 0x50001}, {"errno(38)", 0x50026},   {"errno(EACCES)", 0x5000d},
	{"trap", 0x30000},         {"kill-thread", 0x00000}, {"kill-process", 0x80000000},
};

uint64_t dice_roll(struct dice *dice, uint64_t sides)
{
	uint64_t mixed = dice->state += 0x9e3779b97f4a7c15u;

	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u;
	mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u;
	return (mixed ^ mixed >> 32) % sides;
}

uint64_t dice_value(struct dice *dice)
{
	static const uint64_t edges[] = {0,          4,          0x5412,    0x80000000,
	                                 1ull << 32, 5ull << 32, 1ull << 63};
	const uint64_t pick = dice_roll(dice, COUNT_OF(edges) + 1);

	return pick < COUNT_OF(edges) ? edges[pick] + dice_roll(dice, 5) - 2
	                              : dice_roll(dice, UINT64_MAX);
}

uint32_t dice_action(struct dice *dice)
{
	return actions[dice_roll(dice, COUNT_OF(actions))].action;
}

struct term dice_term(struct dice *dice, unsigned argument)
{
	const enum relation relation = (enum relation)dice_roll(dice, IS_GE + 1);

	return (struct term){argument, 1, relation, UINT64_MAX, {dice_value(dice)}};
}

struct drawn_rule dice_rule(struct dice *dice, uint32_t from, uint32_t among)
{
	struct drawn_rule rule = {.number = from + (uint32_t)dice_roll(dice, among)};

	rule.name = syscall_name(dice->arena, dice->architecture, rule.number);
	rule.action = dice_action(dice);
	return rule;
}

struct call_data dice_call(struct dice *dice, const struct drawn_rule *rule)
{
	static const uint64_t nudges[] = {0, 0, 0, 1, UINT64_MAX, 1ull << 32, UINT64_MAX << 32};
	struct call_data call = {
		rule->number, syscall_architectures[dice->architecture].audit, 0, {0}};

	for (size_t i = 0; i < ARGUMENT_COUNT; i++)
		call.arguments[i] = dice_value(dice);
	for (const struct term *term = rule->terms; term < rule->terms + rule->count; term++) {
		uint64_t *argument = &call.arguments[term->argument];
		*argument = (*argument & ~term->mask) | term->values[dice_roll(dice, term->count)];
		*argument += nudges[dice_roll(dice, COUNT_OF(nudges))];
	}
	return call;
}

static const char *word_of(uint32_t action)
{
	size_t i = 0;

	while (actions[i].action != action)
		i++;
	return actions[i].word;
}

static void add_term(struct buffer *out, const struct term *term)
{
	static const char *const keys[] = {"eq", "ne", "lt", "le", "gt", "ge", "in", "notIn"};
	const bool list = term->relation >= IS_IN;

	buffer_printf(out, "{index: %u, bits: 64, mask: %#" PRIx64 ", %s: %s", term->argument,
	              term->mask, keys[term->relation], list ? "[" : "");
	for (size_t i = 0; i < term->count; i++)
		buffer_printf(out, "%" PRIu64 ", ", term->values[i]);
	buffer_add_text(out, list ? "]}, " : "}, ");
}

struct ruleset ruleset_of_layers(const struct dice *dice, const struct drawn_layer *layers,
                                 size_t count)
{
	struct ruleset ruleset = {.architecture = dice->architecture};

	for (const struct drawn_layer *layer = layers; layer < layers + count; layer++) {
		struct buffer text = {.arena = dice->arena}, messages = {.arena = dice->arena};
		struct document *document = ARENA_NEW(dice->arena, struct document);
		struct rule_reader reader = {.arena = dice->arena,
		                             .architecture = dice->architecture,
		                             .report.messages = &messages};
		buffer_printf(&text, "default: %s\nrules:\n", word_of(layer->fallback));
		VECTOR_EACH(rule, layer->rules) {
			buffer_printf(&text, "- {names: %s, action: %s, args: [", rule->name,
			              word_of(rule->action));
			for (size_t i = 0; i < rule->count; i++)
				add_term(&text, &rule->terms[i]);
			buffer_add_text(&text, "]}\n");
		}
		*document = (struct document){"random", buffer_text(&text), text.length};
		reader_syscall_settings(&reader, document_parse(dice->arena, document, &messages));
		assert_string_equal(buffer_text(&messages), "");
		ruleset_add(dice->arena, &ruleset, reader.group);
	}
	return ruleset;
}

uint32_t filter_interpret(struct filter filter, const struct call_data *call)
{
	uint32_t words[16], held = 0;

	memcpy(words, call, sizeof words);
	for (size_t at = 0; at < filter.count; at++) {
		const struct instruction now = filter.instructions[at];
		const bool taken[] = {[1] = held == now.constant,
		                      [2] = held > now.constant,
		                      [3] = held >= now.constant,
		                      [4] = held & now.constant};
		if (now.code == 0x06)
			return now.constant;
		if (now.code == 0x20 && now.constant < sizeof words)
			held = words[now.constant / 4];
		else if (now.code == 0x54)
			held &= now.constant;
		else if (now.code == 0x05)
			at += now.constant;
		else if (now.code % 16 == 5 && now.code / 16 < COUNT_OF(taken))
			at += taken[now.code / 16] ? now.if_true : now.if_false;
		else
			fail_msg("instruction %zu has the code %#x", at, now.code);
	}
	fail_msg("the filter runs past its end");
	return 0;
}
