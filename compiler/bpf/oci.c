/*
 * Reads an OCI or Docker seccomp profile, as it applies to a process of the native ABI that has no
 * capabilities, on a recent kernel.
 */
#include "compiler/bpf/names.h"
#include "compiler/bpf/reading.h"
#include "policy/layers/suggest.h"

struct spelling {
	const char *word;
	uint32_t meaning;
};

static const struct spelling actions[] = {
	{"SCMP_ACT_ALLOW", ACTION_ALLOW},
	{"SCMP_ACT_LOG", ACTION_LOG},
	{"SCMP_ACT_TRACE", ACTION_TRACE},
	{"SCMP_ACT_NOTIFY", ACTION_NOTIFY},
	{"SCMP_ACT_ERRNO", ACTION_ERRNO},
	{"SCMP_ACT_TRAP", ACTION_TRAP},
	{"SCMP_ACT_KILL", ACTION_KILL_THREAD},
	{"SCMP_ACT_KILL_THREAD", ACTION_KILL_THREAD},
	{"SCMP_ACT_KILL_PROCESS", ACTION_KILL_PROCESS},
	{NULL, 0},
};

#define MASKED_EQUAL "SCMP_CMP_MASKED_EQ"

static const struct spelling operators[] = {
	{"SCMP_CMP_EQ", COMPARE_IN}, {"SCMP_CMP_NE", COMPARE_NOT_IN},
	{"SCMP_CMP_LT", COMPARE_LT}, {"SCMP_CMP_LE", COMPARE_LE},
	{"SCMP_CMP_GT", COMPARE_GT}, {"SCMP_CMP_GE", COMPARE_GE},
	{MASKED_EQUAL, COMPARE_IN},  {NULL, 0},
};

/* An entry of `args`, before it is fitted to a call. */
struct comparison_entry {
	const struct node *node;
	uint64_t argument, mask, value;
	enum comparison comparison;
};

typedef VECTOR(struct comparison_entry) comparison_list;

static uint32_t read_word(struct rule_reader *reader, const struct node *node, const char *what,
                          const struct spelling *spellings)
{
	if (!node || !reader_scalar(reader, node, what))
		return 0;
	struct suggestion guess = {.written = node->text};
	for (; spellings->word; spellings++) {
		if (text_equal(spellings->word, node->text))
			return spellings->meaning;
		suggest_closest(&guess, spellings->word);
	}
	report_error(&reader->report, node, "'%s' is not %s%s", node->text, what,
	             suggest_hint(reader->arena, &guess));
	return 0;
}

static const struct node *find_given(const struct node *mapping, const char *key)
{
	const struct node *node = node_find(mapping, key);

	return node && node->kind != NODE_NULL ? node : NULL;
}

static uint64_t optional_number(struct rule_reader *reader, const struct node *mapping,
                                const char *key, uint64_t most, uint64_t otherwise)
{
	const struct node *node = find_given(mapping, key);
	uint64_t number;

	return node && reader_number(reader, node, key, most, &number) ? number : otherwise;
}

/* `keys`: of the action, of its number, and of the error's name that Podman's profiles add. */
static uint32_t read_action(struct rule_reader *reader, const struct node *mapping,
                            const char *const keys[3])
{
	const uint32_t action =
		read_word(reader, reader_require(reader, mapping, keys[0]), "an action", actions);
	const struct node *name = find_given(mapping, keys[2]);

	if (action != ACTION_ERRNO && action != ACTION_TRACE)
		return action;
	uint32_t data = (uint32_t)optional_number(
		reader, mapping, keys[1], action == ACTION_ERRNO ? LINUX_MAX_ERRNO : ACTION_DATA,
		LINUX_EPERM);
	if (name && reader_scalar(reader, name, keys[2]) && !errno_value(name->text, &data))
		report_error(&reader->report, name, "unknown error '%s'%s", name->text,
		             reader_hint(reader, name->text, errno_names));
	return action | data;
}

static bool lists_this_architecture(const struct rule_reader *reader, const struct node *list)
{
	VECTOR_EACH(item, list->items)
		if ((*item)->kind == NODE_SCALAR &&
		    text_equal((*item)->text, syscall_architectures[reader->architecture].oci_name))
			return true;
	return false;
}

static bool rule_applies(struct rule_reader *reader, const struct node *rule)
{
	static const char *const keys[] = {"arches", "caps", "minKernel", NULL};
	const struct node *includes = node_find(rule, "includes");
	const struct node *excludes = node_find(rule, "excludes");
	const struct node *only = node_find(includes, "arches"),
			  *except = node_find(excludes, "arches");
	const struct node *capabilities = node_find(includes, "caps");
	bool applies = !find_given(excludes, "minKernel");

	reader_mapping(reader, includes, "'includes'", keys);
	reader_mapping(reader, excludes, "'excludes'", keys);
	if (reader_sequence(reader, only, "'arches'") && only->items.count)
		applies &= lists_this_architecture(reader, only);
	if (reader_sequence(reader, except, "'arches'"))
		applies &= !lists_this_architecture(reader, except);
	if (reader_sequence(reader, capabilities, "'caps'"))
		applies &= !capabilities->items.count;
	return applies;
}

static struct comparison_entry read_comparison(struct rule_reader *reader, const struct node *node)
{
	static const char *const keys[] = {"index", "value", "valueTwo", "op", NULL};
	struct comparison_entry entry = {.node = node, .mask = UINT64_MAX};

	reader_mapping(reader, node, "an entry of 'args'", keys);
	const struct node *word = reader_require(reader, node, "op");
	entry.comparison = read_word(reader, word, "a comparison", operators);
	entry.argument = optional_number(reader, node, "index", ARGUMENT_COUNT - 1, 0);
	entry.value = optional_number(reader, node, "value", UINT64_MAX, 0);
	if (word && word->kind == NODE_SCALAR && text_equal(word->text, MASKED_EQUAL)) {
		entry.mask = entry.value;
		entry.value = optional_number(reader, node, "valueTwo", UINT64_MAX, 0) & entry.mask;
	}
	return entry;
}

/* An int is compared as 32 bits, unless the profile's own value says that it means all 64. */
static struct condition fit_to_call(struct rule_reader *reader, struct comparison_entry entry,
                                    const char *call)
{
	const uint64_t width = syscall_argument_mask(call, (unsigned)entry.argument);
	struct condition condition = {
		(unsigned)entry.argument, entry.mask, entry.comparison, {0}, ""};

	if (reader_value_fits(&entry.value, width))
		condition.mask &= width;
	else
		report_warning(
			&reader->report, entry.node,
			"the kernel reads only %d bits of this argument of %s; all 64 are compared",
			__builtin_popcountll(width), call);
	VECTOR_PUSH(reader->arena, condition.values, entry.value);
	return condition;
}

static bool repeats_an_argument(const comparison_list *entries)
{
	unsigned seen = 0;

	VECTOR_EACH(entry, *entries) {
		if (seen >> entry->argument & 1)
			return true;
		seen |= 1u << entry->argument;
	}
	return false;
}

/* Runtimes skip a name that they don't know. That is harmless only if it loses no denial. */
static void report_unknown(struct rule_reader *reader, const struct syscall_rule *rule)
{
	const char *call = rule->name->text;
	const char *hint = reader_hint(reader, call, syscall_names);

	if (action_is_stricter(rule->action, reader->group.fallback))
		report_error(&reader->report, rule->name, "unknown system call '%s'%s", call, hint);
	else
		report_warning(&reader->report, rule->name,
		               "unknown system call '%s' is left to the default action%s", call,
		               hint);
}

static void add_call(struct rule_reader *reader, struct syscall_rule rule,
                     const comparison_list *entries)
{
	if (!reader_scalar(reader, rule.name, "a system call's name"))
		return;
	if (!syscall_exists(rule.name->text)) {
		if (!syscall_exists_elsewhere(rule.name->text))
			report_unknown(reader, &rule);
		return;
	}
	/* As in runc: where an argument is compared twice, each comparison is a rule of its own. */
	const bool alternatives = repeats_an_argument(entries);
	for (size_t i = 0; i < entries->count && reader->group.weight <= RULESET_LIMIT; i++) {
		VECTOR_PUSH(reader->arena, rule.conditions,
		            fit_to_call(reader, entries->items[i], rule.name->text));
		if (alternatives) {
			reader_add(reader, rule);
			memset(&rule.conditions, 0, sizeof rule.conditions);
		}
	}
	if (!alternatives)
		reader_add(reader, rule);
}

static void read_rule(struct rule_reader *reader, const struct node *node)
{
	static const char *const keys[] = {"action", "errnoRet", "errno",    "names",    "name",
	                                   "args",   "comment",  "includes", "excludes", NULL};
	const struct node *arguments = node_find(node, "args");
	struct syscall_rule rule = {.name = find_given(node, "name")};
	comparison_list entries = {0};

	if (!reader_mapping(reader, node, "an entry of 'syscalls'", keys))
		return;
	rule.action = read_action(reader, node, keys);
	if (reader_sequence(reader, arguments, "'args'"))
		VECTOR_EACH(argument, arguments->items)
			VECTOR_PUSH(reader->arena, entries, read_comparison(reader, *argument));
	const struct node *names =
		rule.name ? node_find(node, "names") : reader_require(reader, node, "names");
	if (!rule_applies(reader, node))
		return;
	if (rule.name)
		add_call(reader, rule, &entries);
	if (!reader_sequence(reader, names, "'names'"))
		return;
	VECTOR_EACH(name, names->items) {
		rule.name = *name;
		add_call(reader, rule, &entries);
	}
}

void reader_oci_profile(struct rule_reader *reader, const struct node *profile)
{
	static const char *const keys[] = {
		"defaultAction",
		"defaultErrnoRet",
		"defaultErrno",
		"syscalls",
		"architectures",
		"archMap",
		"flags",
		"listenerPath",
		"listenerMetadata",
		NULL,
	};
	static const char *const for_runtimes[] = {"flags", "listenerPath"};
	const struct node *rules = node_find(profile, "syscalls");

	if (!reader_mapping(reader, profile, "a seccomp profile", keys) && reader->report.errors)
		return;
	reader->group.fallback = read_action(reader, profile, keys);
	reader->group.fallback_node = node_find(profile, "defaultAction");
	for (size_t i = 0; i < COUNT_OF(for_runtimes); i++) {
		const struct node *node = find_given(profile, for_runtimes[i]);
		if (node && (node->kind == NODE_SCALAR || node->items.count))
			report_warning(&reader->report, node->key,
			               "'%s' is no part of a filter, and has no effect here",
			               for_runtimes[i]);
	}
	if (reader_sequence(reader, rules, "'syscalls'"))
		VECTOR_EACH(rule, rules->items)
			read_rule(reader, *rule);
}
