/* awk's lexemes. */
#include "grammar/awk_grammar.h"
#include "grammar/awk_parser.h"

/*!re2c
	re2c:api = custom;
	re2c:api:style = free-form;
	re2c:define:YYCTYPE = "unsigned char";
	re2c:define:YYPEEK = "(unsigned char)*at";
	re2c:define:YYSKIP = "at++;";
	re2c:define:YYBACKUP = "marker = at;";
	re2c:define:YYRESTORE = "at = marker;";
	re2c:yyfill:enable = 0;

	end = "\x00";
	in_line = [^\n\x00];
	name = [A-Za-z_] [A-Za-z0-9_]*;
	number = ([0-9]+ "."? [0-9]* | "." [0-9]+) ([eE] [+-]? [0-9]+)?;
	class = "[:" [a-z]+ ":]";
	outside_brackets = in_line \ [/[\\] | "\\" in_line;
*/

#define MATCH(token) return parser->at = at, AWK_##token

bool awk_is_assignment(const char *at)
{
	const char *marker;
	/*!re2c
	name "=" { return true; }
	*        { return false; }
	*/
}

void awk_scan_space(struct awk_parser *parser, bool newlines)
{
	for (const char *at = parser->at, *marker;; parser->at = at) {
		/*!re2c
		[ \t\r]+ | "\\" "\r"? "\n" | "#" in_line* { continue; }
		"\n" { if (newlines) continue; return; }
		*    { return; }
		*/
	}
}

/* The end of a regular expression that every awk ends at the same /; else NULL. */
static const char *plain_regex_end(const char *at)
{
	const char *marker;
	/*!re2c
	first = class | in_line \ [/[\]\\^] | "\\" (in_line \ [/[\]]);
	bracket = "[" (first | "^" (first | "^")) (first | "^")* "]";
	(outside_brackets | bracket)* "/" { return at; }
	*                                 { return NULL; }
	*/
}

static const char *likely_regex_end(const char *at)
{
	const char *marker;
	/*!re2c
	member = class | in_line \ [\]\\] | "\\" in_line;
	(outside_brackets | "[" ("^"? "]")? member* "]")* "/" { return at; }
	*                                                     { return NULL; }
	*/
}

static int scan_regex(struct awk_parser *parser)
{
	const char *slash = parser->at, *end = plain_regex_end(slash + 1);

	if (!end && !parser->ambiguity)
		parser->ambiguity = slash;
	if (!end && !(end = likely_regex_end(slash + 1)))
		awk_fail(parser, "a regular expression is never closed");
	parser->at = end;
	return AWK_REGEX;
}

static int scan_operator(struct awk_parser *parser, bool after_operand)
{
	const bool redirects = parser->in_print && !parser->parentheses;
	const char *at = parser->at;
	/*!re2c
	[;\n]                 { MATCH(SEMICOLON); }
	"{"                   { MATCH(OPEN_BRACE); }
	"}"                   { MATCH(CLOSE_BRACE); }
	"("                   { MATCH(OPEN); }
	")"                   { MATCH(CLOSE); }
	"["                   { MATCH(OPEN_BRACKET); }
	"]"                   { MATCH(CLOSE_BRACKET); }
	","                   { MATCH(COMMA); }
	"?"                   { MATCH(QUESTION); }
	":"                   { MATCH(COLON); }
	"$"                   { MATCH(DOLLAR); }
	"!"                   { MATCH(PREFIX); }
	"&&" | "||"           { MATCH(LOGICAL); }
	"~" | "!~"            { MATCH(MEMBERSHIP); }
	"<"                   { MATCH(LESS); }
	">"                   { if (redirects) MATCH(INTO_FILE); MATCH(COMPARISON); }
	[<>=!] "="            { MATCH(COMPARISON); }
	">>"                  { MATCH(INTO_FILE); }
	"|" "&"?              { if (redirects) MATCH(INTO_COMMAND); MATCH(PIPE); }
	([-+*/%^] | "**")? "=" { MATCH(ASSIGN); }
	[*/%^] | "**"         { MATCH(ARITHMETIC); }
	[+-]                  { if (after_operand) MATCH(ARITHMETIC); MATCH(PREFIX); }
	"++" | "--"           { if (after_operand) MATCH(POSTFIX); MATCH(PREFIX); }
	"@"                   { awk_fail(parser, "@ loads code or calls a function by name"); }
	["]                   { awk_fail(parser, "a string is never closed"); }
	*                     { awk_fail(parser, "a character is not part of awk"); }
	*/
}

int awk_scan(struct awk_parser *parser, bool after_operand)
{
	const char *at = parser->at, *marker;

	if (*at == '/' && !after_operand)
		return scan_regex(parser);
	/*!re2c
	end                                      { return AWK_END; }
	"BEGIN" "FILE"? | "END" "FILE"?          { MATCH(PHASE); }
	"function" | "func"                      { MATCH(FUNCTION); }
	"if"                                     { MATCH(IF); }
	"else"                                   { MATCH(ELSE); }
	"while"                                  { MATCH(WHILE); }
	"for"                                    { MATCH(FOR); }
	"do"                                     { MATCH(DO); }
	"break" | "continue" | "next" "file"?    { MATCH(JUMP); }
	"exit" | "return"                        { MATCH(LEAVE); }
	"delete"                                 { MATCH(DELETE); }
	"in"                                     { MATCH(MEMBERSHIP); }
	"getline"                                { MATCH(GETLINE); }
	"print" "f"?                             { MATCH(PRINT); }
	name                                     { if (*at == '(') MATCH(CALLED); MATCH(NAME); }
	number                                   { MATCH(NUMBER); }
	["] (in_line \ ["\\] | "\\" [^\x00])* ["] { MATCH(STRING); }
	// gawk reads 0xasystem as 0xa and system.
	number [A-Za-z_] | name "\\" { awk_fail(parser, "awks split this word differently"); }
	'_"'                         { awk_fail(parser, "a translated string reads a catalogue"); }
	*                            { return scan_operator(parser, after_operand); }
	*/
}
