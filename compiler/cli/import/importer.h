/* What the readers of polc import share. Each fills one importer from one host's format. */
#pragma once

#include "base/table.h"
#include "compiler/cli/polc.h"
#include "policy/foreign/rule_file.h"

/* For the formats in which one rule stands for many. */
enum { IMPORT_MOST_RULES = 10000 };

struct imported_entry {
	const struct setting *setting;
	const char *message;
};

struct importer {
	struct arena *arena;
	const struct job *job;
	const char *file, *format;
	struct path_roots roots;
	struct layer_reader reader;
	const char *chosen[KEY_COUNT]; /* single values */
	VECTOR(struct imported_entry) entries;
	struct table seen;
	struct buffer remarks; /* for standard error */
	size_t restrictions_lost;
};

void import_claude(struct importer *importer, json_t *settings);
void import_srt(struct importer *importer, json_t *settings);
/* These return NULL, or what is wrong and where. */
const char *import_codex(struct importer *importer, const rule_records *records,
                         enum rule_syntax syntax);
const char *import_gemini_policy(struct importer *importer, const rule_records *records);
const char *import_gemini_settings(struct importer *importer, json_t *settings, const char *text);

/* Sets a single value. Of two, the stricter stays. */
void import_choose(struct importer *importer, enum key_id key, const char *word);
/* Adds an entry of a list. Returns NULL, or why the loader refuses it. */
const char *import_add(struct importer *importer, enum key_id key, const char *text,
                       const char *message);
/* The same for Bash(pattern), under a name to report it by. */
void import_command(struct importer *importer, const char *name, enum decision decision,
                    const char *pattern, const char *message);
/* Names what isn't carried over. `value` may be NULL. */
void import_leave(struct importer *importer, bool restricts, const char *name, const char *value,
                  const char *why);
/* The same for a setting that no reader knows, whose name must tell whether it restricts. */
void import_leave_setting(struct importer *importer, const char *name, json_t *value);
/* Names what is carried over in a stricter form. */
void import_stricter(struct importer *importer, const char *name, const char *why);
