#include "cmdcheck/hosts/codex_rules.h"

#include "cmdcheck/hosts/rule_file.h"
#include "cmdcheck/hosts/settings.h"

#include <unistd.h>

#define CODEX_SYSTEM "/etc/codex"

enum { MOST_PATTERNS = 4096 };

/* ["git", ["push", "pull"]] stands for two prefixes, as do tables of `token` and `any_of`. */
static string_list prefixes_of(struct arena *arena, const struct literal *pattern)
{
	string_list prefixes = {0};

	VECTOR_PUSH(arena, prefixes, "");
	VECTOR_EACH(position, pattern->items) {
		const string_list words = rule_literal_choices(arena, position);
		string_list longer = {0};
		/* A shorter prefix covers more, which is the safe side for deny and ask. */
		if (prefixes.count * words.count > MOST_PATTERNS)
			break;
		VECTOR_EACH(prefix, prefixes)
			VECTOR_EACH(word, words)
				VECTOR_PUSH(arena, longer,
				            arena_printf(arena, "%s%s ", *prefix, *word));
		prefixes = longer;
	}
	return prefixes;
}

static const char *add_rule(struct arena *arena, const struct rule_record *record,
                            struct host_limits *limits)
{
	static const char *const kinds[] = {"prefix_rule", "rules.prefix_rules"};
	const char *decision = rule_field_text(record, "decision");
	const struct literal *pattern = rule_field(record, "pattern");

	if (!TEXT_IN(record->kind, kinds) || !decision || text_equal(decision, "allow"))
		return NULL;
	if (!pattern)
		return arena_printf(arena, "%s: the rule has no pattern",
		                    origin_text(arena, record->origin));
	permission_rules *rules = text_equal(decision, "prompt") ? &limits->ask : &limits->deny;
	const string_list prefixes = prefixes_of(arena, pattern);
	VECTOR_EACH(prefix, prefixes)
		VECTOR_PUSH(arena, *rules,
		            (struct permission_rule){
				    .tool = TOOL_BASH,
				    .written = arena_printf(arena, "prefix_rule(%s*)", *prefix),
				    .command = arena_printf(arena, "%s*", *prefix),
				    .origin = record->origin});
	return NULL;
}

/* A chat that starts below a repository's top obeys each .codex on the way down. */
static string_list folders_of(struct arena *arena, const char *own, const char *project)
{
	string_list folders = {0};

	VECTOR_PUSH(arena, folders, own);
	VECTOR_PUSH(arena, folders, CODEX_SYSTEM);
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
		rule_file_read(arena, CODEX_SYSTEM "/requirements.toml", SYNTAX_TOML, &records);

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
