#include "compiler/bpf/explain.h"

#include "compiler/bpf/meaning.h"
#include "compiler/bpf/names.h"
#include "policy/layers/report.h"

static struct call_data example_call(const struct diagrams *store, const struct ruleset *ruleset,
                                     uint32_t number, uint32_t truth)
{
	struct call_data call = diagram_example(store, truth);

	call.audit_architecture = syscall_architectures[ruleset->architecture].audit;
	call.number = number;
	return call;
}

/* `meaning` is that of the rule's call. */
static void check_rule(struct diagrams *store, const struct ruleset *ruleset,
                       const struct syscall_rule *rule, uint32_t meaning, struct report *report)
{
	struct arena *arena = report->messages->arena;
	const uint32_t matches = meaning_of_conditions(store, rule);

	if (matches == DIAGRAM_FALSE) {
		if (!store->exhausted)
			report_warning(
				report, rule->name,
				"this can never match: no arguments of %s meet its conditions",
				rule->name->text);
		return;
	}
	const struct call_data call = example_call(store, ruleset, rule->number, matches);
	if (diagram_evaluate(store, meaning, &call) == rule->action)
		return;
	const uint32_t overridden =
		diagram_combine(store, COMBINE_DIFFERS, meaning, diagram_leaf(store, rule->action));
	if (diagram_choose(store, overridden, DIAGRAM_FALSE, matches) != DIAGRAM_FALSE ||
	    store->exhausted)
		return;
	const struct ruling ruling = ruleset_decide(ruleset, &call);
	report_warning(report, rule->name, "this is overridden: %s gets %s (%s)", rule->name->text,
	               action_text(arena, ruling.action), ruling_place(arena, ruling));
}

void explain_idle_rules(struct arena *arena, const struct ruleset *ruleset, struct buffer *messages)
{
	struct report report = {.messages = messages};
	struct diagrams store;

	diagrams_start(&store, arena);
	VECTOR_EACH(group, ruleset->groups) {
		uint32_t meaning = DIAGRAM_FALSE;
		if (group->built_in)
			continue;
		VECTOR_EACH(rule, group->rules) {
			if (rule == group->rules.items || rule[-1].number != rule->number)
				meaning = meaning_of_call(&store, ruleset, rule->number);
			check_rule(&store, ruleset, rule, meaning, &report);
		}
	}
}

static void add_ruling(struct buffer *out, struct ruling ruling)
{
	struct arena *arena = out->arena;
	const struct syscall_rule *rule = ruling.rule;

	buffer_add_text(out, action_text(arena, ruling.action));
	if (rule)
		VECTOR_EACH(condition, rule->conditions)
			buffer_printf(out, " %s %s",
			              condition == rule->conditions.items ? "if" : "and",
			              text_visible(arena, condition->text));
	buffer_printf(out, "%s (%s)", rule ? "" : " by default",
	              text_visible(arena, ruling_place(arena, ruling)));
	if (rule && rule->reason)
		buffer_printf(out, ": %s", text_visible(arena, rule->reason));
	buffer_add_char(out, '\n');
}

/* Leaves out `said`, which has had its line. */
static void list_rules(const struct ruleset *ruleset, uint32_t number, struct ruling said,
                       struct buffer *out)
{
	VECTOR_EACH(group, ruleset->groups) {
		const struct rule_slice rules = group_rules_for(group, number);
		const uint32_t fallback = group_fallback(group, ruleset->architecture, number);
		bool covered = group == said.group && !said.rule;
		VECTOR_EACH(rule, rules) {
			if (rule != said.rule)
				add_ruling(out, (struct ruling){rule->action, group, rule});
			covered |= !rule->conditions.count;
		}
		if (!covered && fallback != ACTION_ALLOW)
			add_ruling(out, (struct ruling){fallback, group, NULL});
	}
}

enum syscall_answer explain_call(const struct ruleset *ruleset, uint32_t number, struct buffer *out)
{
	struct ruling decisive = {0};
	struct diagrams store;

	diagrams_start(&store, out->arena);
	const uint32_t meaning = meaning_of_call(&store, ruleset, number);
	const uint32_t refused =
		diagram_combine(&store, COMBINE_LOOSENS, meaning, diagram_leaf(&store, ACTION_LOG));
	const struct call_data call = example_call(&store, ruleset, number, DIAGRAM_TRUE);

	if (store.exhausted)
		return SYSCALL_ERROR;
	if (!diagram_is_leaf(&store, meaning)) {
		buffer_add_text(out, "the strictest line that applies holds; without one, allow\n");
	} else {
		decisive = ruleset_decide(ruleset, &call);
		if (decisive.group)
			add_ruling(out, decisive);
		else
			buffer_add_text(out, "no rule denies it\n");
	}
	list_rules(ruleset, number, decisive, out);
	return refused == DIAGRAM_FALSE  ? SYSCALL_ALLOWED
	       : refused == DIAGRAM_TRUE ? SYSCALL_REFUSED
	                                 : SYSCALL_DEPENDS;
}

struct comparer {
	struct diagrams store;
	const struct ruleset *before, *after;
};

/* No text if nothing changes. An example that loosens is preferred. */
static struct syscall_change compare_call(struct comparer *comparer, uint32_t number,
                                          const char *subject)
{
	struct diagrams *store = &comparer->store;
	struct arena *arena = store->arena;
	const uint32_t was = meaning_of_call(store, comparer->before, number);
	const uint32_t is = meaning_of_call(store, comparer->after, number);

	if (was == is)
		return (struct syscall_change){0};
	const uint32_t loosens = diagram_combine(store, COMBINE_LOOSENS, was, is);
	const struct call_data call =
		example_call(store, comparer->after, number,
	                     loosens ? loosens : diagram_combine(store, COMBINE_DIFFERS, was, is));
	const char *example = "";

	if (!diagram_is_leaf(store, was) || !diagram_is_leaf(store, is))
		example = arena_printf(
			arena, ", for arguments such as %s",
			syscall_call_text(arena, comparer->after->architecture, &call));
	return (struct syscall_change){
		arena_printf(arena, "%s: %s -> %s%s", subject,
	                     action_text(arena, diagram_evaluate(store, was, &call)),
	                     action_text(arena, diagram_evaluate(store, is, &call)), example),
		loosens};
}

static bool is_named(const struct ruleset *ruleset, uint32_t number)
{
	VECTOR_EACH(group, ruleset->groups)
		if (group_rules_for(group, number).count)
			return true;
	return false;
}

bool explain_changes(struct arena *arena, const struct ruleset *before, const struct ruleset *after,
                     syscall_changes *changes)
{
	static const char *const rest[] = {"syscalls newer than the table", "every other syscall"};
	struct comparer comparer = {.before = before, .after = after};
	bool rest_seen[COUNT_OF(rest)] = {false};

	diagrams_start(&comparer.store, arena);
	for (uint32_t number = 0; number <= NUMBER_LIMIT; number++) {
		const bool known = syscall_is_known(after->architecture, number);
		const char *subject = rest[known];
		if (is_named(before, number) || is_named(after, number))
			subject = arena_printf(arena, "syscall %s",
			                       syscall_name(arena, after->architecture, number));
		else if (rest_seen[known])
			continue;
		else
			rest_seen[known] = true;
		const struct syscall_change change = compare_call(&comparer, number, subject);
		if (change.text)
			VECTOR_PUSH(arena, *changes, change);
	}
	return !comparer.store.exhausted;
}
