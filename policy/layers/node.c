/* Reading the nodes of a document, and pointing at one in a message. */
#include "policy/layers/document.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

struct document document_of(const char *file, struct buffer *content)
{
	return (struct document){file, buffer_text(content), content->length};
}

const char *document_read_problem(struct arena *arena, int error)
{
	if (error == EFBIG)
		return arena_printf(arena, "larger than the size limit of %d MiB",
		                    DOCUMENT_MAX_BYTES >> 20);
	return arena_printf(arena, "can't be read: %s",
	                    error == EINVAL ? "not a regular file" : strerror(error));
}

struct node *node_from_text(struct arena *arena, const char *text, struct origin origin)
{
	struct document *document = ARENA_NEW(arena, struct document);
	struct node *node = ARENA_NEW(arena, struct node);

	*document = (struct document){origin.file, text, strlen(text)};
	*node = (struct node){.kind = NODE_SCALAR,
	                      .document = document,
	                      .span = {0, (uint32_t)document->length},
	                      .line = origin.line,
	                      .text = text};
	return node;
}

const struct node *node_find(const struct node *mapping, const char *key)
{
	if (!mapping || mapping->kind != NODE_MAPPING)
		return NULL;
	VECTOR_EACH(entry, mapping->items)
		if (text_equal((*entry)->key->text, key))
			return *entry;
	return NULL;
}

bool node_boolean(const struct node *node, bool *value)
{
	static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};

	if (node->kind != NODE_SCALAR)
		return false;
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strcasecmp(node->text, words[i]) == 0) {
			*value = i % 2;
			return true;
		}
	return false;
}

void node_report(struct buffer *messages, const struct node *node, const char *severity,
                 const char *text)
{
	const struct document *document = node->document;
	/* A byte order mark takes no column. */
	const uint32_t mark =
		node->span.start >= 3 && memcmp(document->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
	const struct span span = {node->span.start - mark, node->span.end - mark};
	const char *content = document->text + mark;
	const struct position at =
		diagnostic_position(content, document->length - mark, span.start);
	size_t line_end = span.start;

	while (line_end < document->length - mark && content[line_end] != '\r' &&
	       content[line_end] != '\n')
		line_end++;
	buffer_add_visible(messages, document->file, strlen(document->file));
	buffer_printf(messages, ":%u:%u: %s: ", at.line, at.column, severity);
	buffer_add_visible(messages, text, strlen(text));
	buffer_add_char(messages, '\n');
	buffer_add_excerpt(messages, content, line_end, span, false);
}

void node_error(struct buffer *messages, const struct node *node, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *text = arena_vprintf(messages->arena, format, values);
	va_end(values);
	node_report(messages, node, "error", text);
}

const char *node_kind_name(const struct node *node)
{
	static const char *const names[] = {[NODE_NULL] = "nothing",
	                                    [NODE_SCALAR] = "text",
	                                    [NODE_SEQUENCE] = "a list",
	                                    [NODE_MAPPING] = "a mapping"};

	return names[node->kind];
}

static bool needs_quotes(const char *text)
{
	if (!*text || text_equal(text, "~") || strcasecmp(text, "null") == 0 || *text == '-' ||
	    *text == '*' || *text == ' ' || text_ends_with(text, " "))
		return true;
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr(" $()*+-./=_~", *at))
			return true;
	return false;
}

void buffer_add_scalar(struct buffer *out, const char *text)
{
	if (!needs_quotes(text)) {
		buffer_add_text(out, text);
		return;
	}
	buffer_add_char(out, '"');
	for (size_t left = strlen(text); left;) {
		uint32_t character = (unsigned char)*text;
		const size_t decoded = utf8_decode(text, left, &character);
		const size_t size = decoded ? decoded : 1, before = out->length;
		if (*text == '"' || *text == '\\') {
			buffer_printf(out, "\\%c", *text);
		} else {
			buffer_add_visible(out, text, size);
			if (out->bytes[before] == '\\' || character < ' ') {
				out->length = before;
				buffer_printf(out, character > 0xffff ? "\\U%08x" : "\\u%04x",
				              character);
			}
		}
		text += size;
		left -= size;
	}
	buffer_add_char(out, '"');
}
