#include "policy/foreign/rule_file.h"

#include "policy/foreign/settings_file.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_NESTING = 16, MOST_REPEATED = 1 << 20 };

struct reader {
	struct arena *arena;
	enum rule_syntax syntax;
	const char *path, *at;
	const char *counted; /* lines are counted up to here */
	uint32_t line;
	struct rule_record variables;
	size_t repeated; /* the items that uses of variables stand for */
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
		reader->at += strcspn(reader->at, "\r\n");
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
			json_hold(reader->arena, json_loads(quoted, JSON_DECODE_ANY, NULL)));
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

/* Its parts may be quoted, as in projects."/home/you". */
static const char *take_key(struct reader *reader)
{
	struct buffer key = {.arena = reader->arena};
	const char *part;

	do {
		const char first = peek(reader);
		part = first == '"' || first == '\'' ? take_string(reader, false)
		                                     : take_bare(reader);
		if (!part)
			return NULL;
		buffer_add_text(&key, part);
	} while (text_ends_with(part, ".") || *reader->at == '.');
	return buffer_text(&key);
}

static bool take_literal(struct reader *reader, struct literal *literal, unsigned depth);

static bool take_member(struct reader *reader, const char *key, struct literal *table,
                        unsigned depth)
{
	struct literal member = {0};

	if (depth == MOST_NESTING || !take_literal(reader, &member, depth + 1) ||
	    depth + member.height >= MOST_NESTING)
		return false;
	table->size += member.size + 1;
	if (table->height <= member.height)
		table->height = member.height + 1;
	member.key = key;
	VECTOR_PUSH(reader->arena, table->items, member);
	return true;
}

static bool take_field(struct reader *reader, const char *key, struct literal *table,
                       unsigned depth)
{
	return key && take(reader, '=') && take_member(reader, key, table, depth);
}

static bool take_items(struct reader *reader, char closer, struct literal *list, unsigned depth)
{
	while (!take(reader, closer))
		if (!(closer == ']' ? take_member(reader, NULL, list, depth)
		                    : take_field(reader, take_key(reader), list, depth)) ||
		    (!take(reader, ',') && peek(reader) != closer))
			return false;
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
	if (variable) {
		/* Each line of `a = [a, a]` doubles the work of whoever walks the result. */
		*literal = *variable;
		reader->repeated += variable->size;
		return reader->repeated <= MOST_REPEATED;
	}
	return text_equal(literal->text, "True") || text_equal(literal->text, "False");
}

static bool take_statement(struct reader *reader, rule_records *records)
{
	struct rule_record record = {.origin = here(reader)};

	record.kind = take_bare(reader);
	if (!record.kind || !take(reader, '('))
		return take_field(reader, record.kind, &reader->variables.fields, 0);
	if (!take_items(reader, ')', &record.fields, 0))
		return false;
	VECTOR_PUSH(reader->arena, *records, record);
	return true;
}

/* Adds a table, and the tables that are written inside it. */
static void add_tables(struct arena *arena, struct rule_record table, rule_records *records)
{
	if (table.fields.items.count && table.fields.items.items[0].key)
		VECTOR_PUSH(arena, *records, table);
	VECTOR_EACH(item, table.fields.items) {
		struct rule_record inner = {table.kind, *item, table.origin};
		if (item->key && item->items.count)
			inner.kind = *table.kind
			                     ? arena_printf(arena, "%s.%s", table.kind, item->key)
			                     : item->key;
		add_tables(arena, inner, records);
	}
}

/* The keys before the first heading are a table without a name. */
static bool take_table(struct reader *reader, rule_records *records)
{
	struct rule_record record = {.kind = "", .origin = here(reader)};

	if (take(reader, '[')) {
		const bool doubled = take(reader, '[');
		record.kind = take_key(reader);
		if (!record.kind || !take(reader, ']') || (doubled && !take(reader, ']')))
			return false;
	}
	while (peek(reader) && peek(reader) != '[')
		if (!take_field(reader, take_key(reader), &record.fields, 0))
			return false;
	add_tables(reader->arena, record, records);
	return true;
}

const char *rule_file_parse(struct arena *arena, const char *path, const char *text,
                            enum rule_syntax syntax, rule_records *records)
{
	struct reader reader = {arena, syntax, path, .at = text, .counted = text, .line = 1};

	while (peek(&reader))
		if (!(syntax == SYNTAX_TOML ? take_table : take_statement)(&reader, records))
			return arena_printf(
				arena, "%s: %s", origin_text(arena, here(&reader)),
				reader.at > text && reader.at[-1] == '\\'
					? "this escape isn't known; for a backslash, write two"
					: "only rules made of key = literal are understood");
	return NULL;
}

const char *rule_file_read(struct arena *arena, const char *path, enum rule_syntax syntax,
                           rule_records *records)
{
	const char *text, *problem = settings_read_text(arena, path, &text);

	return problem || !text ? problem : rule_file_parse(arena, path, text, syntax, records);
}

const struct literal *rule_field(const struct rule_record *record, const char *key)
{
	const struct literal *fields = record->fields.items.items;

	for (size_t i = record->fields.items.count; i--;)
		if (text_equal(fields[i].key, key))
			return &fields[i];
	return NULL;
}

const char *rule_field_text(const struct rule_record *record, const char *key)
{
	const struct literal *value = rule_field(record, key);

	return value ? value->text : NULL;
}

static void add_choices(struct arena *arena, const struct literal *literal, string_list *choices)
{
	if (literal->text)
		VECTOR_PUSH(arena, *choices, literal->text);
	VECTOR_EACH(item, literal->items)
		add_choices(arena, item, choices);
}

string_list rule_literal_choices(struct arena *arena, const struct literal *literal)
{
	string_list choices = {0};

	if (literal)
		add_choices(arena, literal, &choices);
	return choices;
}
