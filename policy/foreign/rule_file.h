/*
 * The rule files of Codex (Starlark) and Gemini CLI (TOML). As people and the hosts write them,
 * both are records of `key = literal`: `kind(…)` in one; in the other, what follows `[[kind]]`, or
 * each table of `kind = [{…}]`.
 * Anything more, such as a loop, is an error: a rule that isn't understood can't be kept.
 */
#pragma once

#include "base/diagnostic.h"

enum rule_syntax { SYNTAX_STARLARK, SYNTAX_TOML };

/* A string, number or truth value, as text; or a list; or a table, whose items have keys. */
struct literal {
	const char *key, *text;
	VECTOR(struct literal) items;
	size_t size;     /* how many items it holds, at any depth */
	unsigned height; /* how deep they go */
};

struct rule_record {
	const char *kind;
	struct literal fields;
	struct origin origin;
};

typedef VECTOR(struct rule_record) rule_records;

/* Adds the file's records. Returns NULL, or what is wrong and where. */
const char *rule_file_read(struct arena *arena, const char *path, enum rule_syntax syntax,
                           rule_records *records);
/* The same for a file's text, without its byte order mark. */
const char *rule_file_parse(struct arena *arena, const char *path, const char *text,
                            enum rule_syntax syntax, rule_records *records);
/* NULL if there is no such field. */
const struct literal *rule_field(const struct rule_record *record, const char *key);
const char *rule_field_text(const struct rule_record *record, const char *key);
/* All the texts in it, at any depth; none for NULL. */
string_list rule_literal_choices(struct arena *arena, const struct literal *literal);
