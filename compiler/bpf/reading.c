#include "compiler/bpf/reading.h"

#include "compiler/bpf/names.h"
#include "policy/layers/suggest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

const char *reader_hint(struct rule_reader *reader, const char *written,
                        string_list (*known)(struct arena *arena))
{
	struct suggestion guess = {.written = written};

	if (reader->report.errors + reader->report.warnings >= 2 * (size_t)REPORT_MAX_SHOWN)
		return "";
	const string_list words = known(reader->arena);
	VECTOR_EACH(word, words)
		suggest_closest(&guess, *word);
	return suggest_hint(reader->arena, &guess);
}

static bool is_absent(const struct node *node)
{
	return !node || node->kind == NODE_NULL;
}

static bool has_kind(struct rule_reader *reader, const struct node *node, const char *what,
                     enum node_kind kind)
{
	static const char *const shapes[] = {
		[NODE_SCALAR] = "a single value",
		[NODE_SEQUENCE] = "a list",
		[NODE_MAPPING] = "a mapping",
	};

	if (node->kind != kind)
		report_error(&reader->report, node, "%s must be %s", what, shapes[kind]);
	return node->kind == kind;
}

bool reader_scalar(struct rule_reader *reader, const struct node *node, const char *what)
{
	return has_kind(reader, node, what, NODE_SCALAR);
}

bool reader_sequence(struct rule_reader *reader, const struct node *node, const char *what)
{
	return !is_absent(node) && has_kind(reader, node, what, NODE_SEQUENCE);
}

bool reader_mapping(struct rule_reader *reader, const struct node *node, const char *what,
                    const char *const *keys)
{
	size_t count = 0;

	if (is_absent(node) || !has_kind(reader, node, what, NODE_MAPPING))
		return false;
	while (keys[count])
		count++;
	VECTOR_EACH(value, node->items) {
		const struct node *key = (*value)->key;
		struct suggestion guess = {.written = key->text};
		if (text_is_one_of(key->text, keys, count))
			continue;
		for (size_t i = 0; i < count; i++)
			suggest_closest(&guess, keys[i]);
		report_error(&reader->report, key, "unknown key '%s' in %s%s", key->text, what,
		             suggest_hint(reader->arena, &guess));
	}
	return true;
}

const struct node *reader_require(struct rule_reader *reader, const struct node *mapping,
                                  const char *key)
{
	const struct node *value = node_find(mapping, key);

	if (!is_absent(value))
		return value;
	report_error(&reader->report, mapping, "'%s' is missing here", key);
	return NULL;
}

bool reader_parse_number(const char *text, uint64_t *number)
{
	const bool negative = *text == '-';
	const bool octal = text_starts_with(text + negative, "0o");
	const char *digits = text + negative + (octal ? 2 : 0);
	char *end;

	if (*digits < '0' || *digits > '9')
		return false;
	errno = 0;
	const uint64_t size = strtoull(digits, &end, octal ? 8 : 0);
	*number = negative ? -size : size;
	return !errno && !*end && !(negative && size > (uint64_t)INT64_MAX + 1);
}

bool reader_number(struct rule_reader *reader, const struct node *node, const char *what,
                   uint64_t most, uint64_t *number)
{
	if (node->kind == NODE_SCALAR && reader_parse_number(node->text, number) && *number <= most)
		return true;
	report_error(&reader->report, node, "%s must be a number from 0 to %" PRIu64, what, most);
	return false;
}

bool reader_value_fits(uint64_t *value, uint64_t argument_mask)
{
	const bool fits = *value <= argument_mask || ~*value <= argument_mask / 2;

	if (fits)
		*value &= argument_mask;
	return fits;
}

void reader_add(struct rule_reader *reader, struct syscall_rule rule)
{
	if (reader->group.weight <= RULESET_LIMIT &&
	    syscall_number(reader->architecture, rule.name->text, &rule.number) &&
	    !group_add(reader->arena, &reader->group, rule))
		report_error(&reader->report, rule.name,
		             "a file's syscall rules and their values are limited to %d in all",
		             RULESET_LIMIT);
}
