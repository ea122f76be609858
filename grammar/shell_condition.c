/* The inside of [[ ]], by recursive descent: its operators decide how the next word is read. */
#include "grammar/shell_word.h"

static const char *const binary_tests[] = {"=",   "==",  "!=",  "=~",  "-eq", "-ne", "-lt",
                                           "-le", "-gt", "-ge", "-nt", "-ot", "-ef"};
static const char unary_letters[] = "abcdefghknoprstuvwxzGLNORS";

static const struct context pattern_context = {.stops = " \t\n;&|()<>", .flags = ALLOW_EXTGLOB};
static const struct context regex_context = {.stops = " \t\n;&()<>", .flags = ALLOW_GROUPS};

static struct condition *read_alternatives(struct shell_parser *parser);

static _Noreturn void fail_expecting(struct shell_parser *parser, const char *what)
{
	const char *at = parser->source.at;

	shell_fail(parser, arena_printf(parser->arena, "[[ needs %s here", what),
	           shell_span(parser, at, *at ? at + 1 : at));
}

static bool take_symbol(struct shell_parser *parser, enum symbol_kind kind)
{
	const char *ahead = parser->source.at;

	if (shell_scan_symbol(&ahead).kind != kind)
		return false;
	parser->source.at = ahead;
	return true;
}

/* Where the ]] at the cursor ends, if there is one. */
static const char *closing_end(const struct shell_parser *parser)
{
	const char *end = parser->source.at;

	for (int i = 0; i < 2; i++)
		if (!shell_scan_character(&end, ']'))
			return NULL;
	const char *next = end;
	shell_scan_continuations(&next);
	return strchr(" \t", *next) || shell_scan_symbol(&next).kind != SYMBOL_WORD ? end : NULL;
}

static bool at_word(struct shell_parser *parser)
{
	const char *ahead = parser->source.at;

	return shell_scan_symbol(&ahead).kind == SYMBOL_WORD && !closing_end(parser);
}

static struct word *read_operand(struct shell_parser *parser, const struct context *context)
{
	shell_skip_space(parser);
	const char first = *parser->source.at;

	if (!at_word(parser) && !(context == &regex_context && (first == '(' || first == '|')))
		fail_expecting(parser, "a word");
	struct word *word = shell_read_word(parser, context);
	shell_note_unquoted_word(parser, word);
	return word;
}

/* NULL if the term is a lone word. */
static const char *read_binary_test(struct shell_parser *parser)
{
	shell_skip_space(parser);
	const char *start = parser->source.at, *ahead = start;
	const struct symbol symbol = shell_scan_symbol(&ahead);

	if (symbol.kind == SYMBOL_NEWLINE)
		fail_expecting(parser, "an operator");
	if (symbol.kind == SYMBOL_REDIRECT && !symbol.prefix_end &&
	    (symbol.redirect == REDIRECT_READ || symbol.redirect == REDIRECT_WRITE)) {
		parser->source.at = ahead;
		return symbol.redirect == REDIRECT_READ ? "<" : ">";
	}
	if (!at_word(parser))
		return NULL;

	const char *test = shell_plain_text(shell_read_word(parser, &shell_bare_context));
	if (!test || !TEXT_IN(test, binary_tests)) {
		parser->source.at = start;
		fail_expecting(parser, "an operator");
	}
	return test;
}

static void read_comparison(struct shell_parser *parser, struct condition *term)
{
	const struct context *context = &shell_bare_context;

	term->test = read_binary_test(parser);
	if (!term->test)
		return;
	if (text_equal(term->test, "=~"))
		context = &regex_context;
	else if (strchr(term->test, '='))
		context = &pattern_context;
	term->kind = CONDITION_BINARY;
	term->right = read_operand(parser, context);
	term->span.end = term->right->span.end;
	if (context == &regex_context)
		shell_note(parser, NOT_ZSH, "=~", term->span);
}

static struct condition *read_term(struct shell_parser *parser)
{
	struct condition *term;

	shell_skip_lines(parser);
	shell_descend(parser, shell_span_from(parser, parser->source.at));
	if (take_symbol(parser, SYMBOL_OPEN)) {
		term = read_alternatives(parser);
		if (!take_symbol(parser, SYMBOL_CLOSE))
			fail_expecting(parser, "a )");
	} else {
		const struct word *word = read_operand(parser, &shell_bare_context);
		const char *text = shell_plain_text(word);

		term = ARENA_NEW(parser->arena, struct condition);
		term->span = word->span;
		if (text && text_equal(text, "!")) {
			if (*parser->source.at == '(')
				shell_note(parser, DOUBTFUL, "!(, a pattern under extglob",
				           word->span);
			term->kind = CONDITION_NOT;
			term->first = read_term(parser);
			term->span.end = term->first->span.end;
		} else if (text && strlen(text) == 2 && *text == '-' &&
		           strchr(unary_letters, text[1])) {
			term->kind = CONDITION_UNARY;
			term->test = text;
			term->left = read_operand(parser, &shell_bare_context);
			term->span.end = term->left->span.end;
		} else {
			term->left = word;
			read_comparison(parser, term);
		}
	}
	parser->depth--;
	shell_skip_lines(parser);
	return term;
}

/* Each further operand makes the tree one deeper, so it counts as nesting. */
static struct condition *join(struct shell_parser *parser, enum condition_kind kind,
                              const struct condition *first,
                              struct condition *(*read_rest)(struct shell_parser *))
{
	struct condition *joined = ARENA_NEW(parser->arena, struct condition);

	shell_descend(parser, first->span);
	joined->kind = kind;
	joined->first = first;
	joined->second = read_rest(parser);
	joined->span = (struct span){first->span.start, joined->second->span.end};
	parser->depth--;
	return joined;
}

static struct condition *read_conjunction(struct shell_parser *parser)
{
	struct condition *first = read_term(parser);

	return take_symbol(parser, SYMBOL_AND)
	               ? join(parser, CONDITION_AND, first, read_conjunction)
	               : first;
}

static struct condition *read_alternatives(struct shell_parser *parser)
{
	struct condition *first = read_conjunction(parser);

	return take_symbol(parser, SYMBOL_OR) ? join(parser, CONDITION_OR, first, read_alternatives)
	                                      : first;
}

const struct condition *shell_read_condition(struct shell_parser *parser)
{
	const struct condition *condition = read_alternatives(parser);
	const char *end = closing_end(parser);

	if (!end)
		fail_expecting(parser, "]]");
	parser->source.at = end;
	return condition;
}
