#include "compiler/bpf/rules.h"

#include "compiler/bpf/names.h"

#include <inttypes.h>
#include <stdlib.h>

/* The first spelling of an action is the one that is printed. */
static const struct {
	const char *word;
	uint32_t action;
} actions[] = {
	{"allow", ACTION_ALLOW},
	{"log", ACTION_LOG},
	{"trace", ACTION_TRACE},
	{"notify", ACTION_NOTIFY},
	{"errno", ACTION_ERRNO},
	{"deny", ACTION_ERRNO},
	{"trap", ACTION_TRAP},
	{"kill-thread", ACTION_KILL_THREAD},
	{"kill-process", ACTION_KILL_PROCESS},
	{"kill", ACTION_KILL_PROCESS},
};

const char *action_text(struct arena *arena, uint32_t action)
{
	const uint32_t kind = action & ~ACTION_DATA, data = action & ACTION_DATA;

	if (kind == ACTION_ERRNO && errno_name(data))
		return arena_printf(arena, "errno(%s)", errno_name(data));
	for (size_t i = 0; i < COUNT_OF(actions); i++)
		if (actions[i].action == kind)
			return data || kind == ACTION_ERRNO
			               ? arena_printf(arena, "%s(%u)", actions[i].word, data)
			               : actions[i].word;
	return arena_printf(arena, "%#x", action);
}

bool action_from_word(const char *word, uint32_t *action)
{
	for (size_t i = 0; i < COUNT_OF(actions); i++) {
		if (text_equal(actions[i].word, word)) {
			*action = actions[i].action;
			return true;
		}
	}
	return false;
}

string_list action_words(struct arena *arena)
{
	string_list words = {0};

	for (size_t i = 0; i < COUNT_OF(actions); i++)
		VECTOR_PUSH(arena, words, actions[i].word);
	return words;
}

int condition_compare_values(const void *left, const void *right)
{
	const uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;

	return (first > second) - (first < second);
}

void condition_sort(struct condition *condition)
{
	if (condition->values.count > 1)
		qsort(condition->values.items, condition->values.count, sizeof(uint64_t),
		      condition_compare_values);
}

bool condition_holds(const struct condition *condition, uint64_t argument)
{
	const uint64_t value = argument & condition->mask, *values = condition->values.items;

	switch (condition->comparison) {
	case COMPARE_LT:
		return value < *values;
	case COMPARE_LE:
		return value <= *values;
	case COMPARE_GT:
		return value > *values;
	case COMPARE_GE:
		return value >= *values;
	default:
		return (condition->comparison == COMPARE_NOT_IN) ==
		       !bsearch(&value, values, condition->values.count, sizeof value,
		                condition_compare_values);
	}
}

bool group_add(struct arena *arena, struct rule_group *group, struct syscall_rule rule)
{
	group->weight++;
	VECTOR_EACH(condition, rule.conditions)
		group->weight += condition->values.count;
	if (group->weight > RULESET_LIMIT)
		return false;
	rule.sequence = group->rules.count;
	VECTOR_PUSH(arena, group->rules, rule);
	return true;
}

static int compare_rules(const void *left, const void *right)
{
	const struct syscall_rule *first = left, *second = right;

	if (first->number != second->number)
		return first->number < second->number ? -1 : 1;
	return first->sequence < second->sequence ? -1 : 1;
}

void ruleset_add(struct arena *arena, struct ruleset *ruleset, struct rule_group group)
{
	if (group.rules.count)
		qsort(group.rules.items, group.rules.count, sizeof *group.rules.items,
		      compare_rules);
	VECTOR_PUSH(arena, ruleset->groups, group);
}

struct rule_slice group_rules_for(const struct rule_group *group, uint32_t number)
{
	size_t first = 0, end = group->rules.count;

	while (first < end) {
		const size_t middle = first + (end - first) / 2;
		if (group->rules.items[middle].number < number)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < group->rules.count && group->rules.items[end].number == number)
		end++;
	return (struct rule_slice){end > first ? &group->rules.items[first] : NULL, end - first};
}

uint32_t group_fallback(const struct rule_group *group, enum architecture architecture,
                        uint32_t number)
{
	if (group->built_in && !syscall_is_known(architecture, number))
		return ACTION_ERRNO | LINUX_ENOSYS;
	return group->fallback;
}

static bool rule_matches(const struct syscall_rule *rule, const struct call_data *call)
{
	VECTOR_EACH(condition, rule->conditions)
		if (!condition_holds(condition, call->arguments[condition->argument]))
			return false;
	return true;
}

static struct ruling group_decide(const struct rule_group *group, enum architecture architecture,
                                  const struct call_data *call)
{
	const struct rule_slice rules = group_rules_for(group, call->number);
	struct ruling ruling = {group_fallback(group, architecture, call->number), group, NULL};

	VECTOR_EACH(rule, rules)
		if ((!ruling.rule || action_is_stricter(rule->action, ruling.action)) &&
		    rule_matches(rule, call))
			ruling = (struct ruling){rule->action, group, rule};
	return ruling;
}

struct ruling ruleset_decide(const struct ruleset *ruleset, const struct call_data *call)
{
	const struct architecture_facts *facts = &syscall_architectures[ruleset->architecture];
	struct ruling ruling = {.action = ACTION_ALLOW};

	if (call->audit_architecture != facts->audit ||
	    (facts->has_x32 && call->number >= X32_BIT && call->number != SKIPPED_CALL))
		return (struct ruling){.action = ACTION_FOREIGN};
	VECTOR_EACH(group, ruleset->groups) {
		const struct ruling own = group_decide(group, ruleset->architecture, call);
		if (action_is_stricter(own.action, ruling.action))
			ruling = own;
	}
	return ruling;
}

const char *ruling_place(struct arena *arena, struct ruling ruling)
{
	struct origin origin = {0};

	if (ruling.group && !ruling.group->built_in) {
		const struct node *node =
			ruling.rule ? ruling.rule->name : ruling.group->fallback_node;
		if (node)
			origin = (struct origin){.file = node->document->file, .line = node->line};
	}
	return origin_text(arena, origin);
}

const char *syscall_call_text(struct arena *arena, enum architecture architecture,
                              const struct call_data *call)
{
	const bool native = call->audit_architecture == syscall_architectures[architecture].audit;
	const char *name = native ? syscall_name(arena, architecture, call->number) : NULL;
	struct buffer out = {.arena = arena};
	size_t shown = ARGUMENT_COUNT;

	if (name)
		buffer_printf(&out, "%s(", name);
	else
		buffer_printf(&out, "syscall_%u(", call->number);
	while (shown > 1 && !call->arguments[shown - 1])
		shown--;
	for (size_t i = 0; i < shown; i++)
		buffer_printf(&out, "%s%#" PRIx64, i ? ", " : "", call->arguments[i]);
	buffer_add_char(&out, ')');
	if (!native)
		buffer_printf(&out, " of architecture %#x", call->audit_architecture);
	if (call->instruction_pointer)
		buffer_printf(&out, " at address %#" PRIx64, call->instruction_pointer);
	return buffer_text(&out);
}
