/* Reads one layer's sandbox.syscalls. docs/backends.md describes the language. */
#include "compiler/bpf/names.h"
#include "compiler/bpf/reading.h"

static const struct {
	const char *key, *sign;
	enum comparison comparison;
	bool takes_list;
} operators[] = {
	{"eq", "==", COMPARE_IN, false}, {"ne", "!=", COMPARE_NOT_IN, false},
	{"lt", "<", COMPARE_LT, false},  {"le", "<=", COMPARE_LE, false},
	{"gt", ">", COMPARE_GT, false},  {"ge", ">=", COMPARE_GE, false},
	{"in", "in", COMPARE_IN, true},  {"notIn", "not in", COMPARE_NOT_IN, true},
};

static const char *const condition_keys[] = {"index", "bits", "mask", "eq", "ne",    "lt",
                                             "le",    "gt",   "ge",   "in", "notIn", NULL};

/* A condition as written. Its width is settled for each call that the rule names. */
struct draft {
	struct condition condition;
	uint64_t width; /* as a mask; 0 unless `bits` is given */
	const struct node *node;
};

typedef VECTOR(struct draft) draft_list;

static void read_action_data(struct rule_reader *reader, const struct node *node, const char *data,
                             uint32_t *action)
{
	const unsigned most = *action == ACTION_ERRNO ? LINUX_MAX_ERRNO : ACTION_DATA;
	uint32_t named;
	uint64_t number;

	if (*action != ACTION_ERRNO && *action != ACTION_TRAP && *action != ACTION_TRACE)
		report_error(&reader->report, node, "only errno, trap and trace take a value");
	else if (*action == ACTION_ERRNO && errno_value(data, &named))
		*action |= named;
	else if (reader_parse_number(data, &number) && number <= most)
		*action |= (uint32_t)number;
	else if (*action == ACTION_ERRNO)
		report_error(&reader->report, node,
		             "'%s' is no error's name, nor a number up to %u%s", data, most,
		             reader_hint(reader, data, errno_names));
	else
		report_error(&reader->report, node, "'%s' is not a number from 0 to %u", data,
		             most);
}

/* "word" or "word(data)". */
static uint32_t read_action(struct rule_reader *reader, const struct node *node)
{
	uint32_t action = ACTION_KILL_PROCESS;

	if (!node || !reader_scalar(reader, node, "an action"))
		return action;
	char *word = arena_strdup(reader->arena, node->text);
	char *data = text_ends_with(word, ")") ? strchr(word, '(') : NULL;
	if (data) {
		word[strlen(word) - 1] = '\0';
		*data++ = '\0';
	}
	if (!action_from_word(word, &action)) {
		const char *hint = reader_hint(reader, word, action_words);
		report_error(&reader->report, node, "unknown action '%s'%s", word,
		             *hint ? hint
		                   : "; use allow, log, trace, notify, errno(NAME), trap, "
		                     "kill-thread or kill");
	} else if (data) {
		read_action_data(reader, node, data, &action);
	} else if (action == ACTION_ERRNO) {
		action |= LINUX_EPERM;
	}
	return action;
}

/* Numbers and named constants, joined by |. */
static uint64_t read_value(struct rule_reader *reader, const struct node *node)
{
	uint64_t value = 0;

	if (!reader_scalar(reader, node, "a value to compare"))
		return 0;
	for (const char *at = node->text; at;) {
		const char *bar = strchr(at, '|');
		const char *end = bar ? bar : at + strlen(at);
		uint64_t part = 0;
		at += strspn(at, " ");
		while (end > at && end[-1] == ' ')
			end--;
		const char *word = arena_strndup(reader->arena, at, (size_t)(end - at));
		if (!reader_parse_number(word, &part) &&
		    !constant_value(reader->architecture, word, &part))
			report_error(&reader->report, node,
			             "'%s' is neither a 64-bit number nor a known constant%s", word,
			             reader_hint(reader, word, constant_names));
		value |= part;
		at = bar ? bar + 1 : NULL;
	}
	return value;
}

static void read_values(struct rule_reader *reader, const struct node *node, bool takes_list,
                        struct condition *condition, struct buffer *text)
{
	if (!takes_list) {
		VECTOR_PUSH(reader->arena, condition->values, read_value(reader, node));
		buffer_add_text(text, node->kind == NODE_SCALAR ? node->text : "");
		return;
	}
	if (node->kind != NODE_SEQUENCE || !node->items.count) {
		report_error(&reader->report, node, "'%s' takes a list of one or more values",
		             node->key->text);
		return;
	}
	VECTOR_EACH(item, node->items) {
		buffer_add_text(text, item == node->items.items ? "[" : ", ");
		read_values(reader, *item, false, condition, text);
	}
	buffer_add_char(text, ']');
}

static uint64_t read_width(struct rule_reader *reader, const struct node *node)
{
	uint64_t bits = 0;

	if (!node)
		return 0;
	if (node->kind != NODE_SCALAR || !reader_parse_number(node->text, &bits) ||
	    (bits != 16 && bits != 32 && bits != 64)) {
		report_error(&reader->report, node, "'bits' must be 16, 32 or 64");
		return 0;
	}
	return UINT64_MAX >> (64 - bits);
}

/* A mapping with several comparisons, such as ge and le, makes a condition of each. */
static void read_condition(struct rule_reader *reader, const struct node *node, draft_list *drafts)
{
	const size_t errors = reader->report.errors, before = drafts->count;
	uint64_t argument = 0;

	if (!reader_mapping(reader, node, "a condition", condition_keys) &&
	    reader->report.errors > errors)
		return;
	const struct node *index = reader_require(reader, node, "index");
	const struct node *mask = node_find(node, "mask");
	const uint64_t width = read_width(reader, node_find(node, "bits"));
	const uint64_t kept = mask ? read_value(reader, mask) : UINT64_MAX;
	if (index)
		reader_number(reader, index, "'index'", ARGUMENT_COUNT - 1, &argument);

	for (size_t i = 0; i < COUNT_OF(operators); i++) {
		struct draft draft = {
			{.argument = (unsigned)argument,
		         .mask = kept,
		         .comparison = operators[i].comparison},
			width,
			node_find(node, operators[i].key),
		};
		struct buffer text = {.arena = reader->arena};
		if (!draft.node)
			continue;
		buffer_printf(&text, "arg%u ", draft.condition.argument);
		if (mask && mask->kind == NODE_SCALAR)
			buffer_printf(&text, "& (%s) ", mask->text);
		buffer_printf(&text, "%s ", operators[i].sign);
		read_values(reader, draft.node, operators[i].takes_list, &draft.condition, &text);
		draft.condition.text = buffer_text(&text);
		VECTOR_PUSH(reader->arena, *drafts, draft);
	}
	if (drafts->count == before && reader->report.errors == errors)
		report_error(&reader->report, node,
		             "a condition needs one of eq, ne, lt, le, gt, ge, in and notIn");
}

static struct condition settle_width(struct rule_reader *reader, const struct draft *draft,
                                     const char *call)
{
	struct condition condition = draft->condition;
	const uint64_t width =
		draft->width ? draft->width : syscall_argument_mask(call, condition.argument);
	bool fits = reader_value_fits(&condition.mask, width);

	condition.values.items = ARENA_ARRAY(reader->arena, uint64_t, condition.values.count);
	condition.values.capacity = condition.values.count;
	for (size_t i = 0; i < condition.values.count; i++) {
		condition.values.items[i] = draft->condition.values.items[i];
		fits &= reader_value_fits(&condition.values.items[i], width);
	}
	if (!fits)
		report_error(&reader->report, draft->node,
		             "argument %u of %s has %d bits, and this condition needs more",
		             condition.argument, call, __builtin_popcountll(width));
	condition_sort(&condition);
	return condition;
}

static void add_call(struct rule_reader *reader, struct syscall_rule rule, const draft_list *drafts)
{
	if (!reader_scalar(reader, rule.name, "a system call's name"))
		return;
	const char *call = rule.name->text;
	if (syscall_exists(call)) {
		if (reader->group.weight > RULESET_LIMIT)
			return;
		VECTOR_EACH(draft, *drafts)
			VECTOR_PUSH(reader->arena, rule.conditions,
			            settle_width(reader, draft, call));
		reader_add(reader, rule);
	} else if (syscall_exists_elsewhere(call)) {
		report_warning(&reader->report, rule.name,
		               "this can never match: neither x86_64 nor aarch64 has %s", call);
	} else {
		report_error(&reader->report, rule.name, "unknown system call '%s'%s", call,
		             reader_hint(reader, call, syscall_names));
	}
}

static void read_rule(struct rule_reader *reader, const struct node *node)
{
	static const char *const keys[] = {"names", "action", "args", "reason", NULL};
	const size_t errors = reader->report.errors;
	struct syscall_rule rule = {0};
	draft_list drafts = {0};

	if (!reader_mapping(reader, node, "a syscall rule", keys) && reader->report.errors > errors)
		return;
	const struct node *names = reader_require(reader, node, "names");
	const struct node *arguments = node_find(node, "args"), *reason = node_find(node, "reason");

	rule.action = read_action(reader, reader_require(reader, node, "action"));
	if (reason && reader_scalar(reader, reason, "'reason'"))
		rule.reason = reason->text;
	if (reader_sequence(reader, arguments, "'args'"))
		VECTOR_EACH(condition, arguments->items)
			read_condition(reader, *condition, &drafts);
	if (names && names->kind != NODE_SEQUENCE) {
		rule.name = names;
		add_call(reader, rule, &drafts);
	} else if (names) {
		if (!names->items.count)
			report_warning(&reader->report, names,
			               "this can never match: it names no call");
		VECTOR_EACH(name, names->items) {
			rule.name = *name;
			add_call(reader, rule, &drafts);
		}
	}
}

void reader_syscall_settings(struct rule_reader *reader, const struct node *settings)
{
	static const char *const keys[] = {"default", "rules", NULL};

	reader->group.fallback = ACTION_ALLOW;
	if (!reader_mapping(reader, settings, "sandbox.syscalls", keys))
		return;
	const struct node *rules = node_find(settings, "rules");
	reader->group.fallback_node = node_find(settings, "default");
	if (reader->group.fallback_node)
		reader->group.fallback = read_action(reader, reader->group.fallback_node);
	if (reader_sequence(reader, rules, "'rules'"))
		VECTOR_EACH(rule, rules->items)
			read_rule(reader, *rule);
}
