/* Builds the tree from libyaml's events, and refuses a file at the moment it passes a limit. */
#include "policy/layers/document.h"

#include <stdlib.h>
#include <yaml.h>

enum { MAX_DUPLICATES_SHOWN = 100 };

/* What a subtree amounts to with its aliases expanded. */
struct weight {
	size_t nodes, bytes, depth;
};

struct anchor {
	const char *name;
	const struct node *node;
	struct weight weight;
};

struct reader {
	struct arena *arena;
	const struct document *document;
	struct buffer *messages;
	yaml_parser_t parser;
	yaml_event_t event;
	size_t character, byte; /* one place, counted both ways: libyaml's marks count characters */
	VECTOR(struct anchor) anchors;
	struct weight total; /* its depth is the greatest inside the node being read */
	size_t duplicates;
};

static void release_reader(void *resource)
{
	struct reader *reader = resource;

	yaml_event_delete(&reader->event);
	yaml_parser_delete(&reader->parser);
}

static uint32_t byte_offset(struct reader *reader, yaml_mark_t mark)
{
	const char *text = reader->document->text;
	const size_t length = reader->document->length;

	for (; reader->character < mark.index && reader->byte < length; reader->character++)
		do
			reader->byte++;
		while (reader->byte < length && (text[reader->byte] & 0xC0) == 0x80);
	for (; reader->character > mark.index; reader->character--)
		do
			reader->byte--;
		while (reader->byte > 0 && (text[reader->byte] & 0xC0) == 0x80);
	return (uint32_t)reader->byte;
}

static struct node *new_node(struct reader *reader, yaml_mark_t start, yaml_mark_t end)
{
	struct node *node = ARENA_NEW(reader->arena, struct node);

	node->document = reader->document;
	node->span.start = byte_offset(reader, start);
	node->span.end = byte_offset(reader, end);
	node->line = (uint32_t)start.line + 1;
	node->text = "";
	return node;
}

/* libyaml names the token that it didn't expect; people need the likely cause. */
static const char *likely_cause(const struct reader *reader, const struct node *place)
{
	const char *text = reader->document->text;
	const size_t length = reader->document->length;
	const char *next = place->span.start < length ? text + place->span.start : "";

	if (reader->parser.error == YAML_READER_ERROR)
		return "; save the file as UTF-8 text";
	if (*next == '\t')
		return "; YAML is indented with spaces, not tabs";
	if (strstr(reader->parser.problem, "invalid Unicode character"))
		return "; in place of a surrogate pair such as \\ud83d\\ude00, write the character";
	if (*next == '`')
		return "; remove the Markdown fence";
	if (memmem(text, length, "\xC2\xA0", 2))
		return "; the file has a no-break space (U+00A0), which YAML takes for a letter";
	if (reader->parser.context && strstr(reader->parser.context, "alias"))
		return "; put a value that starts with * in quotes";
	if (memmem(text, length, " // ", 4) || memmem(text, length, "\t// ", 4) ||
	    (length > 1 && memcmp(text, "//", 2) == 0))
		return "; comments start with #, not //";
	if (*next == ':')
		return "; check the indentation, and put text that holds ': ' in quotes";
	return "";
}

static bool next_event(struct reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;

	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event))
		return true;
	if (parser->error == YAML_MEMORY_ERROR)
		arena_fail(reader->arena);
	struct node *place = new_node(reader, parser->problem_mark, parser->problem_mark);
	if (parser->error == YAML_READER_ERROR)
		place->span.start = place->span.end = (uint32_t)parser->problem_offset;
	const char *context = parser->context
	                              ? arena_printf(reader->arena, " (%s, from line %zu)",
	                                             parser->context, parser->context_mark.line + 1)
	                              : "";
	node_error(reader->messages, place, "%s%s%s", parser->problem, context,
	           likely_cause(reader, place));
	return false;
}

static bool add_weight(struct reader *reader, const struct node *node, struct weight weight)
{
	struct weight *total = &reader->total;

	total->nodes += weight.nodes;
	total->bytes += weight.bytes;
	if (weight.depth > total->depth)
		total->depth = weight.depth;
	if (weight.depth > DOCUMENT_MAX_DEPTH)
		node_error(reader->messages, node, "nested past the depth limit of %d levels",
		           DOCUMENT_MAX_DEPTH);
	else if (total->nodes > DOCUMENT_MAX_NODES)
		node_error(reader->messages, node,
		           "past the limit of %d values, counted with each alias expanded",
		           DOCUMENT_MAX_NODES);
	else if (total->bytes > DOCUMENT_MAX_BYTES)
		node_error(reader->messages, node,
		           "past the limit of %d MiB of text, counted with each alias expanded",
		           DOCUMENT_MAX_BYTES >> 20);
	else
		return true;
	return false;
}

static bool read_alias(struct reader *reader, struct node *node, size_t depth)
{
	const char *name = (const char *)reader->event.data.alias.anchor;

	for (size_t i = reader->anchors.count; i-- > 0;) {
		const struct anchor *anchor = &reader->anchors.items[i];
		if (!text_equal(anchor->name, name))
			continue;
		struct weight weight = anchor->weight;
		weight.depth += depth;
		if (!add_weight(reader, node, weight))
			return false;
		*node = *anchor->node;
		node->key = NULL;
		return true;
	}
	node_error(reader->messages, node,
	           "the alias *%s has no anchor &%s that ends before it; if it is text, quote it",
	           name, name);
	return false;
}

static bool read_scalar(struct reader *reader, struct node *node, size_t depth)
{
	static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
	const size_t length = reader->event.data.scalar.length;

	node->text = arena_strndup(reader->arena, (char *)reader->event.data.scalar.value, length);
	node->quoted = !reader->event.data.scalar.plain_implicit;
	node->kind = !node->quoted && TEXT_IN(node->text, nulls) ? NODE_NULL : NODE_SCALAR;
	if (strlen(node->text) != length) {
		node_error(reader->messages, node, "a value can't hold a NUL character");
		return false;
	}
	return add_weight(reader, node, (struct weight){1, length, depth});
}

/* An entry of a mapping, with its place among the others. */
struct ranked {
	const struct node *entry;
	size_t rank;
};

static int compare_ranked(const void *left_item, const void *right_item)
{
	const struct ranked *left = left_item, *right = right_item;
	const int order = strcmp(left->entry->key->text, right->entry->key->text);

	return order ? order : (left->rank > right->rank) - (left->rank < right->rank);
}

/* Keeps the first entry of each key. A repeat among the first `written` entries is an error. */
static void drop_repeats(struct reader *reader, struct node *mapping, size_t written)
{
	const size_t count = mapping->items.count;
	const struct node **entries = mapping->items.items;

	if (count < 2)
		return;
	struct ranked *sorted = ARENA_ARRAY(reader->arena, struct ranked, count);
	for (size_t i = 0; i < count; i++)
		sorted[i] = (struct ranked){entries[i], i};
	qsort(sorted, count, sizeof *sorted, compare_ranked);
	for (size_t first = 0, i = 1; i < count; i++) {
		const struct node *key = sorted[i].entry->key, *kept = sorted[first].entry->key;
		if (!text_equal(key->text, kept->text)) {
			first = i;
			continue;
		}
		entries[sorted[i].rank] = NULL;
		if (sorted[i].rank < written && reader->duplicates++ < MAX_DUPLICATES_SHOWN)
			node_error(reader->messages, key, "duplicate key '%s', first on line %u",
			           key->text, kept->line);
	}
	mapping->items.count = 0;
	for (size_t i = 0; i < count; i++)
		if (entries[i])
			entries[mapping->items.count++] = entries[i];
}

/* "<<: *other" adds the entries whose keys the mapping doesn't have itself. */
static bool add_merged(struct reader *reader, struct node *mapping, const struct node *merged)
{
	const bool several = merged->kind == NODE_SEQUENCE;

	for (size_t i = 0; i < (several ? merged->items.count : 1); i++) {
		const struct node *source = several ? merged->items.items[i] : merged;
		if (source->kind != NODE_MAPPING) {
			node_error(reader->messages, source, "'<<' merges mappings only");
			return false;
		}
		VECTOR_EACH(entry, source->items)
			VECTOR_PUSH(reader->arena, mapping->items, *entry);
	}
	return true;
}

static struct node *read_node(struct reader *reader, size_t depth);

static struct node *read_entry(struct reader *reader, size_t depth)
{
	struct node *key = read_node(reader, depth);

	if (!key)
		return NULL;
	if (key->kind != NODE_SCALAR && key->kind != NODE_NULL) {
		node_error(reader->messages, key, "a key must be plain text");
		return NULL;
	}
	key->kind = NODE_SCALAR;
	struct node *value = next_event(reader) ? read_node(reader, depth) : NULL;
	if (value)
		value->key = key;
	return value;
}

static bool read_mapping(struct reader *reader, struct node *node, size_t depth)
{
	const struct node *merged = NULL;

	node->kind = NODE_MAPPING;
	while (next_event(reader)) {
		if (reader->event.type == YAML_MAPPING_END_EVENT) {
			const size_t written = node->items.count;
			if (merged && !add_merged(reader, node, merged))
				return false;
			drop_repeats(reader, node, written);
			return true;
		}
		const struct node *entry = read_entry(reader, depth + 1);
		if (!entry)
			return false;
		if (entry->key->quoted || !text_equal(entry->key->text, "<<")) {
			VECTOR_PUSH(reader->arena, node->items, entry);
		} else if (merged) {
			node_error(reader->messages, entry->key,
			           "duplicate key '<<'; write '<<: [*one, *other]'");
			return false;
		} else {
			merged = entry;
		}
	}
	return false;
}

static bool read_sequence(struct reader *reader, struct node *node, size_t depth)
{
	node->kind = NODE_SEQUENCE;
	while (next_event(reader)) {
		if (reader->event.type == YAML_SEQUENCE_END_EVENT)
			return true;
		const struct node *item = read_node(reader, depth + 1);
		if (!item)
			return false;
		VECTOR_PUSH(reader->arena, node->items, item);
	}
	return false;
}

static bool read_content(struct reader *reader, struct node *node, size_t depth)
{
	if (reader->event.type == YAML_SCALAR_EVENT)
		return read_scalar(reader, node, depth);
	if (!add_weight(reader, node, (struct weight){1, 0, depth}))
		return false;
	const bool complete = reader->event.type == YAML_MAPPING_START_EVENT
	                              ? read_mapping(reader, node, depth)
	                              : read_sequence(reader, node, depth);
	if (complete)
		node->span.end = byte_offset(reader, reader->event.end_mark);
	return complete;
}

static struct node *read_node(struct reader *reader, size_t depth)
{
	const yaml_event_t *event = &reader->event;
	struct node *node = new_node(reader, event->start_mark, event->end_mark);

	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(reader, node, depth) ? node : NULL;
	/* The three kinds of event begin with the same two fields. */
	const char *anchor = (const char *)event->data.scalar.anchor;
	const char *tag = (const char *)event->data.scalar.tag;
	if (tag && !text_starts_with(tag, "tag:yaml.org,2002:")) {
		node_error(reader->messages, node,
		           "'%s' is a YAML tag; put a value that starts with ! in quotes", tag);
		return NULL;
	}
	if (!anchor)
		return read_content(reader, node, depth) ? node : NULL;
	if (reader->anchors.count >= DOCUMENT_MAX_ANCHORS) {
		node_error(reader->messages, node, "past the limit of %d anchors",
		           DOCUMENT_MAX_ANCHORS);
		return NULL;
	}

	const char *name = arena_strdup(reader->arena, anchor);
	const struct weight before = reader->total;
	reader->total.depth = depth;
	if (!read_content(reader, node, depth))
		return NULL;
	const struct weight weight = {reader->total.nodes - before.nodes,
	                              reader->total.bytes - before.bytes,
	                              reader->total.depth - depth};
	VECTOR_PUSH(reader->arena, reader->anchors, (struct anchor){name, node, weight});
	if (before.depth > reader->total.depth)
		reader->total.depth = before.depth;
	return node;
}

static const struct node *read_stream(struct reader *reader)
{
	const struct node *root = new_node(reader, (yaml_mark_t){0}, (yaml_mark_t){0});

	while (next_event(reader)) {
		if (reader->event.type == YAML_STREAM_END_EVENT)
			return root;
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		const struct node *content = next_event(reader) ? read_node(reader, 0) : NULL;
		if (!content)
			return NULL;
		if (content->kind == NODE_NULL)
			continue;
		if (root->kind != NODE_NULL) {
			node_error(reader->messages, content,
			           "a second YAML document starts here; a file holds one");
			return NULL;
		}
		root = content;
	}
	return NULL;
}

static bool starts_with_bytes(const struct document *document, const char *bytes)
{
	return document->length >= strlen(bytes) &&
	       memcmp(document->text, bytes, strlen(bytes)) == 0;
}

const struct node *document_parse_on(struct arena *arena, const struct document *document,
                                     struct buffer *messages, size_t *errors)
{
	if (document->length > DOCUMENT_MAX_BYTES) {
		buffer_printf(messages, "%s: error: larger than the size limit of %d MiB\n",
		              text_visible(arena, document->file), DOCUMENT_MAX_BYTES >> 20);
		++*errors;
		return NULL;
	}
	/* libyaml would decode it, but messages quote the file's own bytes. */
	if (starts_with_bytes(document, "\xFF\xFE") || starts_with_bytes(document, "\xFE\xFF")) {
		buffer_printf(messages, "%s:1:1: error: the file is UTF-16; save it as UTF-8\n",
		              text_visible(arena, document->file));
		++*errors;
		return NULL;
	}

	struct reader *reader = ARENA_NEW(arena, struct reader);
	reader->arena = arena;
	reader->document = document;
	reader->messages = messages;
	reader->byte = starts_with_bytes(document, "\xEF\xBB\xBF") ? 3 : 0;
	arena_defer(arena, release_reader, reader);
	if (!yaml_parser_initialize(&reader->parser))
		arena_fail(arena);
	yaml_parser_set_input_string(&reader->parser, (const unsigned char *)document->text,
	                             document->length);
	const struct node *root = read_stream(reader);
	release_reader(reader);
	*errors += reader->duplicates + !root;
	return root;
}

const struct node *document_parse(struct arena *arena, const struct document *document,
                                  struct buffer *messages)
{
	size_t errors = 0;
	const struct node *root = document_parse_on(arena, document, messages, &errors);

	return errors ? NULL : root;
}
