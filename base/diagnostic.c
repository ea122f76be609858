#include "base/diagnostic.h"

#include <stdlib.h>
#include <unistd.h>

enum { CONTEXT_BYTES = 60, MARKED_BYTES = 120 };

static bool continues_character(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

struct position diagnostic_position(const char *text, size_t length, size_t offset)
{
	struct position position = {1, 1};

	for (size_t i = 0; i < offset && i < length; i++) {
		if (text[i] == '\n')
			position = (struct position){position.line + 1, 1};
		else if (!continues_character(text[i]))
			position.column++;
	}
	return position;
}

const char *origin_text(struct arena *arena, struct origin origin)
{
	if (!origin.file)
		return "built-in";
	return origin.line ? arena_printf(arena, "%s:%u", origin.file, origin.line) : origin.file;
}

/* Terminal columns, without a locale: combining marks take none, CJK and emoji two. */
static size_t columns_of(uint32_t character)
{
	static const uint32_t ranges[][3] = {
		{0x300, 0x36f, 0},     {0x1100, 0x115e, 2},   {0x2e80, 0xa4cf, 2},
		{0xac00, 0xd7a3, 2},   {0xf900, 0xfaff, 2},   {0xff00, 0xff60, 2},
		{0x1f300, 0x1faff, 2}, {0x20000, 0x3fffd, 2},
	};

	for (size_t i = 0; i < COUNT_OF(ranges); i++)
		if (character >= ranges[i][0] && character <= ranges[i][1])
			return ranges[i][2];
	return 1;
}

/* Adds the text escaped, and returns how wide it shows. */
static size_t add_measured(struct buffer *out, const char *text, size_t length)
{
	size_t at = out->length, columns = 0;

	buffer_add_visible(out, text, length);
	while (at < out->length) {
		uint32_t character;
		at += utf8_decode(out->bytes + at, out->length - at, &character);
		columns += columns_of(character);
	}
	return columns;
}

/* The end of the line, or of `most` bytes of it, from an offset. */
static size_t reach(const char *text, size_t length, size_t from, size_t most)
{
	size_t to = from;

	while (to < length && text[to] != '\n' &&
	       (to - from < most || (continues_character(text[to]) && to - from < most + 3)))
		to++;
	return to;
}

void buffer_add_excerpt(struct buffer *out, const char *text, size_t length, struct span span,
                        bool colour)
{
	const size_t start = span.start < length ? span.start : length;
	const size_t wanted = span.end > start ? span.end - start : 0;
	const size_t end =
		reach(text, length, start, wanted < MARKED_BYTES ? wanted : MARKED_BYTES);
	const size_t last = reach(text, length, end, CONTEXT_BYTES);
	size_t first = start;

	while (first > 0 && text[first - 1] != '\n' && start - first < CONTEXT_BYTES)
		first--;
	while (first < start && continues_character(text[first]))
		first++;

	const char *lead = first > 0 && text[first - 1] != '\n' ? "  ..." : "  ";
	buffer_add_text(out, lead);
	const size_t indent = strlen(lead) + add_measured(out, text + first, start - first);
	const size_t width = add_measured(out, text + start, end - start);
	buffer_add_visible(out, text + end, last - end);
	buffer_add_text(out, last < length && text[last] != '\n' ? "...\n" : "\n");
	buffer_printf(out, "%*s%s^", (int)indent, "", colour ? "\033[1;31m" : "");
	for (size_t i = 1; i < width; i++)
		buffer_add_char(out, '~');
	buffer_add_text(out, colour ? "\033[0m\n" : "\n");
}

bool diagnostic_wants_colour(int descriptor)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return !(refusal && *refusal) && !(terminal && text_equal(terminal, "dumb")) &&
	       isatty(descriptor);
}
