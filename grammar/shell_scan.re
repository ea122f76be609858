/* The shell's lexemes; see shell_scan.h. */
#include "grammar/shell_scan.h"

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
	any = [^\x00];
	c = ("\\\n")*;
	blank = [ \t] | "\\\n";
	name = [A-Za-z_] (c [A-Za-z0-9_])*;
	number = [0-9] (c [0-9])*;
	special = [@*#?$!-];
	hex = [0-9A-Fa-f];
*/

#define MATCH(result) return *cursor = at, (result)

void shell_scan_blanks(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	blank+ { *cursor = at; return; }
	*      { return; }
	*/
}

void shell_scan_continuations(const char **cursor)
{
	while ((*cursor)[0] == '\\' && (*cursor)[1] == '\n')
		*cursor += 2;
}

bool shell_scan_character(const char **cursor, char wanted)
{
	const char *at = *cursor;

	shell_scan_continuations(&at);
	if (*at != wanted)
		return false;
	*cursor = at + 1;
	return true;
}

#define SYMBOL(name) ((struct symbol){.kind = SYMBOL_##name})
#define REDIRECT(name, tabs) ((struct symbol){SYMBOL_REDIRECT, REDIRECT_##name, tabs, NULL})

static struct symbol scan_operator(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	end             { return SYMBOL(END); }
	"\n"            { MATCH(SYMBOL(NEWLINE)); }
	";"             { MATCH(SYMBOL(SEMICOLON)); }
	"&"             { MATCH(SYMBOL(AMPERSAND)); }
	"&" c "&"       { MATCH(SYMBOL(AND)); }
	"|" c "|"       { MATCH(SYMBOL(OR)); }
	"|"             { MATCH(SYMBOL(PIPE)); }
	"|" c "&"       { MATCH(SYMBOL(PIPE_BOTH)); }
	"("             { MATCH(SYMBOL(OPEN)); }
	")"             { MATCH(SYMBOL(CLOSE)); }
	";" c ";"       { MATCH(SYMBOL(CASE_BREAK)); }
	";" c "&"       { MATCH(SYMBOL(CASE_FALL_THROUGH)); }
	";" c ";" c "&" { MATCH(SYMBOL(CASE_TEST_NEXT)); }
	"<"             { MATCH(REDIRECT(READ, false)); }
	">"             { MATCH(REDIRECT(WRITE, false)); }
	">" c "|"       { MATCH(REDIRECT(CLOBBER, false)); }
	">" c ">"       { MATCH(REDIRECT(APPEND, false)); }
	"<" c ">"       { MATCH(REDIRECT(READ_WRITE, false)); }
	"<" c "&"       { MATCH(REDIRECT(DUP_READ, false)); }
	">" c "&"       { MATCH(REDIRECT(DUP_WRITE, false)); }
	"&" c ">"       { MATCH(REDIRECT(BOTH, false)); }
	"&" c ">" c ">" { MATCH(REDIRECT(BOTH_APPEND, false)); }
	"<" c "<"       { MATCH(REDIRECT(HERE_DOC, false)); }
	"<" c "<" c "-" { MATCH(REDIRECT(HERE_DOC, true)); }
	"<" c "<" c "<" { MATCH(REDIRECT(HERE_STRING, false)); }
	[<>] c "("      { return SYMBOL(WORD); }
	*               { return SYMBOL(WORD); }
	*/
}

/* Where the 2 of 2> or the {name} of {name}> ends. */
static const char *redirect_prefix_end(const char *at)
{
	const char *marker;
	/*!re2c
	prefix = number | "{" c name c "}";
	prefix c [<>]       { return at - 1; }
	prefix c [<>] c "(" { return NULL; }
	*                   { return NULL; }
	*/
}

struct symbol shell_scan_symbol(const char **cursor)
{
	const char *prefix_end = redirect_prefix_end(*cursor);

	if (prefix_end)
		*cursor = prefix_end;
	struct symbol symbol = scan_operator(cursor);
	symbol.prefix_end = prefix_end;
	return symbol;
}

enum piece shell_scan_piece(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	end                            { return PIECE_END; }
	[A-Za-z0-9_.,%^~\x80-\xff-]+   { MATCH(PIECE_PLAIN); }
	"\\\n"                         { MATCH(PIECE_CONTINUATION); }
	"\\" any                       { MATCH(PIECE_ESCAPE); }
	"'"                            { MATCH(PIECE_SINGLE_QUOTE); }
	["]                            { MATCH(PIECE_DOUBLE_QUOTE); }
	"`"                            { MATCH(PIECE_BACKQUOTE); }
	"$" c "'"                      { MATCH(PIECE_ANSI_C_QUOTE); }
	"$" c ["]                      { MATCH(PIECE_LOCALE_QUOTE); }
	"$" c (name | [0-9] | special) { MATCH(PIECE_PARAMETER); }
	"$" c "{"                      { MATCH(PIECE_BRACED_PARAMETER); }
	"$" c "("                      { MATCH(PIECE_SUBSTITUTION); }
	"$" c "["                      { MATCH(PIECE_BRACKET_ARITHMETIC); }
	[<>] c "("                     { MATCH(PIECE_PROCESS); }
	[?*+@!] c "("                  { MATCH(PIECE_EXTGLOB); }
	*                              { MATCH(PIECE_CHARACTER); }
	*/
}

enum ansi_c_piece shell_scan_ansi_c(const char **cursor)
{
	const char *at = *cursor;
	/*!re2c
	end                             { return ANSI_C_END; }
	"'"                             { MATCH(ANSI_C_CLOSE); }
	"\\" [abeEfnrtv\\'"?]           { MATCH(ANSI_C_LETTER); }
	"\\" [0-7]{1,3}                 { MATCH(ANSI_C_OCTAL); }
	"\\x" hex{1,2}                  { MATCH(ANSI_C_HEX); }
	"\\u" hex{1,4} | "\\U" hex{1,8} { MATCH(ANSI_C_UNICODE); }
	"\\c" [^\x00'\\]                { MATCH(ANSI_C_CONTROL); }
	"\\" any                        { MATCH(ANSI_C_UNKNOWN); }
	*                               { MATCH(ANSI_C_PLAIN); }
	*/
}

bool shell_scan_name(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	name { MATCH(true); }
	*    { return false; }
	*/
}

bool shell_scan_parameter_name(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	c (name | number | special) { MATCH(true); }
	*                           { return false; }
	*/
}

bool shell_scan_time_options(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	portable = blank+ "-" c "p";
	last = blank+ "-" c "-";
	(portable | last | portable last) c [ \t\n;&|()<>\x00] { *cursor = at - 1; return true; }
	*                                                      { return false; }
	*/
}

enum assignment_sign shell_scan_assignment_sign(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	c "="       { MATCH(SIGN_SET); }
	c "+" c "=" { MATCH(SIGN_APPEND); }
	*           { return SIGN_NONE; }
	*/
}

static enum parameter_form scan_form(const char **cursor)
{
	const char *at = *cursor, *marker;
	/*!re2c
	"}"            { return PARAMETER_PLAIN; }
	(":" c)? "-"   { MATCH(PARAMETER_DEFAULT); }
	(":" c)? "="   { MATCH(PARAMETER_ASSIGN); }
	(":" c)? "?"   { MATCH(PARAMETER_ERROR); }
	(":" c)? "+"   { MATCH(PARAMETER_ALTERNATIVE); }
	"#" (c "#")?   { MATCH(PARAMETER_TRIM_PREFIX); }
	"%" (c "%")?   { MATCH(PARAMETER_TRIM_SUFFIX); }
	"/" (c "/")?   { MATCH(PARAMETER_REPLACE); }
	"^" (c "^")?   { MATCH(PARAMETER_UPPER); }
	"," (c ",")?   { MATCH(PARAMETER_LOWER); }
	"~" (c "~")?   { MATCH(PARAMETER_TOGGLE); }
	":"            { MATCH(PARAMETER_SUBSTRING); }
	"@"            { MATCH(PARAMETER_TRANSFORM); }
	[@*] c "}"     { *cursor = at - 1; return PARAMETER_NAMES; }
	":" c "}"      { return PARAMETER_INVALID; }
	*              { return PARAMETER_INVALID; }
	*/
}

void shell_scan_parameter_operator(const char **cursor, struct parameter *parameter)
{
	shell_scan_continuations(cursor);
	const char *start = *cursor;

	parameter->form = scan_form(cursor);
	if (*cursor > start + 1 && parameter->form != PARAMETER_NAMES) {
		parameter->colon = *start == ':';
		parameter->doubled = *start != ':';
	}
}

const char *shell_scan_zsh_extension(const char *at)
{
	const char *marker;
	/*!re2c
	parameter = "$" c (name | [0-9] | special);
	parameter c "["                     { return "a subscript after $name"; }
	parameter c ":" c [A-Za-z&]         { return "a modifier after $name"; }
	"$" c (name c)? [\x80-\xff]         { return "a name that is not ASCII"; }
	"$" c [0-9] c [0-9]                 { return "$ and several digits"; }
	"$" c [=~^+]                        { return "$=, $~, $^ or $+"; }
	"$" c "#" c ([A-Za-z0-9_{(=~^+\x80-\xff] | special) { return "$#name"; }
	"<" c (number c)? "-" c (number c)? ">" { return "a range of numbers in < >"; }
	[>&] (c [>&])* c "!"                { return "! after > or &"; }
	">" c ">" c [&|]                    { return "& or | after >>"; }
	*                                   { return NULL; }
	*/
}
