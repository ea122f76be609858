/* What Gemini CLI's policy files and settings say about its shell tool. */
#pragma once

#include "policy/foreign/rule_file.h"
#include "policy/foreign/settings_file.h"
#include "policy/layers/policy.h"

#include <regex.h>

#define GEMINI_SHELL_TOOL "run_shell_command"

enum { GEMINI_TIER_EXTENSION = 2000, GEMINI_TIER_USER = 4000, GEMINI_TIER_ADMIN = 5000 };

/* Of the rules that match a command, the one of highest priority wins. */
struct gemini_rule {
	const char *prefix;
	const regex_t *pattern; /* over the arguments as JSON; with neither, it matches all */
	enum decision decision;
	long priority;
	const char *written;
	struct origin origin;
	const struct rule_record *record; /* NULL for an entry of settings.json */
	string_list excepted;             /* commands that it matched, where another rule won */
};

typedef VECTOR(struct gemini_rule) gemini_rules;

/* Adds nothing for a record that isn't about the shell. Returns NULL, or what is wrong and where.
 */
const char *gemini_add_record(struct arena *arena, const struct rule_record *record, long tier,
                              gemini_rules *rules);
/* Whether an entry of a list of tools, such as run_shell_command(git), names the shell. */
bool gemini_entry_is_for_shell(struct arena *arena, const char *entry);
/* Adds what tools.exclude and its like say. `text` is that of the file at `path`. */
void gemini_add_tool_lists(struct arena *arena, const json_t *settings, const char *path,
                           const char *text, gemini_rules *rules);
/* A command as the JSON that a rule's pattern is tried on. */
const char *gemini_arguments(struct arena *arena, const char *command);
bool gemini_rule_matches(const struct gemini_rule *rule, const char *command,
                         const char *arguments);
