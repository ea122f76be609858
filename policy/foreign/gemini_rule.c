#include "policy/foreign/gemini_rule.h"

#include "base/json_text.h"
#include "policy/foreign/script_regex.h"

#include <stdlib.h>

static bool names_shell_tool(const char *name)
{
	return text_equal(name, GEMINI_SHELL_TOOL) || text_equal(name, "ShellTool");
}

bool gemini_entry_is_for_shell(struct arena *arena, const char *entry)
{
	return names_shell_tool(arena_strndup(arena, entry, strcspn(entry, "(")));
}

/* A hook isn't told the mode, so a rule for some modes counts only if it restricts. */
static bool applies(struct arena *arena, const struct rule_record *record, enum decision decision)
{
	const string_list tools = rule_literal_choices(arena, rule_field(record, "toolName"));
	const string_list modes = rule_literal_choices(arena, rule_field(record, "modes"));
	const bool conditional =
		modes.count || rule_field(record, "interactive") || rule_field(record, "subagent");
	bool named = false;

	VECTOR_EACH(tool, tools)
		named |= names_shell_tool(*tool) || text_equal(*tool, "*");
	return named && text_equal(record->kind, "rule") && !rule_field(record, "mcpName") &&
	       !rule_field(record, "toolAnnotations") &&
	       !(modes.count == 1 && text_equal(modes.items[0], "plan")) &&
	       !(conditional && decision == DECISION_ALLOW);
}

const char *gemini_add_record(struct arena *arena, const struct rule_record *record, long tier,
                              gemini_rules *rules)
{
	const char *decision = rule_field_text(record, "decision");
	const char *priority = rule_field_text(record, "priority");
	const char *regex = rule_field_text(record, "commandRegex");
	const string_list prefixes =
		rule_literal_choices(arena, rule_field(record, "commandPrefix"));
	const char *pattern = regex ? arena_printf(arena, "\"command\":\"(%s)", regex)
	                            : rule_field_text(record, "argsPattern");
	struct gemini_rule rule = {
		.decision = DECISION_ASK, .origin = record->origin, .record = record};

	if (decision && !text_equal(decision, "ask_user"))
		rule.decision = text_equal(decision, "allow") ? DECISION_ALLOW : DECISION_DENY;
	if (!applies(arena, record, rule.decision))
		return NULL;
	rule.priority = tier + (priority ? strtol(priority, NULL, 10) % 1000 : 0);
	VECTOR_EACH(prefix, prefixes) {
		rule.prefix = *prefix;
		rule.written = arena_printf(arena, "commandPrefix = %s", *prefix);
		VECTOR_PUSH(arena, *rules, rule);
	}
	if (prefixes.count)
		return NULL;
	rule.written = regex ? regex : pattern ? pattern : GEMINI_SHELL_TOOL;
	rule.pattern = pattern ? script_regex_compile(arena, pattern) : NULL;
	if (!pattern || rule.pattern)
		VECTOR_PUSH(arena, *rules, rule);
	else if (rule.decision != DECISION_ALLOW)
		return arena_printf(arena, "%s: this regular expression isn't understood",
		                    origin_text(arena, rule.origin));
	return NULL;
}

static const struct tool_list {
	const char *key;
	enum decision decision;
	long priority;
	bool is_complete; /* a tool that it leaves out is denied */
} tool_lists[] = {
	{"exclude", DECISION_DENY, GEMINI_TIER_USER + 400, false},
	{"confirmationRequired", DECISION_ASK, GEMINI_TIER_USER + 350, false},
	{"allowed", DECISION_ALLOW, GEMINI_TIER_USER + 300, false},
	{"core", DECISION_ALLOW, GEMINI_TIER_USER + 250, true},
};

/* Entries such as run_shell_command(git). To allow some prefixes is to deny all others. */
static void add_tool_list(struct arena *arena, const struct tool_list *kind, const json_t *list,
                          const char *path, const char *text, gemini_rules *rules)
{
	bool denies_others = kind->is_complete && json_is_array(list);
	const json_t *item;

	SETTINGS_EACH(item, list) {
		const char *written = json_string_value(item);
		const size_t name = written ? strcspn(written, "(") : 0;
		if (!name || !gemini_entry_is_for_shell(arena, written))
			continue;
		struct gemini_rule rule = {.decision = kind->decision,
		                           .priority = kind->priority,
		                           .written = written,
		                           .origin = settings_origin(path, text, written)};
		if (written[name] && text_ends_with(written, ")"))
			rule.prefix = arena_strndup(arena, written + name + 1,
			                            strlen(written) - name - 2);
		VECTOR_PUSH(arena, *rules, rule);
		denies_others |= rule.prefix && rule.decision == DECISION_ALLOW;
	}
	if (denies_others)
		VECTOR_PUSH(
			arena, *rules,
			(struct gemini_rule){.decision = DECISION_DENY,
		                             .priority = kind->priority - 10,
		                             .written = arena_printf(arena, "tools.%s", kind->key),
		                             .origin = settings_origin(path, text, kind->key)});
}

void gemini_add_tool_lists(struct arena *arena, const json_t *settings, const char *path,
                           const char *text, gemini_rules *rules)
{
	const json_t *tools = json_object_get(settings, "tools");

	for (size_t i = 0; i < COUNT_OF(tool_lists); i++)
		add_tool_list(arena, &tool_lists[i], json_object_get(tools, tool_lists[i].key),
		              path, text, rules);
}

const char *gemini_arguments(struct arena *arena, const char *command)
{
	struct buffer arguments = {.arena = arena};

	buffer_add_text(&arguments, "{\"command\":");
	buffer_add_json(&arguments, command);
	buffer_add_char(&arguments, '}');
	return buffer_text(&arguments);
}

bool gemini_rule_matches(const struct gemini_rule *rule, const char *command, const char *arguments)
{
	if (rule->prefix)
		return text_starts_with(command, rule->prefix) &&
		       strchr(" \t\n\"", command[strlen(rule->prefix)]);
	return !rule->pattern || regexec(rule->pattern, arguments, 0, NULL, 0) == 0;
}
