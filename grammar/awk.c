/* awk's tokens, which depend on what came before, and the checks on a whole program. */
#include "grammar/awk_grammar.h"
#include "grammar/awk_parser.h"

#include <stdlib.h>

/* Any mention counts, since an array can be passed to a function that changes it. */
static const struct {
	const char *name;
	enum action_kind kind;
} special_names[] = {
	{"system", ACTION_RUN},      {"extension", ACTION_RUN},    {"ARGV", ACTION_OTHER},
	{"ARGC", ACTION_OTHER},      {"ENVIRON", ACTION_OTHER},    {"SYMTAB", ACTION_OTHER},
	{"FUNCTAB", ACTION_OTHER},   {"TEXTDOMAIN", ACTION_OTHER}, {"bindtextdomain", ACTION_OTHER},
	{"dcgettext", ACTION_OTHER}, {"dcngettext", ACTION_OTHER},
};

/* `system` is here because it is already listed as an action. */
static const char *const known_functions[] = {
	"and",    "asort",   "asorti",  "atan2",   "close",    "compl",    "cos",    "exp",
	"fflush", "gensub",  "gsub",    "index",   "int",      "isarray",  "length", "log",
	"lshift", "match",   "mktime",  "or",      "patsplit", "rand",     "rshift", "sin",
	"split",  "sprintf", "sqrt",    "srand",   "strftime", "strtonum", "sub",    "substr",
	"system", "systime", "tolower", "toupper", "typeof",   "xor",
};

/* Some awk starts a regular expression at a / after these. */
static const char *const doubtful_operands[] = {"length", "case", "default", "switch"};

enum token_trait {
	ENDS_OPERAND = 1 << 0,
	SKIPS_NEWLINES = 1 << 1,
	DOUBTS_SLASH = 1 << 2,
	STARTS_HEADER = 1 << 3,
};

static unsigned traits_of(int token)
{
	static const unsigned char traits[] = {
		[AWK_NAME] = ENDS_OPERAND,
		[AWK_NUMBER] = ENDS_OPERAND,
		[AWK_STRING] = ENDS_OPERAND,
		[AWK_CLOSE] = ENDS_OPERAND,
		[AWK_CLOSE_BRACKET] = ENDS_OPERAND,
		[AWK_REGEX] = ENDS_OPERAND | DOUBTS_SLASH,
		[AWK_POSTFIX] = ENDS_OPERAND | DOUBTS_SLASH,
		[AWK_GETLINE] = ENDS_OPERAND | DOUBTS_SLASH,
		[AWK_DOLLAR] = DOUBTS_SLASH,
		[AWK_SEMICOLON] = SKIPS_NEWLINES,
		[AWK_OPEN_BRACE] = SKIPS_NEWLINES,
		[AWK_CLOSE_BRACE] = SKIPS_NEWLINES,
		[AWK_COMMA] = SKIPS_NEWLINES,
		[AWK_LOGICAL] = SKIPS_NEWLINES,
		[AWK_QUESTION] = SKIPS_NEWLINES,
		[AWK_COLON] = SKIPS_NEWLINES,
		[AWK_DO] = SKIPS_NEWLINES,
		[AWK_ELSE] = SKIPS_NEWLINES,
		[AWK_IF] = STARTS_HEADER,
		[AWK_WHILE] = STARTS_HEADER,
		[AWK_FOR] = STARTS_HEADER,
		[AWK_FUNCTION] = STARTS_HEADER,
	};

	return (size_t)token < COUNT_OF(traits) ? traits[token] : 0;
}

_Noreturn void awk_fail(struct awk_parser *parser, const char *message)
{
	parser->error->message = message;
	parser->error->span = parser->latest.span;
	longjmp(parser->escape, 1);
}

void awk_add_action(struct awk_parser *parser, enum action_kind kind, const char *what,
                    struct awk_value value)
{
	const char *path = kind == ACTION_READ || kind == ACTION_WRITE ? value.text : NULL;

	VECTOR_PUSH(parser->arena, *parser->actions, (struct action){kind, what, path, value.span});
}

/* Awks that let the grammar decide about a / differ here from those that go by the last token. */
static bool slash_is_ambiguous(const struct awk_parser *parser, bool after_operand)
{
	const char *at = parser->at;

	if (parser->after_header || (traits_of(parser->previous) & DOUBTS_SLASH))
		return true;
	if (parser->previous == AWK_PREFIX)
		return parser->latest.span.end - parser->latest.span.start > 1;
	if (parser->previous == AWK_NAME && TEXT_IN(parser->latest.text, doubtful_operands))
		return true;
	return after_operand && at[1] == '=' && at[1 + strcspn(at + 1, "/\n")] == '/';
}

static void read_text(struct awk_parser *parser, int token, const char *start)
{
	const size_t length = (size_t)(parser->at - start);

	if (token == AWK_STRING && !memchr(start, '\\', length))
		parser->latest.text = arena_strndup(parser->arena, start + 1, length - 2);
	if (token != AWK_NAME && token != AWK_CALLED)
		return;
	parser->latest.text = arena_strndup(parser->arena, start, length);
	for (size_t i = 0; i < COUNT_OF(special_names); i++)
		if (text_equal(parser->latest.text, special_names[i].name))
			awk_add_action(parser, special_names[i].kind, special_names[i].name,
			               parser->latest);
}

static void follow(struct awk_parser *parser, int token)
{
	parser->previous = token;
	parser->after_header = false;
	if (traits_of(token) & STARTS_HEADER) {
		parser->in_header = true;
	} else if (token == AWK_PRINT || token == AWK_SEMICOLON) {
		parser->in_print = token == AWK_PRINT;
	} else if (token == AWK_OPEN) {
		parser->parentheses++;
	} else if (token == AWK_CLOSE && parser->parentheses && --parser->parentheses == 0) {
		parser->after_header = parser->in_header;
		parser->in_header = false;
	}
}

int awk_next_token(struct awk_parser *parser)
{
	const unsigned traits = parser->after_header ? SKIPS_NEWLINES : traits_of(parser->previous);

	awk_scan_space(parser, traits & SKIPS_NEWLINES);
	const char *start = parser->at;
	const uint32_t offset = (uint32_t)(start - parser->text);
	int token = AWK_SEMICOLON;

	if (*start == '/' && !parser->ambiguity &&
	    slash_is_ambiguous(parser, traits & ENDS_OPERAND))
		parser->ambiguity = start;
	parser->latest = (struct awk_value){.span = {offset, *start ? offset + 1 : offset}};
	if ((*start && *start != '}') || parser->previous == AWK_SEMICOLON)
		token = awk_scan(parser, traits & ENDS_OPERAND);
	parser->latest.span.end = (uint32_t)(parser->at - parser->text);
	read_text(parser, token, start);
	follow(parser, token);
	return token;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A function that the program doesn't define may be built into some awk. */
static void check_calls(struct awk_parser *parser)
{
	string_list *defined = &parser->functions;

	for (size_t i = 0; i < COUNT_OF(known_functions); i++)
		VECTOR_PUSH(parser->arena, *defined, known_functions[i]);
	qsort(defined->items, defined->count, sizeof *defined->items, compare_names);
	VECTOR_EACH(call, parser->calls) {
		parser->latest = *call;
		if (!bsearch(&call->text, defined->items, defined->count, sizeof *defined->items,
		             compare_names))
			awk_fail(parser, "a function is unknown");
	}
}

/* However the text is split into tokens, it needs one of these spellings to act. */
static bool may_spell_an_action(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(special_names); i++)
		if (strstr(text, special_names[i].name))
			return true;
	return strchr(text, '@') || strstr(text, "getline") ||
	       (strstr(text, "print") && strpbrk(text, ">|"));
}

static void check_ambiguity(struct awk_parser *parser)
{
	if (!parser->ambiguity || !may_spell_an_action(parser->text))
		return;
	const uint32_t offset = (uint32_t)(parser->ambiguity - parser->text);
	parser->latest.span = (struct span){offset, offset + 1};
	awk_fail(parser, "awks differ on where a regular expression starts or ends");
}

bool awk_parse(struct arena *arena, const char *text, action_list *actions,
               struct syntax_error *error)
{
	struct awk_parser parser = {.arena = arena,
	                            .text = text,
	                            .at = text,
	                            .actions = actions,
	                            .error = error,
	                            .previous = AWK_SEMICOLON};

	*actions = (action_list){0};
	*error = (struct syntax_error){0};
	if (setjmp(parser.escape))
		return false;
	awk_engine_run(&parser);
	check_calls(&parser);
	check_ambiguity(&parser);
	return true;
}
