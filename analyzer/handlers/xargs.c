/* xargs: its command gets what is known of the input. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/handlers/names.h"

program_handler handle_xargs;

static bool has_quotes_or_controls(const char *line)
{
	for (; *line; line++)
		if (strchr("'\"\\", *line) || ((unsigned char)*line < ' ' && *line != '\t'))
			return true;
	return false;
}

/* Without a delimiter, xargs splits at blanks; with a mark, it only drops those at the start. */
static void add_items(struct arena *arena, const char *line, bool whole_line, string_list *items)
{
	for (line += strspn(line, BLANKS); *line; line += strspn(line, BLANKS)) {
		const size_t length = whole_line ? strlen(line) : strcspn(line, BLANKS);
		VECTOR_PUSH(arena, *items, arena_strndup(arena, line, length));
		line += length;
	}
}

static struct argument items_of(struct call *call, const struct command_line *line, bool has_mark)
{
	const struct given_option *delimiter = command_line_option(line, "-d");
	const bool by_nul = command_line_option(line, "-0") != NULL;
	const struct argument unknown = {.many = true, .span = call->invocation->span};
	struct argument items = unknown;
	string_list lines;

	if (command_line_option(line, "-a") ||
	    (delimiter && (by_nul || !delimiter->value.text ||
	                   !(text_equal(delimiter->value.text, "\\n") ||
	                     text_equal(delimiter->value.text, "\n")))))
		return unknown;
	if (!stream_lines(call->arena, &call->input, by_nul ? '\0' : '\n', &lines))
		return unknown;
	items.traits = call->input.traits & TRAIT_FOUND;
	VECTOR_EACH(each, lines) {
		if (by_nul || delimiter)
			VECTOR_PUSH(call->arena, items.choices, *each);
		else if (has_quotes_or_controls(*each))
			return unknown;
		else
			add_items(call->arena, *each, has_mark, &items.choices);
	}
	return items.choices.count ? items : unknown;
}

/* NULL if there is none. */
static const char *mark_of(struct call *call, const struct command_line *line)
{
	const struct given_option *count = command_line_option(line, "-n");
	const struct given_option *marked = NULL;

	VECTOR_EACH(option, line->options)
		if (text_equal(option->name, "-I") || text_equal(option->name, "-i"))
			marked = option;
	if (!marked)
		return NULL;
	const char *mark = marked->has_value ? marked->value.text : "{}";
	bool conflicts = command_line_option(line, "-L") != NULL;
	VECTOR_EACH(option, line->options)
		conflicts |= count && text_equal(option->name, "-n") &&
		             !(option->value.text && text_equal(option->value.text, "1"));
	if (mark && *mark && !conflicts)
		return mark;
	call_unproven(call, marked->span, REASON_VALUE, "where xargs puts its input isn't known");
	call->prover->proof->complete = false;
	return NULL;
}

void handle_xargs(struct call *call, const struct command_line *line)
{
	const char *mark = mark_of(call, line);
	const struct argument items = items_of(call, line, mark != NULL);
	const struct argument echo = argument_from("echo", call->invocation->span);
	const struct argument *words = line->operands.count ? line->operands.items : &echo;
	const size_t count = line->operands.count ? line->operands.count : 1;
	size_t revision, pass = 0;

	call->prover->proof->complete &= !line->doubtful;
	call->input = (struct stream){0};
	call->input_is_pipe = false;
	do {
		revision = call->prover->tree.revision;
		if (mark)
			names_start_each(call, words, count, mark, &items);
		else
			names_start_with(call, words, count, &items);
	} while (names_need_another_pass(call, revision, ++pass));
}
