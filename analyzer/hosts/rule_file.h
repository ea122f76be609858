/*
 * The rule files of Codex (Starlark) and Gemini CLI (TOML). As people and the hosts write them,
 * both are records of `key = literal`: `kind(…)` in one, and what follows `[[kind]]` in the other.
 * Anything more, such as a loop, is an error: a rule that isn't understood can't be kept.
 */
#pragma once

#include "base/diagnostic.h"

enum rule_syntax { SYNTAX_STARLARK, SYNTAX_TOML };

/* A string, number or truth value, as text; or a list. An inline table is a list of its values. */
struct literal {
	const char *text;
	VECTOR(struct literal) items;
};

struct rule_field {
	const char *key;
	struct literal value;
};

struct rule_record {
	const char *kind;
	VECTOR(struct rule_field) fields;
	struct origin origin;
};

typedef VECTOR(struct rule_record) rule_records;

/* Adds the file's records. Returns NULL, or what is wrong and where. */
const char *rule_file_read(struct arena *arena, const char *path, enum rule_syntax syntax,
                           rule_records *records);
/* NULL if there is no such field. */
const struct literal *rule_field(const struct rule_record *record, const char *key);
const char *rule_field_text(const struct rule_record *record, const char *key);
/* The texts of a list, or a lone text as a list of one; none for NULL. */
string_list literal_choices(struct arena *arena, const struct literal *literal);
