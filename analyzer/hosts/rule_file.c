#include "analyzer/hosts/rule_file.h"

#include "analyzer/hosts/settings.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_NESTING = 16 };

struct reader {
	struct arena *arena;
	enum rule_syntax syntax;
	const char *path, *at;
	const char *counted; /* lines are counted up to here */
	uint32_t line;
	struct rule_record variables;
};

static struct origin here(struct reader *reader)
{
	for (; reader->counted < reader->at; reader->counted++)
		reader->line += *reader->counted == '\n';
	return (struct origin){.file = reader->path, .line = reader->line};
}

static char peek(struct reader *reader)
{
	for (;;) {
		reader->at += strspn(reader->at, " \t\r\n");
		if (*reader->at != '#')
			return *reader->at;
		reader->at += strcspn(reader->at, "\n");
	}
}

static bool take(struct reader *reader, char wanted)
{
	const bool found = peek(reader) == wanted;

	reader->at += found;
	return found;
}

static const char *take_bare(struct reader *reader)
{
	peek(reader);
	const char *start = reader->at;
	while (isalnum((unsigned char)*reader->at) || (*reader->at && strchr("_.-+", *reader->at)))
		reader->at++;
	return reader->at > start
	               ? arena_strndup(reader->arena, start, (size_t)(reader->at - start))
	               : NULL;
}

/* After the backslash. A character by number is decoded by the JSON parser. */
static bool take_escape(struct reader *reader, struct buffer *out)
{
	static const char letters[] = "\"'\\bfnrt", meanings[] = "\"'\\\b\f\n\r\t";
	const char letter = *reader->at, *known = letter ? strchr(letters, letter) : NULL;

	if (known) {
		buffer_add_char(out, meanings[known - letters]);
		reader->at++;
	} else if (letter == '\n' || letter == '\r') {
		reader->at +=
			strspn(reader->at, reader->syntax == SYNTAX_TOML ? " \t\r\n" : "\r\n");
	} else {
		const char *quoted = arena_printf(reader->arena, "\"\\%.5s\"", reader->at);
		const char *decoded = json_string_value(
			settings_own(reader->arena, json_loads(quoted, JSON_DECODE_ANY, NULL)));
		if (letter != 'u' || !decoded)
			return false;
		buffer_add_text(out, decoded);
		reader->at += 5;
	}
	return true;
}

static const char *take_string(struct reader *reader, bool raw)
{
	const char quote = *reader->at, triple[] = {quote, quote, quote, '\0'};
	const char *closer = text_starts_with(reader->at, triple) ? triple : triple + 2;
	struct buffer out = {.arena = reader->arena};

	reader->at += strlen(closer);
	if (reader->syntax == SYNTAX_TOML) {
		raw = quote == '\'';
		reader->at += closer == triple && text_starts_with(reader->at, "\r\n");
		reader->at += closer == triple && *reader->at == '\n';
	}
	while (!text_starts_with(reader->at, closer)) {
		const char byte = *reader->at;
		if (!byte || (byte == '\n' && closer != triple))
			return NULL;
		reader->at++;
		if (byte != '\\' || raw)
			buffer_add_char(&out, byte);
		else if (!take_escape(reader, &out))
			return NULL;
	}
	reader->at += strlen(closer);
	return buffer_text(&out);
}

static const char *take_key(struct reader *reader)
{
	const char first = peek(reader);

	return first == '"' || first == '\'' ? take_string(reader, false) : take_bare(reader);
}

static bool take_literal(struct reader *reader, struct literal *literal, unsigned depth);

static bool take_items(struct reader *reader, char closer, struct literal *list, unsigned depth)
{
	while (!take(reader, closer)) {
		struct literal item = {0};
		if (closer == '}' && !(take_key(reader) && take(reader, '=')))
			return false;
		if (depth == MOST_NESTING || !take_literal(reader, &item, depth + 1))
			return false;
		VECTOR_PUSH(reader->arena, list->items, item);
		if (!take(reader, ',') && peek(reader) != closer)
			return false;
	}
	return true;
}

static bool take_literal(struct reader *reader, struct literal *literal, unsigned depth)
{
	if (take(reader, '['))
		return take_items(reader, ']', literal, depth);
	if (take(reader, '{'))
		return take_items(reader, '}', literal, depth);
	const bool raw = *reader->at == 'r' && (reader->at[1] == '"' || reader->at[1] == '\'');
	reader->at += raw;
	if (*reader->at == '"' || *reader->at == '\'') {
		literal->text = take_string(reader, raw);
		return literal->text != NULL;
	}
	literal->text = take_bare(reader);
	if (!literal->text || reader->syntax == SYNTAX_TOML)
		return literal->text != NULL;
	const struct literal *variable = rule_field(&reader->variables, literal->text);
	if (variable)
		*literal = *variable;
	return variable || text_equal(literal->text, "True") || text_equal(literal->text, "False");
}

static bool take_field(struct reader *reader, const char *key, struct rule_record *record)
{
	struct rule_field field = {.key = key};

	if (!key || !take(reader, '=') || !take_literal(reader, &field.value, 0))
		return false;
	VECTOR_PUSH(reader->arena, record->fields, field);
	return true;
}

static bool take_statement(struct reader *reader, rule_records *records)
{
	struct rule_record record = {.origin = here(reader)};

	record.kind = take_bare(reader);
	if (!record.kind || !take(reader, '('))
		return take_field(reader, record.kind, &reader->variables);
	while (!take(reader, ')'))
		if (!take_field(reader, take_bare(reader), &record) ||
		    (!take(reader, ',') && peek(reader) != ')'))
			return false;
	VECTOR_PUSH(reader->arena, *records, record);
	return true;
}

static bool take_table(struct reader *reader, rule_records *records)
{
	struct rule_record record = {.origin = here(reader)};

	if (!take(reader, '['))
		return false;
	const bool doubled = take(reader, '[');
	record.kind = take_key(reader);
	if (!record.kind || !take(reader, ']') || (doubled && !take(reader, ']')))
		return false;
	while (peek(reader) && peek(reader) != '[')
		if (!take_field(reader, take_key(reader), &record))
			return false;
	VECTOR_PUSH(reader->arena, *records, record);
	return true;
}

const char *rule_file_read(struct arena *arena, const char *path, enum rule_syntax syntax,
                           rule_records *records)
{
	struct reader reader = {.arena = arena, .syntax = syntax, .path = path, .line = 1};
	const char *problem = settings_read_text(arena, path, &reader.at);

	if (problem || !reader.at)
		return problem;
	reader.counted = reader.at;
	while (peek(&reader))
		if (!(syntax == SYNTAX_TOML ? take_table : take_statement)(&reader, records))
			return arena_printf(arena,
			                    "%s: only rules made of key = literal are understood",
			                    origin_text(arena, here(&reader)));
	return NULL;
}

const struct literal *rule_field(const struct rule_record *record, const char *key)
{
	for (size_t i = record->fields.count; i--;)
		if (text_equal(record->fields.items[i].key, key))
			return &record->fields.items[i].value;
	return NULL;
}

const char *rule_field_text(const struct rule_record *record, const char *key)
{
	const struct literal *value = rule_field(record, key);

	return value ? value->text : NULL;
}

string_list literal_choices(struct arena *arena, const struct literal *literal)
{
	string_list choices = {0};

	if (!literal)
		return choices;
	if (literal->text)
		VECTOR_PUSH(arena, choices, literal->text);
	VECTOR_EACH(item, literal->items)
		if (item->text)
			VECTOR_PUSH(arena, choices, item->text);
	return choices;
}
