/* For each simple command the rule of highest priority wins, so allow rules count here too. */
#include "cmdcheck/hosts/gemini_rules.h"

#include "analyzer/decision/rules/candidates.h"
#include "cmdcheck/hosts/managed.h"
#include "cmdcheck/hosts/settings.h"

struct rule_set {
	struct arena *arena;
	const char *home, *own_file;
	gemini_rules rules;
};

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
		problem = gemini_add_record(set->arena, &records.items[i], tier, &set->rules);
	return problem;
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

	gemini_add_tool_lists(set->arena, settings, path, text, &set->rules);
	if (!problem)
		problem = add_named_policies(set, json_object_get(settings, "policyPaths"), project,
		                             GEMINI_TIER_USER);
	return problem ? problem
	               : add_named_policies(set, json_object_get(settings, "adminPolicyPaths"),
	                                    project, GEMINI_TIER_ADMIN);
}

static const char *read_rules(struct rule_set *set, const char *folder, const char *project)
{
	struct arena *arena = set->arena;
	const char *system = host_path_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH");
	const char *const settings[] = {path_join(arena, folder, "settings.json"),
	                                path_join(arena, project, ".gemini/settings.json"),
	                                system ? system : MANAGED_GEMINI_FILE};
	string_list extensions = {0};
	const char *problem =
		settings_list(arena, path_join(arena, folder, "extensions"), "", &extensions);

	for (size_t i = 0; i < extensions.count && !problem; i++)
		problem = add_policies(set, path_join(arena, extensions.items[i], "policies"),
		                       GEMINI_TIER_EXTENSION);
	for (size_t i = 0; i < COUNT_OF(settings) && !problem; i++)
		problem = add_settings(set, settings[i], project);
	if (!problem)
		problem = add_policies(set, path_join(arena, folder, "policies"), GEMINI_TIER_USER);
	return problem ? problem : add_policies(set, MANAGED_GEMINI "/policies", GEMINI_TIER_ADMIN);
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
	const char *arguments = gemini_arguments(set->arena, command);
	const struct gemini_rule *winner = NULL;

	VECTOR_EACH(rule, set->rules)
		if ((!winner || rule->priority > winner->priority ||
		     (rule->priority == winner->priority && rule->decision > winner->decision)) &&
		    gemini_rule_matches(rule, command, arguments))
			winner = rule;
	VECTOR_EACH(rule, set->rules)
		if (winner && rule->decision > winner->decision &&
		    gemini_rule_matches(rule, command, arguments))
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
	bool restricts = false;

	VECTOR_EACH(rule, set.rules)
		restricts |= rule->decision != DECISION_ALLOW;
	if (!restricts)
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
