/* For each simple command the rule of highest priority wins, so allow rules count here too. */
#include "cmdcheck/hosts/gemini_rules.h"

#include "analyzer/decision/rules/candidates.h"
#include "base/json_text.h"
#include "cmdcheck/hosts/rule_file.h"
#include "cmdcheck/hosts/script_regex.h"
#include "cmdcheck/hosts/settings.h"

#include <stdlib.h>

#ifdef __APPLE__
#define GEMINI_SYSTEM "/Library/Application Support/GeminiCli"
#else
#define GEMINI_SYSTEM "/etc/gemini-cli"
#endif

enum { TIER_EXTENSION = 2000, TIER_USER = 4000, TIER_ADMIN = 5000 };

struct gemini_rule {
	const char *prefix;
	const regex_t *pattern; /* over the arguments as JSON; with neither, it matches all */
	enum decision decision;
	long priority;
	const char *written;
	struct origin origin;
	string_list excepted; /* commands that it matched, where another rule won */
};

struct rule_set {
	struct arena *arena;
	const char *home, *own_file;
	VECTOR(struct gemini_rule) rules;
	bool restricts;
};

static void add(struct rule_set *set, struct gemini_rule rule)
{
	set->restricts |= rule.decision != DECISION_ALLOW;
	VECTOR_PUSH(set->arena, set->rules, rule);
}

static bool names_shell_tool(const char *name)
{
	return text_equal(name, GEMINI_SHELL_TOOL) || text_equal(name, "ShellTool");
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

static const char *add_record(struct rule_set *set, const struct rule_record *record, long tier)
{
	struct arena *arena = set->arena;
	const char *decision = rule_field_text(record, "decision");
	const char *priority = rule_field_text(record, "priority");
	const char *regex = rule_field_text(record, "commandRegex");
	const string_list prefixes =
		rule_literal_choices(arena, rule_field(record, "commandPrefix"));
	const char *pattern = regex ? arena_printf(arena, "\"command\":\"(%s)", regex)
	                            : rule_field_text(record, "argsPattern");
	struct gemini_rule rule = {.decision = DECISION_ASK, .origin = record->origin};

	if (decision && !text_equal(decision, "ask_user"))
		rule.decision = text_equal(decision, "allow") ? DECISION_ALLOW : DECISION_DENY;
	if (!applies(arena, record, rule.decision))
		return NULL;
	rule.priority = tier + (priority ? strtol(priority, NULL, 10) % 1000 : 0);
	VECTOR_EACH(prefix, prefixes) {
		rule.prefix = *prefix;
		rule.written = arena_printf(arena, "commandPrefix = %s", *prefix);
		add(set, rule);
	}
	if (prefixes.count)
		return NULL;
	rule.written = regex ? regex : pattern ? pattern : GEMINI_SHELL_TOOL;
	rule.pattern = pattern ? script_regex_compile(arena, pattern) : NULL;
	if (!pattern || rule.pattern)
		add(set, rule);
	else if (rule.decision != DECISION_ALLOW)
		return arena_printf(arena, "%s: this regular expression isn't understood",
		                    origin_text(arena, rule.origin));
	return NULL;
}

/* `path` is a policy file, or a folder of them. */
static const char *add_policies(struct rule_set *set, const char *path, long tier)
{
	string_list files = {0};
	rule_records records = {0};
	const char *problem = settings_list(set->arena, path, ".toml", &files);

	if (text_ends_with(path, ".toml"))
		VECTOR_PUSH(set->arena, files, path);
	for (size_t i = 0; i < files.count && !problem; i++)
		if (!text_equal(files.items[i], set->own_file))
			problem = rule_file_read(set->arena, files.items[i], SYNTAX_TOML, &records);
	for (size_t i = 0; i < records.count && !problem; i++)
		problem = add_record(set, &records.items[i], tier);
	return problem;
}

static const struct tool_list {
	const char *key;
	enum decision decision;
	long priority;
	bool is_complete; /* a tool that it leaves out is denied */
} tool_lists[] = {
	{"exclude", DECISION_DENY, TIER_USER + 400, false},
	{"confirmationRequired", DECISION_ASK, TIER_USER + 350, false},
	{"allowed", DECISION_ALLOW, TIER_USER + 300, false},
	{"core", DECISION_ALLOW, TIER_USER + 250, true},
};

/* Entries such as run_shell_command(git). To allow some prefixes is to deny all others. */
static void add_tool_list(struct rule_set *set, const struct tool_list *kind, const json_t *list,
                          const char *path, const char *text)
{
	bool denies_others = kind->is_complete && json_is_array(list);
	const json_t *item;

	SETTINGS_EACH(item, list) {
		const char *written = json_string_value(item);
		const size_t name = written ? strcspn(written, "(") : 0;
		if (!name || !names_shell_tool(arena_strndup(set->arena, written, name)))
			continue;
		struct gemini_rule rule = {.decision = kind->decision,
		                           .priority = kind->priority,
		                           .written = written,
		                           .origin = settings_origin(path, text, written)};
		if (written[name] && text_ends_with(written, ")"))
			rule.prefix = arena_strndup(set->arena, written + name + 1,
			                            strlen(written) - name - 2);
		add(set, rule);
		denies_others |= rule.prefix && rule.decision == DECISION_ALLOW;
	}
	if (denies_others)
		add(set,
		    (struct gemini_rule){.decision = DECISION_DENY,
		                         .priority = kind->priority - 10,
		                         .written = arena_printf(set->arena, "tools.%s", kind->key),
		                         .origin = settings_origin(path, text, kind->key)});
}

static const char *add_named_policies(struct rule_set *set, const json_t *paths, const char *folder,
                                      long tier)
{
	const char *problem = NULL;
	const json_t *item;

	SETTINGS_EACH(item, paths) {
		const char *path = json_string_value(item);
		if (path && text_starts_with(path, "~/"))
			path = path_join(set->arena, set->home, path + 2);
		if (path && !problem)
			problem = add_policies(set, path_clean(set->arena, folder, path), tier);
	}
	return problem;
}

static const char *add_settings(struct rule_set *set, const char *path, const char *project)
{
	const char *text;
	json_t *settings;
	const char *problem = settings_read(set->arena, path, &text, &settings);
	const json_t *tools = json_object_get(settings, "tools");

	for (size_t i = 0; i < COUNT_OF(tool_lists); i++)
		add_tool_list(set, &tool_lists[i], json_object_get(tools, tool_lists[i].key), path,
		              text);
	if (!problem)
		problem = add_named_policies(set, json_object_get(settings, "policyPaths"), project,
		                             TIER_USER);
	return problem ? problem
	               : add_named_policies(set, json_object_get(settings, "adminPolicyPaths"),
	                                    project, TIER_ADMIN);
}

static const char *read_rules(struct rule_set *set, const char *folder, const char *project)
{
	struct arena *arena = set->arena;
	const char *system = host_path_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
	const char *const settings[] = {path_join(arena, folder, "settings.json"),
	                                path_join(arena, project, ".gemini/settings.json"),
	                                system ? system : GEMINI_SYSTEM "/settings.json"};
	string_list extensions = {0};
	const char *problem =
		settings_list(arena, path_join(arena, folder, "extensions"), "", &extensions);

	for (size_t i = 0; i < extensions.count && !problem; i++)
		problem = add_policies(set, path_join(arena, extensions.items[i], "policies"),
		                       TIER_EXTENSION);
	for (size_t i = 0; i < COUNT_OF(settings) && !problem; i++)
		problem = add_settings(set, settings[i], project);
	if (!problem)
		problem = add_policies(set, path_join(arena, folder, "policies"), TIER_USER);
	return problem ? problem : add_policies(set, GEMINI_SYSTEM "/policies", TIER_ADMIN);
}

static bool matches(const struct gemini_rule *rule, const char *command, const char *arguments)
{
	if (rule->prefix)
		return text_starts_with(command, rule->prefix) &&
		       strchr(" \t\n\"", command[strlen(rule->prefix)]);
	return !rule->pattern || regexec(rule->pattern, arguments, 0, NULL, 0) == 0;
}

static void restrict_to(struct arena *arena, const struct gemini_rule *rule, enum decision decision,
                        const char *pattern, struct host_limits *limits)
{
	permission_rules *rules = decision == DECISION_ASK ? &limits->ask : &limits->deny;

	VECTOR_PUSH(arena, *rules,
	            (struct permission_rule){.tool = TOOL_BASH,
	                                     .written = rule->written,
	                                     .command = pattern,
	                                     .excepted = rule->excepted,
	                                     .origin = rule->origin});
}

static void judge(const struct rule_set *set, const char *command, struct host_limits *limits)
{
	struct buffer arguments = {.arena = set->arena};
	const struct gemini_rule *winner = NULL;

	buffer_add_text(&arguments, "{\"command\":");
	buffer_add_json(&arguments, command);
	buffer_add_char(&arguments, '}');
	VECTOR_EACH(rule, set->rules)
		if ((!winner || rule->priority > winner->priority ||
		     (rule->priority == winner->priority && rule->decision > winner->decision)) &&
		    matches(rule, command, buffer_text(&arguments)))
			winner = rule;
	VECTOR_EACH(rule, set->rules)
		if (winner && rule->decision > winner->decision &&
		    matches(rule, command, buffer_text(&arguments)))
			VECTOR_PUSH(set->arena, rule->excepted, command);
	if (!winner || winner->decision == DECISION_ALLOW)
		return;
	if (!(winner->decision == DECISION_ASK ? limits->ask : limits->deny).count)
		restrict_to(set->arena, winner, winner->decision, "*", limits);
}

/* A prefix is read as widely as a policy's rule, but only asks once an exception has met it. */
static void widen(const struct rule_set *set, const struct proof *proof, struct host_limits *limits)
{
	VECTOR_EACH(rule, set->rules) {
		if (rule->decision == DECISION_ALLOW)
			continue;
		if (rule->prefix && *rule->prefix && !strchr(rule->prefix, '*'))
			restrict_to(set->arena, rule,
			            rule->excepted.count ? DECISION_ASK : rule->decision,
			            arena_printf(set->arena, "%s *", rule->prefix), limits);
		else if (!proof->complete)
			restrict_to(set->arena, rule, DECISION_ASK, "*", limits);
	}
}

const char *gemini_add_rules(struct arena *arena, const struct host_call *call,
                             const struct checker *checker, struct host_limits *limits)
{
	const char *folder = host_folder(arena, &host_gemini, checker->roots.home);
	struct rule_set set = {.arena = arena,
	                       .home = checker->roots.home,
	                       .own_file =
	                               path_join(arena, folder, host_gemini.wrapper_rules_file)};
	const char *problem = read_rules(&set, folder, call->project);

	if (!set.restricts)
		return problem;
	const struct question question = {
		.command = call->command, .length = strlen(call->command), .cwd = call->cwd};
	const struct proof *proof = checker_answer(arena, checker, &question)->proof;
	judge(&set, call->command + strspn(call->command, " \t\n"), limits);
	VECTOR_EACH(invocation, proof->invocations) {
		const char *own = rule_candidate_text(arena, *invocation, call->command, OWN_TEXT);
		const char *wider =
			rule_candidate_text(arena, *invocation, call->command, ANY_TEXT);
		judge(&set, own, limits);
		if (!text_equal(wider, own))
			judge(&set, wider, limits);
	}
	widen(&set, proof, limits);
	return problem;
}
