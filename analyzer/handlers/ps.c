/*
 * ps, in the forms that can't print a process's variables. BSD's letter e prints them. If procps
 * rejects a line in its usual reading, it reads it again as BSD's, dashes or not. So a line with an
 * e among its options is proven only if the first reading is sure to succeed.
 */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/catalogue/tables.h"
#include "analyzer/prover/prover.h"

program_handler handle_ps;

enum value_kind { VALUE_NONE, VALUE_COLUMNS, VALUE_NUMBERS, VALUE_NAMES };

struct ps_option {
	const char *spellings;
	enum value_kind value;
	/* Options that may stand beside -e have a group, and those of one group conflict. */
	char group;
};

static const struct ps_option options[] = {
	{"-e -A", VALUE_NONE, 's'},
	{"-w", VALUE_NONE, '*'},
	{"-f -F -l", VALUE_NONE, 'f'},
	{"-o", VALUE_COLUMNS, 'f'},
	{"--sort --forest -H", VALUE_NONE, 'o'},
	{"--no-headers --no-heading --headers", VALUE_NONE, 'h'},
	{"-C", VALUE_NAMES, 's'},
	{"-p --pid --ppid p", VALUE_NUMBERS, 0},
	{"-u -U --user U", VALUE_NAMES, 0},
	{"o k", VALUE_COLUMNS, 0},
	{"-a -x -j -L -T -M -m -r -c a u x w f j l v r c h m H", VALUE_NONE, 0},
};

struct reader {
	struct call *call;
	const struct argument *at, *end;
	bool has_e, may_be_read_again;
	char groups[COUNT_OF(options) + 1];
};

static bool value_is_harmless(struct reader *reader, enum value_kind kind,
                              const struct argument *value)
{
	if (kind == VALUE_NUMBERS && (value_traits(value) & TRAIT_INTEGER))
		return !argument_may_be_option(value);
	if (!value->text || !*value->text)
		return false;
	if (kind == VALUE_NUMBERS)
		return !value->text[strspn(value->text, "0123456789,")];
	if (kind == VALUE_COLUMNS)
		return !strstr(value->text, "env");
	/* BSD's -u and -C take no value, so the name would be read as letters. */
	reader->has_e |= strchr(value->text, 'e') != NULL;
	return !strpbrk(value->text, "E, \t") && *value->text != '-';
}

/* `rest` is what follows the option in its word. It is moved past a value. */
static bool read_option(struct reader *reader, const char *spelling, const char **rest)
{
	const struct ps_option *option = options;

	while (!words_contain(option->spellings, spelling))
		if (++option == options + COUNT_OF(options))
			return false;
	reader->has_e |= text_equal(spelling, "-e");
	reader->may_be_read_again |= !option->group || strchr(reader->groups, option->group);
	if (option->group && option->group != '*' && !strchr(reader->groups, option->group))
		reader->groups[strlen(reader->groups)] = option->group;
	const enum value_kind kind = text_equal(spelling, "--sort") ? VALUE_COLUMNS : option->value;
	if (kind == VALUE_NONE)
		return spelling[1] != '-' || !**rest;
	/* In `ps -aux`, the x is a name at first, and a letter in the second reading. */
	const struct argument attached = {.text = *rest + (spelling[1] == '-')};
	const bool is_attached = **rest;
	*rest = "";
	if (is_attached)
		return value_is_harmless(reader, kind, &attached);
	if (reader->at + 1 == reader->end)
		return kind == VALUE_NAMES;
	return value_is_harmless(reader, kind, ++reader->at);
}

static bool read_word(struct reader *reader)
{
	const char *rest = reader->at->text;

	if (!rest || !*rest || (*rest >= '0' && *rest <= '9')) {
		reader->may_be_read_again = true;
		return value_is_harmless(reader, VALUE_NUMBERS, reader->at);
	}
	if (text_starts_with(rest, "--")) {
		const char *name = arena_strndup(reader->call->arena, rest, strcspn(rest, "="));
		rest += strlen(name);
		return read_option(reader, name, &rest);
	}
	const bool has_dash = *rest == '-';
	rest += has_dash;
	do {
		const char spelling[] = {'-', *rest, '\0', '\0'};
		if (!*rest++ || !read_option(reader, spelling + !has_dash, &rest))
			return false;
	} while (*rest);
	return true;
}

void handle_ps(struct call *call, const struct command_line *line)
{
	const argument_list *words = &call->invocation->arguments;
	struct reader reader = {call, words->items + 1, .end = words->items + words->count};

	(void)line;
	call->invocation->lists_processes = true;
	for (; reader.at < reader.end; reader.at++) {
		if (!read_word(&reader)) {
			call_unproven(call, reader.at->span, REASON_OPTION,
			              "with this, ps may show other processes' variables");
			return;
		}
	}
	if (reader.has_e && reader.may_be_read_again)
		call_unproven(
			call, call->invocation->span, REASON_OPTION,
			"ps may take an e in these words for its option that shows variables");
}
