#include "policy/layers/coverage.h"

/* Longer entries are only compared whole, which keeps the cost of each one bounded. */
enum { LONGEST_PREFIX = 256 };

struct search {
	const sorted_settings *list;
	struct buffer spelling;
	const char *open, *close; /* around a rule's pattern: "Read(" and ")" */
	const struct setting *found;
};

const struct coverage *coverage_index(struct arena *arena, const struct merged *merged)
{
	struct coverage *coverage = ARENA_NEW(arena, struct coverage);

	coverage->arena = arena;
	for (enum key_id key = 0; key < KEY_COUNT; key++)
		if (key_shape(key) == SHAPE_LIST || key_shape(key) == SHAPE_NAMED)
			coverage->lists[key] = settings_sorted(arena, &merged->settings[key]);
	return coverage;
}

/* Of several covers, that of the highest layer is kept. */
static void try_spelling(struct search *search, const char *head, const char *text, size_t length,
                         const char *tail)
{
	struct buffer *spelling = &search->spelling;

	spelling->length = 0;
	buffer_add_text(spelling, search->open);
	buffer_add_text(spelling, head);
	buffer_add(spelling, text, length);
	buffer_add_text(spelling, tail);
	buffer_add_text(spelling, search->close);
	const struct setting *found = settings_find(search->list, buffer_text(spelling));
	if (found && (!search->found || found->tier < search->found->tier))
		search->found = found;
}

static void try_folders(struct search *search, const char *path)
{
	const size_t length = strlen(path);

	try_spelling(search, "", path, length, "");
	try_spelling(search, "/", "", 0, "");
	for (size_t end = 0; end <= length && end < LONGEST_PREFIX; end++) {
		if (path[end] && path[end] != '/')
			continue;
		try_spelling(search, "", path, end, "");
		try_spelling(search, "", path, end, "/**");
	}
}

static void try_first_words(struct search *search, const char *command)
{
	const size_t length = strlen(command);

	try_spelling(search, "", command, length, "");
	try_spelling(search, "*", "", 0, "");
	for (size_t end = 1; end <= length && end < LONGEST_PREFIX; end++) {
		if (command[end] && command[end] != ' ')
			continue;
		try_spelling(search, "", command, end, " *");
		/* A denial of /bin/rm holds for rm too; one with a star in that word doesn't. */
		if (!memchr(command, '/', end))
			try_spelling(search, "", command, end, "*");
	}
}

static void try_parent_domains(struct search *search, const char *pattern)
{
	const char *colon = strrchr(pattern, ':');
	const bool has_port =
		colon && (colon == strchr(pattern, ':') || colon[-1] == ']') && !strchr(colon, ']');
	const char *end = has_port ? colon : pattern + strlen(pattern);
	const char *const ports[] = {"", end};

	for (size_t i = 0; i < COUNT_OF(ports); i++) {
		try_spelling(search, "", pattern, (size_t)(end - pattern), ports[i]);
		try_spelling(search, "*", "", 0, ports[i]);
		for (const char *dot = pattern; (dot = strchr(dot, '.')) && dot < end; dot++)
			try_spelling(search, "*", dot, (size_t)(end - dot), ports[i]);
	}
}

static void try_name_starts(struct search *search, const char *name)
{
	try_spelling(search, "", name, strlen(name), "");
	for (size_t end = 0; end <= strlen(name) && end < LONGEST_PREFIX; end++)
		try_spelling(search, "", name, end, "*");
}

static enum permission_tool tool_of(const struct setting *entry)
{
	if (policy_keys[entry->key].type != TYPE_PATHS)
		return entry->rule.tool;
	return entry->key == KEY_ALLOW_WRITE || entry->key == KEY_DENY_WRITE ? TOOL_EDIT
	                                                                     : TOOL_READ;
}

const struct setting *coverage_find(const struct coverage *coverage, enum key_id key,
                                    const struct setting *entry)
{
	static const char *const openings[] = {
		[TOOL_BASH] = "Bash(", [TOOL_READ] = "Read(", [TOOL_EDIT] = "Edit("};
	const enum value_type type = policy_keys[key].type;
	struct search search = {&coverage->lists[key], {.arena = coverage->arena}, "", "", NULL};

	if (!search.list->count)
		return NULL;
	if (type == TYPE_RULES) {
		search.open = openings[tool_of(entry)];
		search.close = ")";
	}
	if (entry->rule.command)
		try_first_words(&search, entry->rule.command);
	else if (entry->rule.path.text)
		try_folders(&search, rule_path_text(coverage->arena, entry->rule.path));
	else if (type == TYPE_DOMAINS)
		try_parent_domains(&search, entry->text);
	else if (type == TYPE_VARIABLES)
		try_name_starts(&search, entry->name ? entry->name : entry->text);
	else
		return settings_find(search.list, setting_text(coverage->arena, entry));
	return search.found;
}

/* allowRead reopens only what lies inside a denial, and a managed one only if it is managed too. */
static const struct setting *closed_to(const struct coverage *coverage, const struct setting *grant)
{
	const struct setting *denial = coverage_find(coverage, KEY_DENY_READ, grant);
	const struct setting *reopened = coverage_find(coverage, KEY_ALLOW_READ, grant);

	if (denial && denial->origin.managed && !grant->origin.managed &&
	    !(reopened && reopened->origin.managed))
		return denial;
	return settings_find(&coverage->lists[KEY_DENY_READ],
	                     rule_path_text(coverage->arena, grant->rule.path));
}

const struct setting *coverage_defeater(const struct coverage *coverage,
                                        const struct setting *entry)
{
	static const struct {
		enum key_id key, beaten_by;
	} contests[] = {
		{KEY_ALLOW, KEY_DENY},
		{KEY_ALLOW, KEY_ASK},
		{KEY_ASK, KEY_DENY},
		{KEY_EXCLUDED_COMMANDS, KEY_DENY},
		{KEY_ALLOW_WRITE, KEY_DENY_WRITE},
		{KEY_ALLOW_WRITE, KEY_DENY},
		{KEY_ALLOW_READ, KEY_DENY},
		{KEY_ALLOWED_DOMAINS, KEY_DENIED_DOMAINS},
		{KEY_REGISTRIES, KEY_DENIED_DOMAINS},
		{KEY_ENV_PASS, KEY_ENV_DROP},
	};
	const enum key_id key = setting_target_list(entry);

	for (size_t i = 0; i < COUNT_OF(contests); i++) {
		const struct setting *winner =
			contests[i].key == key
				? coverage_find(coverage, contests[i].beaten_by, entry)
				: NULL;
		if (winner)
			return winner;
	}
	return key == KEY_ALLOW_READ ? closed_to(coverage, entry) : NULL;
}
