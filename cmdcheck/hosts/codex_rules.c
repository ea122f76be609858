#include "cmdcheck/hosts/codex_rules.h"

#include "cmdcheck/hosts/managed.h"
#include "cmdcheck/hosts/settings.h"
#include "policy/foreign/codex_rule.h"

#include <unistd.h>

static const char *add_rule(struct arena *arena, const struct rule_record *record,
                            struct host_limits *limits)
{
	struct codex_rule rule;

	if (!codex_record_is_rule(record))
		return NULL;
	const char *problem = codex_rule_read(arena, record, &rule);
	if (rule.decision == DECISION_ALLOW)
		return NULL;
	permission_rules *rules = rule.decision == DECISION_ASK ? &limits->ask : &limits->deny;
	VECTOR_EACH(prefix, rule.prefixes) {
		struct buffer pattern = {.arena = arena};
		VECTOR_EACH(word, *prefix)
			buffer_printf(&pattern, "%s ", *word);
		buffer_add_char(&pattern, '*');
		VECTOR_PUSH(
			arena, *rules,
			(struct permission_rule){.tool = TOOL_BASH,
		                                 .written = arena_printf(arena, "prefix_rule(%s)",
		                                                         buffer_text(&pattern)),
		                                 .command = buffer_text(&pattern),
		                                 .origin = record->origin});
	}
	return problem;
}

/* A chat that starts below a repository's top obeys each .codex on the way down. */
static string_list folders_of(struct arena *arena, const char *own, const char *project)
{
	string_list folders = {0};

	VECTOR_PUSH(arena, folders, own);
	VECTOR_PUSH(arena, folders, MANAGED_CODEX);
	for (const char *at = project;; at = path_parent(arena, at)) {
		VECTOR_PUSH(arena, folders, path_join(arena, at, ".codex"));
		if (!at[1] || access(path_join(arena, at, ".git"), F_OK) == 0)
			return folders;
	}
}

const char *codex_add_rules(struct arena *arena, const struct host_call *call,
                            const struct checker *checker, struct host_limits *limits)
{
	const char *folder = host_folder(arena, &host_codex, checker->roots.home);
	const char *own = path_join(arena, folder, host_codex.wrapper_rules_file);
	const string_list folders =
		folders_of(arena, folder, path_clean(arena, "/", call->project));
	string_list files = {0};
	rule_records records = {0};
	const char *problem =
		rule_file_read(arena, MANAGED_CODEX "/requirements.toml", SYNTAX_TOML, &records);

	for (size_t i = 0; i < folders.count && !problem; i++)
		problem = settings_list(arena, path_join(arena, folders.items[i], "rules"),
		                        ".rules", &files);
	for (size_t i = 0; i < files.count && !problem; i++)
		if (!text_equal(files.items[i], own))
			problem = rule_file_read(arena, files.items[i], SYNTAX_STARLARK, &records);
	for (size_t i = 0; i < records.count && !problem; i++)
		problem = add_rule(arena, &records.items[i], limits);
	return problem;
}
