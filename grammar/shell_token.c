/*
 * Tokens for the grammar. Whether a word is reserved, an assignment or a pattern depends on its
 * place in the command, which a small state machine follows.
 */
#include "grammar/shell_grammar.h"
#include "grammar/shell_tree.h"
#include "grammar/shell_word.h"

enum { TOKEN_END = 0 };

#define PLACE(place) (1u << (place))
enum {
	COMMAND_STARTS = PLACE(AT_COMMAND) | PLACE(AT_PIPED_COMMAND) | PLACE(AT_COPROCESS),
	KEYWORD_PLACES = COMMAND_STARTS | PLACE(AT_COPROCESS_BODY),
	ASSIGNMENT_PLACES = COMMAND_STARTS | PLACE(AT_PREFIX),
	/* Here a newline changes nothing. */
	WAITING_PLACES = PLACE(AT_FOR_IN) | PLACE(AT_CASE_IN) | PLACE(AT_CASE_ITEM) |
	                 PLACE(AT_PIPED_COMMAND),
};

static const struct keyword {
	const char *text;
	int token;
	unsigned places;
	enum place next;
	unsigned dialects;
} keywords[] = {
	{"!", TOKEN_BANG, KEYWORD_PLACES, AT_COMMAND, 0},
	{"[[", TOKEN_TEST, KEYWORD_PLACES, AT_COMMAND, NOT_POSIX},
	{"]]", TOKEN_STRAY, KEYWORD_PLACES, AT_COMMAND, 0},
	{"{", TOKEN_OPEN_BRACE, KEYWORD_PLACES | PLACE(AT_FOR_IN), AT_COMMAND, 0},
	{"}", TOKEN_CLOSE_BRACE, KEYWORD_PLACES, AT_COMMAND, 0},
	{"case", TOKEN_CASE, KEYWORD_PLACES, AT_CASE_SUBJECT, 0},
	{"coproc", TOKEN_COPROC, KEYWORD_PLACES, AT_COPROCESS, BASH_ONLY},
	{"do", TOKEN_DO, KEYWORD_PLACES | PLACE(AT_FOR_IN), AT_COMMAND, 0},
	{"done", TOKEN_DONE, KEYWORD_PLACES, AT_COMMAND, 0},
	{"elif", TOKEN_ELIF, KEYWORD_PLACES, AT_COMMAND, 0},
	{"else", TOKEN_ELSE, KEYWORD_PLACES, AT_COMMAND, 0},
	{"esac", TOKEN_ESAC, KEYWORD_PLACES | PLACE(AT_CASE_ITEM), AT_COMMAND, 0},
	{"fi", TOKEN_FI, KEYWORD_PLACES, AT_COMMAND, 0},
	{"for", TOKEN_FOR, KEYWORD_PLACES, AT_FOR_NAME, 0},
	{"function", TOKEN_FUNCTION, KEYWORD_PLACES, AT_FUNCTION_NAME, NOT_POSIX},
	{"if", TOKEN_IF, KEYWORD_PLACES, AT_COMMAND, 0},
	{"in", TOKEN_IN, KEYWORD_PLACES | PLACE(AT_FOR_IN), AT_ARGUMENT, 0},
	{"in", TOKEN_IN, PLACE(AT_CASE_IN), AT_CASE_ITEM, 0},
	{"select", TOKEN_SELECT, KEYWORD_PLACES, AT_FOR_NAME, NOT_POSIX},
	{"then", TOKEN_THEN, KEYWORD_PLACES, AT_COMMAND, 0},
	{"time", TOKEN_TIME, PLACE(AT_COMMAND), AT_COMMAND, NOT_POSIX},
	{"until", TOKEN_UNTIL, KEYWORD_PLACES, AT_COMMAND, 0},
	{"while", TOKEN_WHILE, KEYWORD_PLACES, AT_COMMAND, 0},
};

static const struct {
	const char *name;
	int token;
	enum place next;
	unsigned dialects;
} symbols[] = {
	[SYMBOL_END] = {NULL, TOKEN_END, AT_COMMAND, 0},
	[SYMBOL_NEWLINE] = {"newline", TOKEN_NEWLINE, AT_COMMAND, 0},
	[SYMBOL_SEMICOLON] = {";", TOKEN_SEMICOLON, AT_COMMAND, 0},
	[SYMBOL_AMPERSAND] = {"&", TOKEN_AMPERSAND, AT_COMMAND, 0},
	[SYMBOL_AND] = {"&&", TOKEN_AND, AT_COMMAND, 0},
	[SYMBOL_OR] = {"||", TOKEN_OR, AT_COMMAND, 0},
	[SYMBOL_PIPE] = {"|", TOKEN_PIPE, AT_PIPED_COMMAND, 0},
	[SYMBOL_PIPE_BOTH] = {"|&", TOKEN_PIPE_BOTH, AT_PIPED_COMMAND, NOT_POSIX},
	[SYMBOL_OPEN] = {"(", TOKEN_OPEN, AT_COMMAND, 0},
	[SYMBOL_CLOSE] = {")", TOKEN_CLOSE, AT_COMMAND, 0},
	[SYMBOL_CASE_BREAK] = {";;", TOKEN_BREAK, AT_CASE_ITEM, 0},
	[SYMBOL_CASE_FALL_THROUGH] = {";&", TOKEN_FALL_THROUGH, AT_CASE_ITEM, NOT_POSIX},
	[SYMBOL_CASE_TEST_NEXT] = {";;&", TOKEN_TEST_NEXT, AT_CASE_ITEM, BASH_ONLY},
};

static const enum place place_after_word[] = {
	[AT_COMMAND] = AT_ARGUMENT,         [AT_PIPED_COMMAND] = AT_ARGUMENT,
	[AT_PREFIX] = AT_ARGUMENT,          [AT_ARGUMENT] = AT_ARGUMENT,
	[AT_DECLARATION] = AT_DECLARATION,  [AT_FOR_NAME] = AT_FOR_IN,
	[AT_FOR_IN] = AT_ARGUMENT,          [AT_CASE_SUBJECT] = AT_CASE_IN,
	[AT_CASE_IN] = AT_ARGUMENT,         [AT_CASE_ITEM] = AT_PATTERN,
	[AT_PATTERN] = AT_PATTERN,          [AT_FUNCTION_NAME] = AT_COMMAND,
	[AT_COPROCESS] = AT_COPROCESS_BODY, [AT_COPROCESS_BODY] = AT_ARGUMENT,
};

/* Their arguments may be name=(…). */
static const char *const declarations[] = {"alias", "declare", "eval",     "export",
                                           "let",   "local",   "readonly", "typeset"};
static const char *const zsh_keywords[] = {"-", "end", "foreach", "nocorrect", "noglob", "repeat"};

static bool is_at(const struct shell_parser *parser, unsigned places)
{
	return places & PLACE(parser->level->place);
}

void shell_skip_space(struct shell_parser *parser)
{
	shell_scan_blanks(&parser->source.at);
	const char *start = parser->source.at;

	if (*start != '#')
		return;
	parser->source.at += strcspn(start, "\n");
	parser->free_texts++;
	if (parser->substitutions && parser->source.at[-1] == '\\')
		shell_note(parser, DOUBTFUL, "a line that old versions of bash join to the next",
		           shell_span_from(parser, start));
}

void shell_skip_lines(struct shell_parser *parser)
{
	for (shell_skip_space(parser); *parser->source.at == '\n'; shell_skip_space(parser)) {
		const char *newline = parser->source.at++;

		if (parser->level->pending.count)
			shell_note(parser, DOUBTFUL,
			           "a here-document that starts in an array or [[ ]]",
			           shell_span_from(parser, newline));
		shell_read_here_documents(parser);
	}
}

static const struct keyword *find_keyword(const char *text, unsigned places)
{
	for (const struct keyword *row = keywords; row < keywords + COUNT_OF(keywords); row++)
		if (*row->text == *text && (row->places & places) && text_equal(row->text, text))
			return row;
	return NULL;
}

static int keyword_token(struct shell_parser *parser, const struct keyword *keyword,
                         struct shell_token *token)
{
	const struct span span = token->word->span;

	parser->level->token_name = keyword->text;
	parser->level->place = keyword->next;
	shell_note(parser, keyword->dialects, keyword->text, span);
	if (keyword->token == TOKEN_TEST) {
		token->command = shell_command(parser, COMMAND_CONDITION, span, span);
		token->command->condition = shell_read_condition(parser);
	} else if (keyword->token == TOKEN_TIME && shell_scan_time_options(&parser->source.at)) {
		shell_note(parser, NOT_ZSH, "an option of time", span);
	} else if (keyword->token == TOKEN_BANG && *parser->source.at == '(') {
		shell_note(parser, DOUBTFUL, "!(, a pattern under extglob", span);
	}
	return keyword->token;
}

static void note_command_name(struct shell_parser *parser, const struct word *word,
                              const char *text)
{
	const struct part *first = word->parts;

	if (first->kind == PART_TEXT && first->quoting == QUOTE_NONE && *first->text == '{')
		shell_note(parser, NOT_ZSH, "{ joined to a command's name", word->span);
	if (text && (TEXT_IN(text, zsh_keywords) || find_keyword(text, KEYWORD_PLACES)))
		shell_note(parser, NOT_ZSH, "a word that zsh reserves", word->span);
}

static int word_token(struct shell_parser *parser, struct shell_token *token)
{
	struct level *level = parser->level;
	const bool names_command = is_at(parser, ASSIGNMENT_PLACES);

	level->token_name = "word";
	if (level->place == AT_DECLARATION) {
		token->word = shell_read_declaration(parser);
	} else if (!names_command) {
		token->word = shell_read_word(parser, &shell_bare_context);
	} else if (shell_read_assignment_or_word(parser, token)) {
		level->place = AT_PREFIX;
		return TOKEN_ASSIGNMENT;
	}

	const char *text = shell_plain_text(token->word), *end = parser->source.at;
	const struct keyword *keyword = text ? find_keyword(text, PLACE(level->place)) : NULL;
	if (keyword)
		return keyword_token(parser, keyword, token);

	if ((*end == '<' || *end == '>') && end[-1] == '}')
		shell_note(parser, DOUBTFUL, "{…} joined to a redirection", token->word->span);
	shell_note_unquoted_word(parser, token->word);
	level->place = place_after_word[level->place];
	if (names_command) {
		note_command_name(parser, token->word, text);
		if (text && TEXT_IN(text, declarations))
			level->place = AT_DECLARATION;
	}
	return TOKEN_WORD;
}

static int open_token(struct shell_parser *parser, const char *start, struct shell_token *token)
{
	const char *ahead = parser->source.at;

	if (is_at(parser, KEYWORD_PLACES | PLACE(AT_FOR_NAME))) {
		token->word = shell_read_arithmetic(parser, start);
		if (token->word) {
			shell_note(parser, NOT_POSIX, "((…))", shell_span_from(parser, start));
			return TOKEN_ARITHMETIC;
		}
	}
	shell_scan_blanks(&ahead);
	if (*ahead == ')') {
		parser->source.at = ahead + 1;
		return TOKEN_PARENTHESES;
	}
	parser->level->open_parentheses++;
	return TOKEN_OPEN;
}

static int close_token(struct shell_parser *parser, const char *start)
{
	struct level *level = parser->level;

	if (level->place == AT_PATTERN) {
		parser->free_texts++;
	} else if (level->open_parentheses) {
		level->open_parentheses--;
	} else if (level->ends_at_parenthesis) {
		parser->source.at = start;
		return TOKEN_END;
	}
	return TOKEN_CLOSE;
}

static int symbol_token(struct shell_parser *parser, enum symbol_kind kind, const char *start,
                        struct shell_token *token)
{
	struct level *level = parser->level;
	enum place next = symbols[kind].next;
	int result = symbols[kind].token;

	level->token_name = symbols[kind].name;
	shell_note(parser, symbols[kind].dialects, symbols[kind].name,
	           shell_span_from(parser, start));
	if (kind == SYMBOL_AMPERSAND)
		shell_note_zsh_extension(parser, start);
	else if (kind == SYMBOL_NEWLINE && is_at(parser, WAITING_PLACES))
		next = level->place;
	else if ((kind == SYMBOL_PIPE && level->place == AT_PATTERN) ||
	         (kind == SYMBOL_OPEN && level->place == AT_CASE_ITEM))
		next = AT_PATTERN;
	else if (kind == SYMBOL_OPEN)
		result = open_token(parser, start, token);
	else if (kind == SYMBOL_CLOSE)
		result = close_token(parser, start);
	level->place = next;
	return result;
}

static int redirect_token(struct shell_parser *parser, struct symbol symbol, const char *start,
                          struct shell_token *token)
{
	struct level *level = parser->level;

	level->token_name = "redirection";
	token->redirect = shell_read_redirect(parser, start, symbol);
	level->place = is_at(parser, ASSIGNMENT_PLACES) ? AT_PREFIX : AT_ARGUMENT;
	return TOKEN_REDIRECT;
}

int shell_next_token(struct shell_parser *parser, struct shell_token *token)
{
	shell_skip_space(parser);
	const char *start = parser->source.at;
	const struct symbol symbol = shell_scan_symbol(&parser->source.at);
	int kind;

	if (symbol.kind == SYMBOL_WORD)
		kind = word_token(parser, token);
	else if (symbol.kind == SYMBOL_REDIRECT)
		kind = redirect_token(parser, symbol, start, token);
	else
		kind = symbol_token(parser, symbol.kind, start, token);
	parser->level->token = token->span = shell_span_from(parser, start);
	if (symbol.kind == SYMBOL_NEWLINE || symbol.kind == SYMBOL_END)
		shell_read_here_documents(parser);
	return kind;
}
