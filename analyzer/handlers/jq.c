/* jq: its filters reach beyond their input only through the environment and modules. */
#include "analyzer/handlers/jq.h"

#include "analyzer/catalogue/catalogue.h"

program_handler handle_jq;

enum { MAX_INTERPOLATIONS = 32 };

static const struct reach {
	const char *word;
	enum reason_code code;
	const char *what;
} reaches[] = {
	{"env", REASON_VARIABLE, "reads the environment, which may hold credentials"},
	{"ENV", REASON_VARIABLE, "reads the environment, which may hold credentials"},
	{"import", REASON_VALUE, "reads other files"},
	{"include", REASON_VALUE, "reads other files"},
	{"modulemeta", REASON_VALUE, "reads other files"},
};

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_";

struct scan {
	const char *start, *next;
	const struct reach *found;
	/* Releases disagree on where a comment ends, so after one all text counts as code. */
	bool lost;
};

static void scan_word(struct scan *scan)
{
	const char *word = scan->next;
	size_t length = strspn(word, letters);
	scan->next += length;
	if (!scan->lost && word > scan->start && word[-1] == '.')
		return;
	for (size_t i = 0; i < COUNT_OF(reaches); i++)
		if (strlen(reaches[i].word) == length && memcmp(reaches[i].word, word, length) == 0)
			scan->found = &reaches[i];
}

static void scan_code(struct scan *scan, unsigned depth);

static void scan_string(struct scan *scan, unsigned depth)
{
	while (*scan->next && !scan->lost) {
		char byte = *scan->next++;
		if (byte == '"')
			return;
		if (byte == '\\' && *scan->next && *scan->next++ == '(')
			scan_code(scan, depth + 1);
	}
}

/* Inside a string's \( ), stops after the parenthesis that closes it. */
static void scan_code(struct scan *scan, unsigned depth)
{
	size_t open = 0;
	scan->lost |= depth > MAX_INTERPOLATIONS;
	while (*scan->next) {
		if (strchr(letters, *scan->next)) {
			scan_word(scan);
			continue;
		}
		char byte = *scan->next++;
		if (byte == '#')
			scan->lost = true;
		else if (byte == '"')
			scan_string(scan, depth);
		else if (byte == '(')
			open++;
		else if (byte == ')' && open)
			open--;
		else if (byte == ')' && depth)
			return;
	}
}

void jq_check_filter(struct call *call, const char *filter, struct span span)
{
	if (!filter) {
		call_unproven(call, span, REASON_VALUE, "jq's filter isn't known");
		return;
	}
	/* jq repairs it before it parses, and may swallow a quote. */
	if (!utf8_is_valid(filter, strlen(filter)))
		call_unproven(call, span, REASON_CONSTRUCT, "jq's filter is not valid UTF-8");
	struct scan scan = {.start = filter, .next = filter};
	scan_code(&scan, 0);
	if (scan.found)
		call_unproven(call, span, scan.found->code, "jq's %s %s", scan.found->word,
		              scan.found->what);
}

/* Operands after --args are values. */
static size_t count_before_values(const struct command_line *line)
{
	VECTOR_EACH(option, line->options)
		if (text_equal(option->name, "--args") || text_equal(option->name, "--jsonargs"))
			return option->operands_before;
	return line->operands.count;
}

void handle_jq(struct call *call, const struct command_line *line)
{
	if (!line->operands.count)
		return;
	const struct argument *filter = &line->operands.items[0];
	if (command_line_option(line, "-f")) {
		call_touch(call, filter, EFFECT_READ, 0);
		jq_check_filter(call, call_file_text(call, filter), filter->span);
	} else if (filter->choices.count && !filter->many) {
		VECTOR_EACH(choice, filter->choices)
			jq_check_filter(call, *choice, filter->span);
	} else {
		jq_check_filter(call, filter->text, filter->span);
	}
	/* jq 1.6 takes a filter that follows "--" for a file. */
	size_t first = line->operands_before_separator ? 1 : 0;
	for (size_t i = first, end = count_before_values(line); i < end; i++)
		call_touch_unless_dash(call, &line->operands.items[i], EFFECT_READ);
}
