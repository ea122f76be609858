#include "grammar/git_config.h"

struct config_parser {
	struct arena *arena;
	const char *text, *at;
	struct git_setting setting; /* keeps the section that is open */
	struct buffer scratch;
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
	newline = "\r"? "\n";
	space = [ \t\r];
	in_line = [^\n\x00];
	key = [A-Za-z] [A-Za-z0-9-]*;
	section = [A-Za-z0-9.-]+;
	subsection = ["] ([^"\\\n\x00] | "\\" in_line)* ["];
*/

static struct span span_from(const struct config_parser *parser, const char *start)
{
	return (struct span){(uint32_t)(start - parser->text), (uint32_t)(parser->at - parser->text)};
}

static bool fail(struct config_parser *parser, const char *start, const char *message)
{
	parser->at = *start ? start + 1 : start;
	*parser->error = (struct syntax_error){.message = message, .span = span_from(parser, start)};
	return false;
}

static char *in_lower_case(struct arena *arena, const char *text, size_t length)
{
	char *copy = arena_strndup(arena, text, length);

	for (char *letter = copy; *letter; letter++)
		if (*letter >= 'A' && *letter <= 'Z')
			*letter = (char)(*letter - 'A' + 'a');
	return copy;
}

static const char *scratch_copy(struct config_parser *parser, size_t length)
{
	return arena_strndup(parser->arena, buffer_text(&parser->scratch), length);
}

/* git joins all parts with dots, so [a.b "c"] is section a with subsection b.c. */
static void open_section(struct config_parser *parser, const char *name)
{
	const size_t length = strcspn(name, " \t\r]");
	char *section = in_lower_case(parser->arena, name, length);
	char *dot = strchr(section, '.');

	parser->setting = (struct git_setting){.section = section, .subsection = dot ? dot + 1 : NULL};
	if (dot)
		*dot = '\0';
	if (name[length] == ']')
		return;
	parser->scratch.length = 0;
	if (dot)
		buffer_printf(&parser->scratch, "%s.", dot + 1);
	for (const char *at = strchr(name, '"') + 1; *at != '"'; at++)
		buffer_add_char(&parser->scratch, *(*at == '\\' ? ++at : at));
	parser->setting.subsection = scratch_copy(parser, parser->scratch.length);
}

/* After the =. Stops before the end of the line. */
static bool read_value(struct config_parser *parser)
{
	struct buffer *value = &parser->scratch;
	size_t kept = 0; /* the length without unquoted space at the end */
	bool quoted = false;

	for (value->length = 0;;) {
		const char *start = parser->at, *marker;
		/*!re2c
		newline | end { parser->at = start; break; }
		space         { if (quoted || value->length)
		                        buffer_add_char(value, *start);
		                kept = quoted ? value->length : kept;
		                continue; }
		[;#]          { if (!quoted) {
		                        parser->at += strcspn(parser->at, "\n");
		                        break;
		                }
		                buffer_add_char(value, *start);
		                goto keep; }
		["]           { quoted = !quoted; goto keep; }
		"\\" newline  { goto keep; }
		"\\" end      { parser->at--; goto keep; }
		"\\" [\\"]    { buffer_add_char(value, start[1]); goto keep; }
		"\\" [tbn]    { buffer_add_text(value, start[1] == 't' ? "\t" : start[1] == 'b' ? "\b" : "\n");
		                goto keep; }
		"\\"          { return fail(parser, start, "unknown escape"); }
		*             { buffer_add_char(value, *start); goto keep; }
		*/
	keep:
		kept = value->length;
	}
	parser->setting.value = scratch_copy(parser, kept);
	return !quoted || fail(parser, parser->at, "a quote is left open");
}

static bool read_setting(struct config_parser *parser, const char *key)
{
	if (!parser->setting.section)
		return fail(parser, key, "a key comes before any section");
	parser->setting.key = in_lower_case(parser->arena, key, (size_t)(parser->at - key));
	parser->setting.value = NULL;
	parser->at += strspn(parser->at, " \t");

	const char *start = parser->at;
	/*!re2c
	"="           { return read_value(parser); }
	newline | end { parser->at = start; return true; }
	*             { return fail(parser, start, "expected = or the end of the line"); }
	*/
}

bool git_config_parse(struct arena *arena, const char *text, git_settings *settings,
                      struct syntax_error *error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct config_parser state = {
		.arena = arena, .text = text, .at = text, .scratch.arena = arena, .error = error};
	struct config_parser *parser = &state;

	if (text_starts_with(text, byte_order_mark))
		parser->at += strlen(byte_order_mark);
	for (;;) {
		const char *start = parser->at, *marker;
		/*!re2c
		end                                  { return true; }
		(space | "\n")+ | [;#] in_line*      { continue; }
		"[" section (space+ subsection)? "]" { open_section(parser, start + 1); continue; }
		"["                                  { return fail(parser, start, "malformed section"); }
		key                                  { if (!read_setting(parser, start))
		                                               return false;
		                                       parser->setting.span = span_from(parser, start);
		                                       VECTOR_PUSH(arena, *settings, parser->setting);
		                                       continue; }
		*                                    { return fail(parser, start, "expected a section or a key"); }
		*/
	}
}

bool git_config_parse_name(struct arena *arena, const char *name, size_t length,
                           struct git_setting *setting)
{
	const char *copy = arena_strndup(arena, name, length);
	const char *first = strchr(copy, '.'), *last = strrchr(copy, '.');

	if (!first)
		return false;
	*setting = (struct git_setting){
		.section = in_lower_case(arena, copy, (size_t)(first - copy)),
		.subsection = first == last ? NULL : arena_strndup(arena, first + 1, (size_t)(last - first - 1)),
		.key = in_lower_case(arena, last + 1, strlen(last + 1)),
	};
	return true;
}
