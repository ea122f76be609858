#include "policy/rules/sbpl_text.h"

/* A literal of over 1,025 bytes makes a profile invalid; each byte here takes at most four. */
enum { PIECE_SIZE = 200 };

static void add_literal(struct buffer *out, const char *text, size_t length)
{
	buffer_add_char(out, '"');
	for (size_t i = 0; i < length; i++) {
		const unsigned char byte = (unsigned char)text[i];
		if (byte == '"' || byte == '\\')
			buffer_add_char(out, '\\');
		if (byte < ' ' || byte > '~')
			buffer_printf(out, "\\x%02x", byte);
		else
			buffer_add_char(out, text[i]);
	}
	buffer_add_char(out, '"');
}

void sbpl_add_string(struct buffer *out, const char *text)
{
	const size_t length = strlen(text);

	if (length <= PIECE_SIZE) {
		add_literal(out, text, length);
		return;
	}
	buffer_add_text(out, "(string-append");
	for (size_t at = 0; at < length; at += PIECE_SIZE) {
		buffer_add_char(out, ' ');
		add_literal(out, text + at, length - at < PIECE_SIZE ? length - at : PIECE_SIZE);
	}
	buffer_add_char(out, ')');
}
