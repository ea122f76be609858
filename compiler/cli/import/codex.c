/* Codex's .rules files, its requirements.toml and its config.toml. */
#include "compiler/cli/import/importer.h"
#include "policy/foreign/codex_rule.h"

#include <ctype.h>

static bool needs_quotes(const char *word, bool with_home)
{
	for (const char *at = word; *at; at++)
		if (isascii(*at) && !isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at) &&
		    !(with_home && strchr("~${}", *at)))
			return true;
	return !*word;
}

/* Codex compares words as they are. `with_home` leaves ~ and $HOME for the rule to expand. */
static const char *pattern_of(struct arena *arena, const string_list *prefix, bool with_home)
{
	struct buffer pattern = {.arena = arena};

	VECTOR_EACH(word, *prefix)
		buffer_printf(&pattern, "%s ",
		              needs_quotes(*word, with_home) ? text_shell_quoted(arena, *word)
		                                             : *word);
	buffer_add_char(&pattern, '*');
	return buffer_text(&pattern);
}

static const char *carry_prefix_rule(struct importer *importer, const struct rule_record *record,
                                     size_t *count)
{
	struct arena *arena = importer->arena;
	const char *place = origin_text(arena, record->origin);
	struct codex_rule rule;
	const char *problem = codex_rule_read(arena, record, &rule);
	const bool restricts = rule.decision != DECISION_ALLOW;

	if (problem)
		return problem;
	if ((*count += rule.prefixes.count) > IMPORT_MOST_RULES)
		return arena_printf(arena, "%s: past the limit of %d rules", place,
		                    IMPORT_MOST_RULES);
	if (!rule.prefixes.count || (!rule.prefixes.items->count && !rule.shortened))
		return arena_printf(arena, "%s: a pattern is a list of words, and can't be empty",
		                    place);
	if (rule.shortened && !restricts) {
		import_leave(importer, false, place, NULL, "the pattern has too many alternatives");
		return NULL;
	}
	if (rule.shortened)
		import_stricter(importer, place,
		                "the pattern is too large, so only its first words count");
	VECTOR_EACH(prefix, rule.prefixes) {
		import_command(importer, place, rule.decision, pattern_of(arena, prefix, restricts),
		               rule.justification);
		import_command(importer, place, rule.decision, pattern_of(arena, prefix, false),
		               rule.justification);
	}
	return NULL;
}

static void carry_network_rule(struct importer *importer, const struct rule_record *record)
{
	const char *place = origin_text(importer->arena, record->origin);
	const char *host = rule_field_text(record, "host");
	const char *decision = rule_field_text(record, "decision");
	const char *problem = "the rule has no host or no decision";

	if (host && decision && text_equal(decision, "allow")) {
		import_leave(importer, false, place, host, "to open it, list it in allowedDomains");
		return;
	}
	if (host && decision)
		problem = import_add(importer, KEY_DENIED_DOMAINS, host, NULL);
	if (problem)
		import_leave(importer, true, place, host, problem);
}

static bool offers(const string_list *words, const char *word)
{
	return text_is_one_of(word, words->items, words->count);
}

/* A requirement lists what a user may choose, so its loosest word is the bound. */
static void carry_sandbox(struct importer *importer, const string_list *modes, bool required)
{
	if (offers(modes, "danger-full-access") || offers(modes, "external-sandbox"))
		return;
	import_choose(importer, KEY_SANDBOX_ENABLED, "true");
	if (!offers(modes, "workspace-write"))
		import_choose(importer, KEY_WORKSPACE, "read-only");
	if (required)
		import_choose(importer, KEY_MAX_MODE, "auto");
}

static void carry_approval(struct importer *importer, const string_list *policies, bool required)
{
	if (policies->count == 1 && offers(policies, "untrusted")) {
		import_choose(importer, required ? KEY_MAX_MODE : KEY_MODE, "smart");
		import_choose(importer, KEY_APPROVE, "read-only");
	} else if (policies->count == 1 && offers(policies, "never")) {
		import_choose(importer, KEY_ALLOW_UNSANDBOXED, "false");
	} else if (required && !offers(policies, "never")) {
		import_choose(importer, KEY_MAX_MODE, "auto");
	}
}

static void carry_paths(struct importer *importer, const char *name, enum key_id key,
                        const string_list *paths)
{
	VECTOR_EACH(path, *paths) {
		const char *problem = strchr("/~", **path) || text_starts_with(*path, "**/")
		                              ? import_add(importer, key, *path, NULL)
		                              : "write this path from / or ~/";
		if (problem)
			import_leave(importer, key == KEY_DENY_READ, name, *path, problem);
	}
}

static void carry_setting(struct importer *importer, const char *name, const struct literal *value)
{
	const string_list words = rule_literal_choices(importer->arena, value);
	const bool required = text_starts_with(name, "allowed_");
	const bool on = value->text && text_equal(value->text, "true");
	const bool off = value->text && text_equal(value->text, "false");

	if (text_equal(name, "allowed_sandbox_modes") || text_equal(name, "sandbox_mode"))
		carry_sandbox(importer, &words, required);
	else if (text_equal(name, "allowed_approval_policies") ||
	         text_equal(name, "approval_policy"))
		carry_approval(importer, &words, required);
	else if (text_equal(name, "permissions.filesystem.deny_read"))
		carry_paths(importer, name, KEY_DENY_READ, &words);
	else if (text_equal(name, "sandbox_workspace_write.writable_roots"))
		carry_paths(importer, name, KEY_ALLOW_WRITE, &words);
	else if (text_equal(name, "sandbox_workspace_write.exclude_slash_tmp") && on)
		import_choose(importer, KEY_SHARED_TEMP, "false");
	else if (text_equal(name, "sandbox_workspace_write.network_access") && off)
		import_choose(importer, KEY_NETWORK_MODE, "off");
	else if (text_ends_with(name, ".trust_level") && offers(&words, "trusted"))
		import_leave(importer, false, name, NULL, "see cmdcheck trust");
	else if (strstr(importer->file, "requirements"))
		import_leave(importer, true, name, NULL, "a policy has nothing like it");
	else
		import_leave_setting(importer, name,
		                     on || off ? json_boolean(on)
		                               : json_hold(importer->arena, json_array()));
}

/* An inner table comes as a record of its own. */
static bool holds_tables(const struct literal *value)
{
	const struct literal *first = value->items.items;

	return value->items.count &&
	       (first->key || (first->items.count && first->items.items->key));
}

static void carry_table(struct importer *importer, const struct rule_record *table)
{
	VECTOR_EACH(field, table->fields.items)
		if (!holds_tables(field))
			carry_setting(importer,
			              arena_printf(importer->arena, "%s%s%s", table->kind,
			                           *table->kind ? "." : "", field->key),
			              field);
}

const char *import_codex(struct importer *importer, const rule_records *records,
                         enum rule_syntax syntax)
{
	const char *problem = NULL;
	size_t count = 0;

	importer->format = syntax == SYNTAX_TOML ? "Codex settings" : "Codex rules";
	for (size_t i = 0; i < records->count && !problem; i++) {
		const struct rule_record *record = &records->items[i];
		if (codex_record_is_rule(record))
			problem = carry_prefix_rule(importer, record, &count);
		else if (text_equal(record->kind, "network_rule"))
			carry_network_rule(importer, record);
		else if (syntax == SYNTAX_STARLARK)
			import_leave(importer, true, origin_text(importer->arena, record->origin),
			             record->kind, "a policy has nothing like it");
		else if (!text_equal(record->kind, "rules.prefix_rules.pattern"))
			carry_table(importer, record);
	}
	return problem;
}
