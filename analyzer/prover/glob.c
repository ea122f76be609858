/* Wildcards against the tree. Each folder that the shell would read for them is judged. */
#include "analyzer/prover/expand.h"
#include "analyzer/prover/match.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/touch.h"

#include <stdlib.h>

struct search {
	struct call shell;
	struct span span;
	string_list matches;
	bool certain; /* at least one of the matches is sure to be there */
	bool failed;
};

/* The path so far, as the shell will spell it, and the pattern that is left. */
struct progress {
	const char *written, *rest;
	bool certain;
};

static struct resolution look_at(struct search *search, const char *written, enum effect_kind kind,
                                 unsigned flags)
{
	const struct touch touch = {
		&search->shell, *written ? written : ".", search->span, kind, flags, false, NULL};
	const struct resolution found = touch_resolve(&touch);

	search->failed |= found.problem || !found.places.count;
	VECTOR_EACH(place, found.places)
		if (kind != EFFECT_LIST || place->entry.kinds != KIND_FILE)
			touch_judge(&touch, &found, place);
	return found;
}

static void add_match(struct search *search, const char *path, bool certain)
{
	VECTOR_PUSH(search->shell.arena, search->matches, path);
	search->certain |= certain;
	if (search->matches.count > MAX_WORDS)
		prover_give_up(search->shell.prover, search->span, "names from one wildcard",
		               MAX_WORDS);
}

/* No wildcard is left: the shell only asks whether the path is there. */
static void match_tail(struct search *search, struct progress progress)
{
	struct arena *arena = search->shell.arena;
	const char *path = arena_printf(arena, "%s%s", progress.written,
	                                wildcard_unescaped(arena, progress.rest));
	const struct resolution found = look_at(search, path, EFFECT_INSPECT, TOUCH_NO_FOLLOW);
	const bool wants_folder = text_ends_with(path, "/");
	unsigned kinds = 0;

	VECTOR_EACH(place, found.places)
		kinds |= place->entry.kinds;
	if (kinds & (wants_folder ? KIND_FOLDER : ~(unsigned)KIND_ABSENT))
		add_match(search, path,
		          progress.certain && !strchr(progress.rest, '.') && !found.missing.count);
}

static void match_from(struct search *search, struct progress progress);

static void match_name(struct search *search, struct progress progress, const char *pattern,
                       struct child child)
{
	struct arena *arena = search->shell.arena;
	const enum truth truth = *child.name == '.' && *pattern != '.'
	                                 ? TRUTH_NO
	                                 : wildcard_match(arena, pattern, child.name, CASE_EXACT);

	if (truth == TRUTH_NO ||
	    (*progress.rest && !(child.kinds & (KIND_FOLDER | KIND_LINK | KIND_UNKNOWN))))
		return;
	progress.written = arena_printf(arena, "%s%s", progress.written, child.name);
	progress.certain &= truth == TRUTH_YES && !(child.kinds & KIND_ABSENT);
	if (*progress.rest)
		match_from(search, progress);
	else
		add_match(search, progress.written, progress.certain);
}

static void match_in_folder(struct search *search, struct progress progress, const char *pattern)
{
	struct prover *prover = search->shell.prover;
	const struct resolution found = look_at(search, progress.written, EFFECT_LIST, 0);

	VECTOR_EACH(place, found.places) {
		child_list children;
		if (!(place->entry.kinds & KIND_FOLDER))
			continue;
		if (!tree_list(&prover->tree, place->path, &children)) {
			const char *limit = tree_passed_limit(&prover->tree);
			if (limit)
				prover_unproven(prover, search->span, REASON_LIMIT,
				                "this wildcard is past %s", limit);
			search->failed = true;
			return;
		}
		/* dash, and bash before 5.2, match these two as well. */
		if (prover->shell != SHELL_ZSH) {
			match_name(search, progress, pattern,
			           (struct child){".", KIND_FOLDER | KIND_ABSENT});
			match_name(search, progress, pattern,
			           (struct child){"..", KIND_FOLDER | KIND_ABSENT});
		}
		for (size_t i = 0; i < children.count && !prover->exhausted; i++)
			match_name(search, progress, pattern, children.items[i]);
	}
}

static void match_from(struct search *search, struct progress progress)
{
	struct arena *arena = search->shell.arena;

	for (const char *at = progress.rest; *at;) {
		at += strspn(at, "/");
		const char *component = arena_strndup(arena, at, strcspn(at, "/"));
		const char *after = at + strlen(component);
		if (wildcard_is_present(component)) {
			const char *between = wildcard_unescaped(
				arena,
				arena_strndup(arena, progress.rest, (size_t)(at - progress.rest)));
			match_in_folder(
				search,
				(struct progress){
					arena_printf(arena, "%s%s", progress.written, between),
					after, progress.certain && !strstr(between, "..")},
				component);
			return;
		}
		at = after;
	}
	match_tail(search, progress);
}

static int compare_texts(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static size_t count_slashes(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '/';
	return count;
}

struct argument expand_wildcards(struct expansion *expansion, const char *pattern, struct span span)
{
	struct prover *prover = expansion->prover;
	struct search search = {.shell = prover_as_shell(prover, expansion->world), .span = span};
	const struct argument unknown = {.many = true, .span = span};

	/* bash and zsh match wildcards only after the substitutions of all words. */
	expansion->unordered = true;
	if (count_slashes(pattern) > MAX_NESTING) {
		prover_give_up(prover, span, "folders in one wildcard", MAX_NESTING);
		return unknown;
	}
	if (prover->shell == SHELL_ZSH && strstr(pattern, "**")) {
		prover_unproven(prover, span, REASON_CONSTRUCT, "in zsh, ** walks the whole tree");
		return unknown;
	}
	/* After any change, even one of permissions, no match is sure. */
	match_from(&search, (struct progress){"", pattern, !prover->tree.revision});
	if (search.failed || prover->exhausted) {
		prover_unproven(prover, span, REASON_VALUE,
		                "what this wildcard matches can't be worked out");
		return unknown;
	}
	if (search.matches.count)
		qsort(search.matches.items, search.matches.count, sizeof *search.matches.items,
		      compare_texts);
	/* Shells differ on whether they keep a doubled slash. */
	if (strstr(pattern, "//"))
		prover->stray_output++;
	if (!search.certain) {
		VECTOR_PUSH(prover->arena, search.matches,
		            wildcard_unescaped(prover->arena, pattern));
		if (prover->shell == SHELL_ZSH)
			run_may_abort(prover, expansion->world);
	}
	struct argument result = value_of_texts(search.matches, span);
	result.many = !result.text;
	return result;
}
