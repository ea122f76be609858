#include "cmdcheck/hosts/permissions.h"

#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/wrapper_form.h"
#include "policy/layers/layer.h"

#include <limits.h>
#include <stdlib.h>

struct rule_reader {
	struct arena *arena;
	const struct permissions_dialect *dialect;
	const struct permissions_file *file;
	const struct host_call *call;
	permission_rules *rules;
	size_t first; /* of the rules, from this file */
	bool allows;
};

/* What is between the parentheses if the rule is for that tool; "" if there are none. */
static const char *argument_for(struct arena *arena, const char *written, const char *tool)
{
	if (!text_starts_with(written, tool))
		return NULL;
	const char *rest = written + strlen(tool);
	if (!*rest)
		return rest;
	return *rest == '(' && text_ends_with(rest, ")")
	               ? arena_strndup(arena, rest + 1, strlen(rest) - 2)
	               : NULL;
}

static void add_command(const struct rule_reader *reader, struct permission_rule rule,
                        const char *pattern)
{
	struct arena *arena = reader->arena;
	const int name = (int)strcspn(pattern, ": ");

	if (!*pattern)
		pattern = "*";
	else if (reader->dialect->names_program && pattern[name] == ':')
		pattern = arena_printf(arena, "%.*s %s", name, pattern, pattern + name + 1);
	else if (reader->dialect->names_program && !text_ends_with(pattern, "*"))
		pattern = arena_printf(arena, "%s *", pattern);
	rule.tool = TOOL_BASH;
	rule.command = rule_command_pattern(arena, pattern);
	VECTOR_PUSH(arena, *reader->rules, rule);
}

static struct path_pattern pattern_below(struct arena *arena, const char *folder,
                                         const char *pattern)
{
	char real[PATH_MAX];
	struct path_pattern path = path_pattern_of(arena, realpath(folder, real) ? real : folder);

	path.text = path_clean(arena, "/", arena_printf(arena, "%s/%s", path.text, pattern)) + 1;
	return path;
}

static void add_below(const struct rule_reader *reader, struct permission_rule rule,
                      const char *folder, const char *pattern)
{
	rule.path = pattern_below(reader->arena, folder, pattern);
	VECTOR_PUSH(reader->arena, *reader->rules, rule);
}

static const char *from_project(struct arena *arena, const char *pattern)
{
	const char *slash = strchr(pattern, '/');

	return slash && slash[1] ? pattern : path_join(arena, "**", pattern);
}

/* Read(!x) takes paths out of the relative rules that come before it in the same list. */
static void add_exception(const struct rule_reader *reader, enum permission_tool tool,
                          const char *project, const char *pattern)
{
	struct arena *arena = reader->arena;

	if (!*pattern || text_starts_with(pattern, "./") || strstr(pattern, "../") ||
	    text_ends_with(pattern, "/**") || text_ends_with(pattern, "/"))
		return;
	const char *text = pattern_below(arena, project, from_project(arena, pattern)).text;
	for (size_t i = reader->first; i < reader->rules->count; i++) {
		struct permission_rule *rule = &reader->rules->items[i];
		const char *inside = strchr(rule->written, '(');
		if (rule->tool == tool && inside && !strchr("/~)", inside[1]) &&
		    !text_ends_with(inside, "/**)"))
			VECTOR_PUSH(arena, rule->excepted, text);
	}
}

/*
 * The patterns are gitignore's. Where hosts differ on what one covers, a denial gets the widest
 * reading and an allow rule the narrowest.
 */
static void add_path(const struct rule_reader *reader, struct permission_rule rule,
                     enum permission_tool tool, const char *pattern)
{
	const struct host_call *call = reader->call;
	const char *project = reader->file->project ? reader->file->project : call->project;

	rule.tool = tool;
	if (*pattern == '!') {
		add_exception(reader, tool, project, pattern + 1);
	} else if (!*pattern || text_starts_with(pattern, "//")) {
		add_below(reader, rule, "/", pattern);
	} else if (text_starts_with(pattern, "~/")) {
		rule.path = (struct path_pattern){ANCHOR_HOME,
		                                  path_clean(reader->arena, "/", pattern + 1) + 1};
		VECTOR_PUSH(reader->arena, *reader->rules, rule);
	} else if (*pattern == '/') {
		add_below(reader, rule, reader->file->root, pattern);
	} else if (reader->allows) {
		add_below(reader, rule, project, from_project(reader->arena, pattern));
	} else if (text_starts_with(pattern, "./") || text_starts_with(pattern, "../")) {
		add_below(reader, rule, project, pattern);
		if (!text_equal(call->cwd, project))
			add_below(reader, rule, call->cwd, pattern);
	} else {
		add_below(reader, rule, project, path_join(reader->arena, "**", pattern));
	}
}

static void add_list(const struct rule_reader *reader, const char *text, const json_t *list)
{
	struct arena *arena = reader->arena;
	const json_t *item;

	SETTINGS_EACH(item, list) {
		const char *written = json_string_value(item), *inside;
		/* Our own rules are for the wrapper's line, and not for the agent's. */
		if (!written || (reader->allows && wrapper_is_allow_rule(written)))
			continue;
		const struct permission_rule rule = {
			.written = written,
			.origin = settings_origin(reader->file->path, text, written)};
		if ((inside = argument_for(arena, written, reader->dialect->shell)))
			add_command(reader, rule, inside);
		else if ((inside = argument_for(arena, written, reader->dialect->read)))
			add_path(reader, rule, TOOL_READ, inside);
		else if ((inside = argument_for(arena, written, reader->dialect->edit)))
			add_path(reader, rule, TOOL_EDIT, inside);
	}
}

/* Allow rules have no exceptions here, so one in the list voids its rules for paths. */
static void drop_excepted(permission_rules *rules, size_t first)
{
	size_t kept = first;

	for (size_t i = first; i < rules->count; i++)
		if (!rules->items[i].excepted.count)
			rules->items[kept++] = rules->items[i];
	rules->count = kept;
}

void permissions_take(struct arena *arena, const struct permissions_dialect *dialect,
                      const struct permissions_file *file, const struct host_call *call,
                      const char *text, const json_t *settings, bool with_allow,
                      struct host_limits *limits)
{
	const struct {
		const char *key;
		permission_rules *rules;
	} lists[] = {{"deny", &limits->deny}, {"ask", &limits->ask}, {"allow", &limits->allow}};
	const json_t *permissions = json_object_get(settings, "permissions");

	for (size_t i = 0; i < COUNT_OF(lists) - !with_allow; i++) {
		permission_rules *rules = lists[i].rules;
		const struct rule_reader reader = {
			arena, dialect, file, call, rules, rules->count, rules == &limits->allow};

		add_list(&reader, text, json_object_get(permissions, lists[i].key));
		if (reader.allows)
			drop_excepted(rules, reader.first);
	}
}

const char *permissions_add(struct arena *arena, const struct permissions_dialect *dialect,
                            const struct permissions_file *file, const struct host_call *call,
                            struct host_limits *limits)
{
	const char *text;
	json_t *settings;
	const char *problem = settings_read(arena, file->path, &text, &settings);

	permissions_take(arena, dialect, file, call, text, settings, false, limits);
	return problem;
}
