#include "base/json_text.h"

static bool is_plain(unsigned char byte)
{
	return byte >= 0x20 && byte < 0x7f && byte != '"' && byte != '\\';
}

/* C1 controls, and what some readers take for the end of a line or a change of direction. */
static bool is_escaped(uint32_t character)
{
	return character < 0xa0 || (character >= 0x2028 && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

void buffer_add_json_bytes(struct buffer *out, const char *text, size_t length)
{
	buffer_add_char(out, '"');
	for (size_t at = 0; at < length;) {
		const size_t start = at;
		while (at < length && is_plain((unsigned char)text[at]))
			at++;
		buffer_add(out, text + start, at - start);
		if (at == length)
			break;

		uint32_t character;
		const size_t size = utf8_decode(text + at, length - at, &character);
		if (size == 0)
			buffer_add_text(out, "\\ufffd");
		else if (character == '"' || character == '\\')
			buffer_add(out, (const char[]){'\\', text[at]}, 2);
		else if (character == '\n')
			buffer_add_text(out, "\\n");
		else if (character == '\t')
			buffer_add_text(out, "\\t");
		else if (is_escaped(character))
			buffer_printf(out, "\\u%04x", character);
		else
			buffer_add(out, text + at, size);
		at += size ? size : 1;
	}
	buffer_add_char(out, '"');
}

void buffer_add_json(struct buffer *out, const char *text)
{
	if (text)
		buffer_add_json_bytes(out, text, strlen(text));
	else
		buffer_add_text(out, "null");
}

void buffer_add_number(struct buffer *out, uint64_t number)
{
	char digits[20];
	size_t at = sizeof digits;

	do
		digits[--at] = (char)('0' + number % 10);
	while (number /= 10);
	buffer_add(out, digits + at, sizeof digits - at);
}
