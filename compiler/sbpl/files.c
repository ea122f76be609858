/*
 * The profile's file rules: policy/rules/access.c, said as grants and then denials, since among
 * filtered rules for one operation the last match wins.
 */
#include "compiler/sbpl/parts.h"

#include <stdlib.h>

#define IF_WRITABLE "(if (not (param \"READ_ONLY\")) (begin\n"
#define UNLESS_UNPROTECTED "(require-not " SBPL_UNPROTECTED ")"

static void add_covering(struct buffer *out, const char *head, const path_rules *rules,
                         enum path_case folding)
{
	const string_list filters = sbpl_filters_of_rules(out->arena, rules, folding);

	sbpl_add_rules(out, head, &filters, NULL);
}

/* The launcher's plan reopens what only the disk can tell, such as the folders on PATH. */
static void add_closed_names(struct buffer *out)
{
	static const struct path_pattern names[] = {{ANCHOR_HOME, ".*"}, {ANCHOR_HOME, "Library"}};
	string_list filters = {0};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		VECTOR_PUSH(out->arena, filters,
		            sbpl_filter_covering(out->arena, sbpl_shape_of(out->arena, names[i]),
		                                 CASE_FOLDED));
	sbpl_add_rules(out, "deny " SBPL_READ, &filters, NULL);
}

static void add_read_grants(struct buffer *out, const struct filesystem_rules *rules)
{
	struct arena *arena = out->arena;
	string_list toolchains = {0};

	buffer_add_text(out, "\n; Reading\n(allow " SBPL_READ " (subpath \"/\"))\n"
	                     "(deny " SBPL_READ " (require-all (regex \"^/dev/ttys[0-9]+$\")\n"
	                     "  (require-not (extension \"com.apple.sandbox.pty\"))))\n"
	                     "(if (param \"TERMINAL\") (allow " SBPL_READ
	                     " (literal (param \"TERMINAL\"))))\n");
	if (!rules->shared_temp)
		buffer_add_text(out, "(deny " SBPL_READ " (require-all (subpath (param \"TEMP\"))\n"
		                     "  (require-not (subpath (param \"HOME\")))))\n");
	if (rules->home == HOME_HIDDEN)
		buffer_add_text(out, "(deny " SBPL_READ " (subpath (param \"HOME\")))\n");
	if (rules->home == HOME_GUARDED)
		add_closed_names(out);
	if (rules->home != HOME_READABLE) {
		for (size_t i = 0; i < places_toolchain.count; i++)
			VECTOR_PUSH(arena, toolchains,
			            sbpl_filter_covering(
					    arena, sbpl_shape_of(arena, places_toolchain.items[i]),
					    CASE_EXACT));
		sbpl_add_rules(out, "allow " SBPL_READ, &toolchains, NULL);
	}
	if (rules->home != HOME_READABLE || !rules->shared_temp) {
		buffer_add_text(out, "(allow " SBPL_READ " (subpath (param \"WORKSPACE\")))\n");
		add_covering(out, "allow " SBPL_READ, &rules->allow_read, CASE_EXACT);
		add_covering(out, "allow " SBPL_READ, &rules->allow_write, CASE_EXACT);
	}
}

static void add_write_grants(struct buffer *out, const struct filesystem_rules *rules)
{
	buffer_add_text(out, "\n; Writing\n" IF_WRITABLE);
	if (rules->shared_temp)
		buffer_add_text(out,
		                "(allow " SBPL_WRITE " (require-all (subpath (param \"TEMP\"))\n"
		                "  (require-not (subpath (param \"HOME\")))))\n");
	add_covering(out, "allow " SBPL_WRITE, &rules->allow_write, CASE_EXACT);
	buffer_printf(out, "(%s " SBPL_WRITE " (subpath (param \"WORKSPACE\")))))\n",
	              rules->workspace_read_only ? "deny" : "allow");
	buffer_add_text(out, "(allow " SBPL_READ " " SBPL_WRITE " (subpath (param \"TMPDIR\")))\n");
}

/* In an agent's worktree, which lies in a protected folder, only the names below NEST count. */
static void add_protection(struct buffer *out, const struct filesystem_rules *rules)
{
	struct arena *arena = out->arena;
	string_list anchored = {0}, anywhere = {0}, below_nest = {0};
	const struct path_pattern *place;

	for (size_t i = 0; (place = access_protected_place(rules, i)); i++) {
		const struct shape shape = sbpl_shape_of(arena, *place);
		const char *filter = sbpl_filter_covering(arena, shape, CASE_FOLDED);
		struct buffer nested = {.arena = arena};
		if (place->anchor != ANCHOR_ANYWHERE) {
			VECTOR_PUSH(arena, anchored, filter);
			continue;
		}
		VECTOR_PUSH(arena, anywhere, filter);
		buffer_add_text(&nested, "(regex (string-append NEST-regex ");
		sbpl_add_string(&nested,
		                sbpl_regex_of_components(arena, shape.components.items,
		                                         shape.components.count, CASE_FOLDED));
		buffer_add_text(&nested, " \"(/|$)\"))");
		VECTOR_PUSH(arena, below_nest, buffer_text(&nested));
	}
	sbpl_add_rules(out, "deny " SBPL_WRITE, &anchored, NULL);
	sbpl_add_rules(out, "deny " SBPL_WRITE, &anywhere,
	               "(require-not (subpath (param \"WORKSPACE\"))) " UNLESS_UNPROTECTED);
	buffer_add_text(
		out, "(define NEST-regex\n"
		     "  (if (param \"NEST\") (string-append \"^\" (regex-quote (param \"NEST\"))) "
		     "\"^\"))\n");
	sbpl_add_rules(out, "deny " SBPL_WRITE, &below_nest, UNLESS_UNPROTECTED);
}

struct pins {
	string_list named, wild;
};

/* Renaming a folder would carry what is below it out of its rule, or into it. */
static void pin_ancestors(struct arena *arena, struct path_pattern pattern, struct pins *pins)
{
	struct shape above = sbpl_shape_of(arena, pattern);
	const size_t count = above.components.count;
	bool wild = false;

	for (above.components.count = 1; above.components.count < count; above.components.count++) {
		const char *last = above.components.items[above.components.count - 1];
		if (text_equal(last, "**"))
			continue;
		wild |= !path_pattern_is_literal((struct path_pattern){ANCHOR_ROOT, last});
		string_list *list = wild ? &pins->wild : &pins->named;
		VECTOR_PUSH(arena, *list, sbpl_filter_matching(arena, above, CASE_FOLDED));
	}
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const string_list *without_repeats(string_list *list)
{
	size_t kept = 0;

	if (list->count)
		qsort(list->items, list->count, sizeof *list->items, compare_texts);
	for (size_t i = 0; i < list->count; i++)
		if (!kept || !text_equal(list->items[i], list->items[kept - 1]))
			list->items[kept++] = list->items[i];
	list->count = kept;
	return list;
}

static void add_pins(struct buffer *out, const struct filesystem_rules *rules)
{
	static const char *const roots[] = {"WORKSPACE", "HOME", "CONFIG", "STATE"};
	struct arena *arena = out->arena;
	struct pins pins = {0}, anywhere = {0};
	const struct path_pattern *place;

	for (size_t i = 0; i < COUNT_OF(roots); i++)
		VECTOR_PUSH(arena, pins.named,
		            arena_printf(arena, "(literal (param \"%s\"))", roots[i]));
	for (size_t i = 0; (place = access_protected_place(rules, i)); i++)
		pin_ancestors(arena, *place, place->anchor == ANCHOR_ANYWHERE ? &anywhere : &pins);
	for (size_t i = 0; i < places_secret.count; i++)
		pin_ancestors(arena, places_secret.items[i], &pins);
	VECTOR_EACH(rule, rules->deny_write)
		pin_ancestors(arena, rule->pattern, &pins);
	VECTOR_EACH(rule, rules->deny_read)
		pin_ancestors(arena, rule->pattern, &pins);
	buffer_add_text(out,
	                "\n; The folders above protected and denied paths stay where they are\n");
	sbpl_add_rules(out, "deny " SBPL_REPLACE, without_repeats(&pins.named), NULL);
	sbpl_add_rules(out, "deny " SBPL_REPLACE, without_repeats(&anywhere.named),
	               UNLESS_UNPROTECTED);
	VECTOR_EACH(filter, anywhere.wild)
		VECTOR_PUSH(arena, pins.wild, *filter);
	sbpl_add_rules(out, "deny file-write-unlink", without_repeats(&pins.wild),
	               "(vnode-type DIRECTORY)");
}

void sbpl_add_file_rules(struct buffer *out, const struct filesystem_rules *rules)
{
	if (rules->disabled) {
		buffer_add_text(out, "\n; sandbox.filesystem.disabled\n"
		                     "(allow " SBPL_READ " (subpath \"/\"))\n" IF_WRITABLE
		                     "(allow " SBPL_WRITE " (subpath \"/\"))))\n"
		                     "(allow " SBPL_WRITE
		                     " (subpath (param \"TMPDIR\")))\n" SBPL_GRANTS_MARK);
		return;
	}
	add_read_grants(out, rules);
	add_write_grants(out, rules);
	buffer_add_text(out, "(define " SBPL_SCRATCH " (literal \"/dev/null/nothing\"))\n"
	                     "(define " SBPL_UNPROTECTED " " SBPL_SCRATCH ")\n" SBPL_GRANTS_MARK);
	add_protection(out, rules);
	add_covering(out, "deny " SBPL_WRITE, &rules->deny_write, CASE_FOLDED);
	sbpl_add_read_denials(out, rules);
	add_pins(out, rules);
}
