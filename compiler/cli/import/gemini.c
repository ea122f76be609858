/*
 * Gemini CLI's policy files and settings. There the rule of highest priority wins, and here the
 * strictest, so the translation can only be stricter, but for a rule that covers every command.
 */
#include "compiler/cli/import/importer.h"
#include "policy/foreign/gemini_rule.h"
#include "policy/foreign/regex_glob.h"

static const char *name_of(struct arena *arena, const struct gemini_rule *rule)
{
	return arena_printf(arena, "%s %s", origin_text(arena, rule->origin), rule->written);
}

static const char *field_of(const struct gemini_rule *rule, const char *key)
{
	return rule->record ? rule_field_text(rule->record, key) : NULL;
}

static const char *message_of(const struct gemini_rule *rule)
{
	const char *message = field_of(rule, "denyMessage");

	return message ? message : field_of(rule, "deny_message");
}

static bool covers_everything(const struct gemini_rule *rule)
{
	return rule->prefix ? !*rule->prefix : !rule->pattern;
}

static void carry_prefix(struct importer *importer, const struct gemini_rule *rule)
{
	const char *name = name_of(importer->arena, rule);
	const char *prefix = rule_command_pattern(importer->arena, rule->prefix);

	if (rule->decision == DECISION_ALLOW &&
	    (strchr(rule->prefix, '*') || !text_equal(prefix, rule->prefix)))
		import_leave(
			importer, false, name, NULL,
			"a star, or a blank at the end, is plain text there, and would allow more here");
	else
		import_command(importer, name, rule->decision,
		               arena_printf(importer->arena, "%s%s", prefix,
		                            text_ends_with(prefix, " *") ? "" : " *"),
		               message_of(rule));
}

static void carry_regex(struct importer *importer, const struct gemini_rule *rule)
{
	static const char start[] = "\"command\":\"";
	const char *name = name_of(importer->arena, rule);
	const char *regex = field_of(rule, "commandRegex");
	const bool allows = rule->decision == DECISION_ALLOW;
	struct regex_globs globs;

	/* After a | at the top, an argsPattern is no longer tied to the command's start. */
	if (!regex && text_starts_with(rule->written, start) &&
	    strcspn(rule->written, "|") >= strcspn(rule->written, "(") &&
	    !strchr(strrchr(rule->written, ')') ? strrchr(rule->written, ')') : "", '|'))
		regex = rule->written + strlen(start);
	if (!regex || !regex_to_globs(importer->arena, regex, allows, &globs) ||
	    (allows && !globs.exact)) {
		import_leave(importer, !allows, name, NULL, "no Bash() pattern says the same");
		return;
	}
	if (!globs.exact)
		import_stricter(importer, name, "the patterns that stand for it may match more");
	VECTOR_EACH(pattern, globs.patterns)
		import_command(importer, name, rule->decision, *pattern, message_of(rule));
}

/* A looser rule of higher priority that takes commands away from this one, as prefixes show. */
static const struct gemini_rule *exception_to(const struct gemini_rule *rule,
                                              const gemini_rules *rules)
{
	VECTOR_EACH(other, *rules)
		if (other->priority > rule->priority && other->decision < rule->decision &&
		    (covers_everything(rule) || covers_everything(other) ||
		     (rule->prefix && other->prefix &&
		      gemini_rule_matches(rule, other->prefix, ""))))
			return other;
	return NULL;
}

/* "These commands and no others": the allow rules count, and no proof approves anything more. */
static void carry_fallback(struct importer *importer, const struct gemini_rule *rule)
{
	import_choose(importer, KEY_MODE, "smart");
	import_choose(importer, KEY_APPROVE, "none");
	if (rule->decision == DECISION_DENY)
		import_leave(importer, true, name_of(importer->arena, rule), NULL,
		             "what no rule allows is asked about, not denied");
}

static void carry_rule(struct importer *importer, const struct gemini_rule *rule,
                       const gemini_rules *rules)
{
	struct arena *arena = importer->arena;
	const struct gemini_rule *exception = exception_to(rule, rules);

	if (covers_everything(rule) && exception) {
		carry_fallback(importer, rule);
		return;
	}
	if (exception)
		import_stricter(
			importer, name_of(arena, rule),
			arena_printf(arena, "here it also beats %s", name_of(arena, exception)));
	if (covers_everything(rule))
		import_command(importer, name_of(arena, rule), rule->decision, "*",
		               message_of(rule));
	else
		(rule->prefix ? carry_prefix : carry_regex)(importer, rule);
}

static const char *carry_rules(struct importer *importer, const gemini_rules *rules)
{
	const struct gemini_rule *fallback = NULL;

	if (rules->count > IMPORT_MOST_RULES)
		return arena_printf(importer->arena, "%s: past the limit of %d rules",
		                    importer->file, IMPORT_MOST_RULES);
	VECTOR_EACH(rule, *rules)
		if (covers_everything(rule) && rule->decision != DECISION_ALLOW &&
		    (!fallback || rule->priority > fallback->priority))
			fallback = rule;
	VECTOR_EACH(rule, *rules) {
		if (rule->decision == DECISION_ALLOW && fallback &&
		    rule->priority <= fallback->priority)
			import_leave(importer, false, name_of(importer->arena, rule), NULL,
			             "a rule for every command outranks it");
		else
			carry_rule(importer, rule, rules);
	}
	return NULL;
}

static void read_record(struct importer *importer, const struct rule_record *record,
                        gemini_rules *rules)
{
	struct arena *arena = importer->arena;
	const char *place = origin_text(arena, record->origin);
	const char *decision = rule_field_text(record, "decision");
	const string_list tools = rule_literal_choices(arena, rule_field(record, "toolName"));
	const bool restricts = !decision || !text_equal(decision, "allow");
	const size_t before = rules->count;

	if (gemini_add_record(arena, record, GEMINI_TIER_USER, rules))
		import_leave(importer, true, place, NULL,
		             "its regular expression isn't understood");
	else if (rules->count == before)
		import_leave(
			importer, restricts, place, tools.count ? tools.items[0] : record->kind,
			"it isn't a rule for the shell in every mode that a policy can follow");
	else if (restricts && (tools.count > 1 || text_equal(tools.items[0], "*")))
		import_leave(importer, true, place, NULL, "only its part for the shell is kept");
	if (rules->count > before &&
	    (rule_field(record, "modes") || rule_field(record, "interactive") ||
	     rule_field(record, "subagent")))
		import_stricter(importer, place, "here it holds in every mode and for every agent");
}

const char *import_gemini_policy(struct importer *importer, const rule_records *records)
{
	gemini_rules rules = {0};

	importer->format = "a Gemini CLI policy";
	VECTOR_EACH(record, *records)
		if (rules.count <= IMPORT_MOST_RULES && !strchr(record->kind, '.'))
			read_record(importer, record, &rules);
	return carry_rules(importer, &rules);
}

/* gemini_add_tool_lists() takes the shell's entries. */
static void leave_other_tools(struct importer *importer, const char *name, const json_t *list)
{
	const json_t *entry;

	if (text_equal(name, "tools.core"))
		import_leave(importer, true, name, NULL, "only its part for the shell is kept");
	SETTINGS_EACH(entry, text_equal(name, "tools.core") ? NULL : list) {
		const char *text = json_string_value(entry);
		if (!text || !gemini_entry_is_for_shell(importer->arena, text))
			import_leave(importer, !text_equal(name, "tools.allowed"), name, text,
			             "it is for a tool other than the shell");
	}
}

static void read_setting(struct importer *importer, const char *name, json_t *value)
{
	static const char *const lists[] = {"tools.core", "tools.allowed", "tools.exclude",
	                                    "tools.confirmationRequired"};
	static const char *const sections[] = {"",      "tools",  "security", "security.auth",
	                                       "admin", "general"};
	const bool on = json_is_true(value);
	const char *key, *word = json_is_string(value) ? json_string_value(value) : "";
	json_t *inner;

	if (TEXT_IN(name, sections) && json_is_object(value)) {
		json_object_foreach(value, key, inner) read_setting(
			importer, *name ? arena_printf(importer->arena, "%s.%s", name, key) : key,
			inner);
	} else if (TEXT_IN(name, lists) && json_is_array(value)) {
		leave_other_tools(importer, name, value);
	} else if (on && text_equal(name, "security.disableYoloMode")) {
		import_choose(importer, KEY_MAX_MODE, "smart");
	} else if (on && text_equal(name, "security.disableAlwaysAllow")) {
		import_add(importer, KEY_LOCKED, policy_keys[KEY_ALLOW].name, NULL);
	} else if (on && text_equal(name, "admin.secureModeEnabled")) {
		import_choose(importer, KEY_MAX_MODE, "smart");
		import_add(importer, KEY_LOCKED, policy_keys[KEY_ALLOW].name, NULL);
	} else if (text_equal(name, "general.defaultApprovalMode")) {
		const bool plans = text_equal(word, "plan");
		import_choose(importer, plans ? KEY_MODE : KEY_APPROVE,
		              plans ? "plan" : "read-only");
	} else {
		import_leave_setting(importer, name, value);
	}
}

const char *import_gemini_settings(struct importer *importer, json_t *settings, const char *text)
{
	gemini_rules rules = {0};

	importer->format = "Gemini CLI settings";
	read_setting(importer, "", settings);
	gemini_add_tool_lists(importer->arena, settings, importer->file, text, &rules);
	return carry_rules(importer, &rules);
}
