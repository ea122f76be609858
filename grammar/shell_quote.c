/* The four kinds of quotes. */
#include "grammar/shell_word.h"

#include <stdlib.h>

void shell_read_single_quotes(struct word_builder *builder, const char *start)
{
	struct shell_parser *parser = builder->parser;
	const char *text = parser->source.at, *close = strchr(text, '\'');

	if (!close)
		shell_fail_unclosed(parser, start, "'");
	parser->source.at = close + 1;
	shell_add_text(builder, QUOTE_SINGLE, start, text, (size_t)(close - text));
}

void shell_read_double_quotes(struct word_builder *builder, const char *start,
                              const struct context *outer, enum quoting quoting)
{
	struct shell_parser *parser = builder->parser;
	const unsigned kept = outer->flags & (IN_HERE_DOCUMENT | IN_ARITHMETIC |
	                                      (outer->flags & UNDER_QUOTES ? IN_BRACES : 0));
	const struct context inside = {
		.stops = "\"", .flags = IN_STRING | UNDER_QUOTES | kept, .quoting = quoting};
	const bool first = !builder->last;

	if (!shell_scan_character(&parser->source.at, '"')) {
		shell_read_parts(builder, &inside);
		if (!shell_scan_character(&parser->source.at, '"'))
			shell_fail_unclosed(parser, start, "\"");
	} else {
		shell_add_text(builder, quoting, start, "", 0);
	}

	const struct span span = shell_span_from(parser, start);
	if (quoting == QUOTE_LOCALE)
		shell_note(parser, BASH_ONLY | (outer->flags & UNDER_QUOTES ? DOUBTFUL : 0),
		           "$\"…\" quoting", span);
	/* bash drops these quotes before it expands: "${x-"$"(date)}" runs date. */
	if ((outer->flags & WEAK_APOSTROPHES) && !(outer->flags & IN_ARITHMETIC) &&
	    !(first && *parser->source.at == '}'))
		shell_note(parser, DOUBTFUL, "quotes around a part of the word in \"${…}\"", span);
}

static unsigned long digits_value(const char *start, const char *end, int base)
{
	char digits[9] = {0};

	memcpy(digits, start, (size_t)(end - start));
	return strtoul(digits, NULL, base);
}

static void add_utf8(struct buffer *out, unsigned long character)
{
	static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
	int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

	buffer_add_char(out, (char)(leads[following] | character >> 6 * following));
	while (following-- > 0)
		buffer_add_char(out, (char)(0x80 | (character >> 6 * following & 0x3f)));
}

static void decode_escape(struct shell_parser *parser, struct buffer *out, enum ansi_c_piece piece,
                          const char *start)
{
	static const char letters[] = "abeEfnrtv\\'\"?", values[] = "\a\b\033\033\f\n\r\t\v\\'\"?";
	const char *end = parser->source.at;
	const struct span span = shell_span_from(parser, start);

	if (piece == ANSI_C_LETTER) {
		buffer_add_char(out, values[strchr(letters, start[1]) - letters]);
	} else if (piece == ANSI_C_OCTAL) {
		buffer_add_char(out, (char)digits_value(start + 1, end, 8));
	} else if (piece == ANSI_C_HEX) {
		buffer_add_char(out, (char)digits_value(start + 2, end, 16));
	} else if (piece == ANSI_C_UNICODE) {
		add_utf8(out, digits_value(start + 2, end, 16));
		shell_note(parser, DOUBTFUL, "a \\u escape, which depends on the locale", span);
	} else if (piece == ANSI_C_CONTROL) {
		buffer_add_char(out, (char)(start[2] & 0x1f));
		shell_note(parser, DOUBTFUL, "a \\c escape", span);
	} else {
		buffer_add(out, start, 2);
		shell_note(parser, strchr("cx\n", start[1]) ? DOUBTFUL : NOT_ZSH,
		           "an unknown escape", span);
	}
}

void shell_read_ansi_c(struct word_builder *builder, const char *start, const struct context *outer)
{
	struct shell_parser *parser = builder->parser;
	struct buffer decoded = {.arena = parser->arena};

	for (;;) {
		const char *at = parser->source.at;
		const enum ansi_c_piece piece = shell_scan_ansi_c(&parser->source.at);

		if (piece == ANSI_C_END)
			shell_fail_unclosed(parser, start, "$'");
		if (piece == ANSI_C_CLOSE)
			break;
		if (piece == ANSI_C_PLAIN)
			buffer_add_char(&decoded, *at);
		else
			decode_escape(parser, &decoded, piece, at);
	}

	const char *text = buffer_text(&decoded);
	const struct span span = shell_span_from(parser, start);
	shell_add_text(builder, QUOTE_ANSI_C, start, text, strlen(text));
	shell_note(parser, NOT_POSIX, "$'…' quoting", span);
	if (strlen(text) < decoded.length)
		shell_note(parser, NOT_ZSH, "a NUL in $'…'", span);
	if (strpbrk(text, "\001\177"))
		shell_note(parser, DOUBTFUL, "a byte that bash uses as its own marker", span);
	/* There bash expands the decoded text again, also if the quotes are around a $(…). */
	if ((outer->flags & UNDER_QUOTES) ||
	    ((outer->flags & (IN_BRACES | IN_GROUP)) && parser->substitutions))
		shell_note(parser, text[strspn(text, " \t\r\n")] ? DOUBTFUL : NOT_ZSH,
		           "$'…' inside \"${…}\" or arithmetic", span);
}
