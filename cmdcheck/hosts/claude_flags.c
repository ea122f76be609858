#include "cmdcheck/hosts/claude_flags.h"

#include "base/file.h"
#include "policy/layers/json_hold.h"

#include <stdlib.h>

enum { COMMAND_LINE_LIMIT = 8 << 20 };

/* Each takes the words up to the next flag. */
static const struct list_flag {
	const char *name, *key;
	bool holds_rules;
} list_flags[] = {
	{"--add-dir", "additionalDirectories", false},
	{"--allowedTools", "allow", true},
	{"--allowed-tools", "allow", true},
	{"--disallowedTools", "deny", true},
	{"--disallowed-tools", "deny", true},
};

/* Commas and spaces part rules, except inside their parentheses. */
static void add_rules(json_t *list, const char *text)
{
	for (const char *end; *(text += strspn(text, ", ")); text = end) {
		int depth = 0;
		for (end = text; *end && (depth > 0 || !strchr(", ", *end)); end++)
			depth += (*end == '(') - (*end == ')');
		json_array_append_new(list, json_stringn(text, (size_t)(end - text)));
	}
}

static void take_value(struct claude_flags *flags, json_t *permissions, const char *flag,
                       const char *value, bool is_first)
{
	if (is_first && text_equal(flag, "--settings"))
		flags->settings = value;
	if (is_first && text_equal(flag, "--setting-sources"))
		flags->sources = value;
	for (size_t i = 0; i < COUNT_OF(list_flags); i++) {
		if (!text_equal(flag, list_flags[i].name))
			continue;
		json_t *list = json_object_get(permissions, list_flags[i].key);
		if (list_flags[i].holds_rules)
			add_rules(list, value);
		else
			json_array_append_new(list, json_string(value));
	}
}

struct claude_flags claude_flags_read(struct arena *arena)
{
	json_t *settings = json_hold(arena, json_pack("{s:{s:[], s:[], s:[]}}", "permissions",
	                                              "allow", "deny", "additionalDirectories"));
	json_t *permissions = json_object_get(settings, "permissions");
	struct claude_flags flags = {.as_settings = settings};
	struct buffer words = {.arena = arena};
	const char *process = getenv("CLAUDE_PID"), *flag = "";
	size_t values = 0;

	if (!process || !*process || process[strspn(process, "0123456789")] ||
	    file_read(arena_printf(arena, "/proc/%s/cmdline", process), COMMAND_LINE_LIMIT, &words))
		return flags;
	const char *word = buffer_text(&words), *end = word + words.length;
	for (; word < end && !text_equal(word, "--"); word += strlen(word) + 1) {
		const char *equals = strchr(word, '=');
		if (*word != '-') {
			take_value(&flags, permissions, flag, word, values++ == 0);
			continue;
		}
		if (equals)
			take_value(&flags, permissions,
			           arena_strndup(arena, word, (size_t)(equals - word)), equals + 1,
			           true);
		flag = equals ? "" : word;
		values = 0;
	}
	return flags;
}
