/* sed's language has no nesting but a count of braces, so scanners are all that it needs. */
#include "grammar/sed.h"

/* BSD's sed reads a longer line in pieces, and takes each as a line. */
enum { BSD_LINE_LIMIT = 2046 };

struct sed_parser {
	struct arena *arena;
	const char *text, *at;
	enum sed_dialect dialect;
	size_t open_blocks;
	struct sed_script *script;
	struct syntax_error *error;
};

/*!re2c
	re2c:api = custom;
	re2c:api:style = free-form;
	re2c:define:YYCTYPE = "unsigned char";
	re2c:define:YYPEEK = "(unsigned char)*parser->at";
	re2c:define:YYSKIP = "parser->at++;";
	re2c:define:YYBACKUP = "marker = parser->at;";
	re2c:define:YYRESTORE = "parser->at = marker;";
	re2c:yyfill:enable = 0;

	end = "\x00";
	blank = [ \t];
	number = [0-9]+;
	in_line = [^\n\x00];
*/

static struct span span_from(const struct sed_parser *parser, const char *start)
{
	return (struct span){(uint32_t)(start - parser->text), (uint32_t)(parser->at - parser->text)};
}

static bool fail(struct sed_parser *parser, const char *start, const char *message)
{
	parser->at = *start ? start + 1 : start;
	*parser->error = (struct syntax_error){.message = message, .span = span_from(parser, start)};
	return false;
}

static void skip(struct sed_parser *parser, const char *characters)
{
	parser->at += strspn(parser->at, characters);
}

static void skip_line(struct sed_parser *parser)
{
	parser->at += strcspn(parser->at, "\n");
}

static void add_action(struct sed_parser *parser, enum action_kind kind, const char *what,
                       const char *path, const char *start)
{
	VECTOR_PUSH(parser->arena, parser->script->actions,
	            (struct action){kind, what, path, span_from(parser, start)});
}

/* After the [. Neither a backslash nor the delimiter is special in there. */
static bool read_bracket(struct sed_parser *parser)
{
	const char *open = parser->at - 1, *marker;

	parser->at += *parser->at == '^';
	parser->at += *parser->at == ']';
	for (;;) {
		/*!re2c
		"]"                                      { return true; }
		"[:" [a-z]+ ":]"                         { continue; }
		"[." [^.[\]\n\x00]+ ".]"                 { continue; }
		"[=" [^=[\]\n\x00]+ "=]"                 { continue; }
		"[" [:.=] | "[[" [:.=] | "\n" | end      { break; }
		*                                        { continue; }
		*/
	}
	return fail(parser, open, "a bracket expression is unclosed or malformed");
}

/* Up to and past the closing delimiter. */
static bool read_delimited(struct sed_parser *parser, char delimiter, bool has_brackets)
{
	const char *open = parser->at - 1;

	while (*parser->at && *parser->at != '\n') {
		const char next = *parser->at++;

		if (next == delimiter)
			return true;
		if (next == '\\' && *parser->at)
			parser->at++;
		else if (next == '[' && has_brackets && !read_bracket(parser))
			return false;
	}
	return fail(parser, open, "a delimiter is never closed");
}

/* Reads a delimiter and the text up to its next use; NUL on an error. */
static char read_first_field(struct sed_parser *parser, bool has_brackets)
{
	const char delimiter = *parser->at;

	if ((unsigned char)delimiter >= 0x80 || strchr("\n\\[]", delimiter))
		return fail(parser, parser->at, "this can't be a delimiter");
	parser->at++;
	return read_delimited(parser, delimiter, has_brackets) ? delimiter : '\0';
}

static bool read_regex_address(struct sed_parser *parser)
{
	if (!read_first_field(parser, true))
		return false;
	skip(parser, " \tIM");
	return true;
}

/* There may be none. */
static bool read_address(struct sed_parser *parser)
{
	const char *start = parser->at, *marker;
	/*!re2c
	number (blank* "~" blank* number)? | [+~] number | "$" { return true; }
	"/"  { parser->at = start; return read_regex_address(parser); }
	"\\" { return read_regex_address(parser); }
	*    { parser->at = start; return true; }
	*/
}

static bool read_addresses(struct sed_parser *parser)
{
	if (!read_address(parser))
		return false;
	skip(parser, " \t");
	if (*parser->at == ',') {
		parser->at++;
		skip(parser, " \t");
		if (!read_address(parser))
			return false;
	}
	skip(parser, " \t!");
	return true;
}

static bool read_end(struct sed_parser *parser)
{
	skip(parser, " \t");
	if (parser->at[0] == '\r' && parser->at[1] == '\n')
		return fail(parser, parser->at, "a line ends in CR LF");
	return strchr("\n;}#", *parser->at) || fail(parser, parser->at, "text follows a command");
}

/* The name is all the rest of the line, ; and } included. */
static bool read_file_name(struct sed_parser *parser, enum action_kind kind, const char *command)
{
	skip(parser, " \t");
	const char *name = parser->at;

	skip_line(parser);
	if ((unsigned char)*name < ' ' || strchr(" \t\r\\", parser->at[-1]))
		return fail(parser, name, "a file's name is missing, or ends in a blank, CR or backslash");
	add_action(parser, kind, arena_strndup(parser->arena, command, 1),
	           arena_strndup(parser->arena, name, (size_t)(parser->at - name)), command);
	return true;
}

static bool read_substitution(struct sed_parser *parser)
{
	const char delimiter = read_first_field(parser, true);

	if (!delimiter || !read_delimited(parser, delimiter, false))
		return false;
	for (;;) {
		const char *flag = parser->at;
		/*!re2c
		[gpiImM0-9] | blank | "\r" { continue; }
		"e" { add_action(parser, ACTION_RUN, "s///e", NULL, flag); continue; }
		"w" { return read_file_name(parser, ACTION_WRITE, flag); }
		*   { parser->at = flag; return read_end(parser); }
		*/
	}
}

static bool read_transliteration(struct sed_parser *parser)
{
	const bool has_brackets = parser->dialect == SED_BSD;
	const char delimiter = read_first_field(parser, has_brackets);

	return delimiter && read_delimited(parser, delimiter, has_brackets) && read_end(parser);
}

/* The text of a, i, c and e: to the first newline without a backslash before it. */
static bool read_text(struct sed_parser *parser)
{
	skip(parser, " \t");
	const char *start = parser->at, *marker;

	if (*start == '\n' || !*start)
		return fail(parser, start, "a, i or c has no text");
	if (parser->dialect == SED_BSD && !text_starts_with(start, "\\\n"))
		return fail(parser, start, "BSD sed wants a backslash and a new line before the text");
	for (;;) {
		const char *piece = parser->at;
		/*!re2c
		"\\\n"     { continue; }
		"\\\\\n"   { break; }
		"\n" | end { parser->at = piece; return true; }
		*          { continue; }
		*/
	}
	return fail(parser, start, "versions of sed differ on text that ends in two backslashes");
}

/* To BSD it is the rest of the line. Versions of GNU's differ on whether # and } end it. */
static bool read_label(struct sed_parser *parser)
{
	const char *start = parser->at, *marker;

	if (parser->dialect == SED_BSD) {
		skip_line(parser);
		return true;
	}
	skip(parser, " \t");
	/*!re2c
	[A-Za-z0-9_.-]* "}"* [ \t;\n\x00] {
		parser->at--;
		while (parser->at[-1] == '}')
			parser->at--;
		return true;
	}
	* { return fail(parser, start, "a label holds more than letters and digits"); }
	*/
}

static bool read_execution(struct sed_parser *parser, const char *start)
{
	add_action(parser, ACTION_RUN, "e", NULL, start);
	skip(parser, " \t");
	return *parser->at == '\n' || !*parser->at || read_text(parser);
}

static bool close_block(struct sed_parser *parser, const char *start)
{
	if (!parser->open_blocks)
		return fail(parser, start, "a } closes no {");
	parser->open_blocks--;
	return read_end(parser);
}

static bool read_command(struct sed_parser *parser)
{
	const char *start = parser->at;

	if (!strchr("{}#dpqQ", *start))
		parser->script->only_selects = false;
	/*!re2c
	"{"                   { parser->open_blocks++; return true; }
	"}"                   { return close_block(parser, start); }
	"#"                   { skip_line(parser); return true; }
	[=dDFgGhHnNpPxz]      { return read_end(parser); }
	[lqQ] blank* number?  { return read_end(parser); }
	[:btTv]               { return read_label(parser); }
	[aic]                 { return read_text(parser); }
	"e"                   { return read_execution(parser, start); }
	[rR]                  { return read_file_name(parser, ACTION_READ, start); }
	[wW]                  { return read_file_name(parser, ACTION_WRITE, start); }
	"s"                   { return read_substitution(parser); }
	"y"                   { return read_transliteration(parser); }
	*                     { return fail(parser, start, "a command is missing or unknown"); }
	*/
}

static bool check_line_lengths(struct sed_parser *parser)
{
	for (const char *line = parser->text; *line; line += *line == '\n') {
		const size_t length = strcspn(line, "\n");

		if (length > BSD_LINE_LIMIT)
			return fail(parser, line, "a line is too long for BSD sed");
		line += length;
	}
	return true;
}

bool sed_parse(struct arena *arena, const char *text, enum sed_dialect dialect,
               struct sed_script *script, struct syntax_error *error)
{
	static const char separators[] = " \t\n\r\f\v;";
	struct sed_parser parser = {arena, text, text, dialect, 0, script, error};

	*script = (struct sed_script){.only_selects = true};
	if (dialect == SED_BSD && !check_line_lengths(&parser))
		return false;
	for (skip(&parser, separators); *parser.at; skip(&parser, separators))
		if (!read_addresses(&parser) || !read_command(&parser))
			return false;
	return !parser.open_blocks || fail(&parser, parser.at, "a { is never closed");
}
