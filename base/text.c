#include "base/text.h"

void buffer_add(struct buffer *buffer, const void *bytes, size_t length)
{
	if (!buffer->bytes || length >= buffer->capacity - buffer->length) {
		const size_t capacity = (buffer->length + length) * 2 + 16;
		char *larger = arena_alloc(buffer->arena, capacity, 1);
		if (buffer->bytes)
			memcpy(larger, buffer->bytes, buffer->length);
		buffer->bytes = larger;
		buffer->capacity = capacity;
	}
	if (length)
		memcpy(buffer->bytes + buffer->length, bytes, length);
	buffer->length += length;
}

void buffer_add_char(struct buffer *buffer, char byte)
{
	if (buffer->bytes && buffer->length + 1 < buffer->capacity)
		buffer->bytes[buffer->length++] = byte;
	else
		buffer_add(buffer, &byte, 1);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *text = arena_vprintf(buffer->arena, format, values);
	va_end(values);
	buffer_add_text(buffer, text);
}

const char *buffer_text(struct buffer *buffer)
{
	if (!buffer->bytes)
		return "";
	buffer->bytes[buffer->length] = '\0';
	return buffer->bytes;
}

size_t utf8_decode(const char *text, size_t length, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const unsigned char *bytes = (const unsigned char *)text;

	if (length == 0)
		return 0;
	*character = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	const size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > length)
		return 0;
	uint32_t value = bytes[0] & (0x7fU >> size);
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3fU);
	}
	if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
		return 0;
	*character = value;
	return size;
}

bool utf8_is_valid(const char *text, size_t length)
{
	uint32_t character;

	for (size_t at = 0, size; at < length; at += size) {
		size = utf8_decode(text + at, length - at, &character);
		if (size == 0)
			return false;
	}
	return true;
}

/* Controls, and characters that reorder text, take no room or pass for a space. */
static bool can_disguise(uint32_t character)
{
	static const uint32_t ranges[][2] = {
		{0x00, 0x1f},     {0x7f, 0xa0},     {0xad, 0xad},       {0x34f, 0x34f},
		{0x61c, 0x61c},   {0x115f, 0x1160}, {0x1680, 0x1680},   {0x180b, 0x180f},
		{0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f},   {0x2800, 0x2800},
		{0x3000, 0x3000}, {0x3164, 0x3164}, {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},
		{0xffa0, 0xffa0}, {0xfff9, 0xfffb}, {0xe0000, 0xe0fff},
	};

	for (size_t i = 0; i < COUNT_OF(ranges) && character >= ranges[i][0]; i++)
		if (character <= ranges[i][1])
			return true;
	return false;
}

void buffer_add_visible(struct buffer *buffer, const char *text, size_t length)
{
	for (size_t at = 0; at < length;) {
		uint32_t character;
		const size_t size = utf8_decode(text + at, length - at, &character);

		if (size && !can_disguise(character))
			buffer_add(buffer, text + at, size);
		else if (size > 1)
			buffer_printf(buffer, "\\u{%04x}", character);
		else if (character == '\n')
			buffer_add_text(buffer, "\\n");
		else if (character == '\t')
			buffer_add_text(buffer, "\\t");
		else if (character == '\r')
			buffer_add_text(buffer, "\\r");
		else
			buffer_printf(buffer, "\\x%02x", character);
		at += size ? size : 1;
	}
}

const char *text_visible(struct arena *arena, const char *text)
{
	struct buffer out = {.arena = arena};

	buffer_add_visible(&out, text, strlen(text));
	return buffer_text(&out);
}

const char *text_shell_quoted(struct arena *arena, const char *text)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
	struct buffer out = {.arena = arena};

	if (*text && !text[strspn(text, plain)])
		return text;
	buffer_add_char(&out, '\'');
	for (; *text; text++) {
		if (*text == '\'')
			buffer_add_text(&out, "'\"'\"'");
		else
			buffer_add_char(&out, *text);
	}
	buffer_add_char(&out, '\'');
	return buffer_text(&out);
}

bool text_ends_with(const char *text, const char *suffix)
{
	const size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && text_equal(text + length - tail, suffix);
}

bool text_is_one_of(const char *text, const char *const *choices, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (*text == *choices[i] && text_equal(text, choices[i]))
			return true;
	return false;
}
