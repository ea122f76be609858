/* Read() and Edit() rules that deny or ask, against the paths that a command touches or names. */
#include "analyzer/decision/evaluation.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum { WALK_LIMIT = 20000, WALK_DEPTH = 64 };

struct search {
	struct evaluation *eval;
	const struct permission_rule *rule;
	enum backing backing;
	size_t visited;
};

static void close_folder(void *data)
{
	DIR **folder = data;

	if (*folder)
		closedir(*folder);
	*folder = NULL;
}

/* Whether it matches the path itself, and not only a folder above it. */
static bool names(const struct search *search, struct path_pattern pattern, const char *path,
                  enum path_case folding)
{
	const struct path_roots *roots = &search->eval->checker->roots;

	return path_pattern_depth(pattern, roots, path, folding) >
	       path_pattern_depth(pattern, roots, path_parent(search->eval->arena, path), folding);
}

static bool is_excepted(const struct search *search, const char *path)
{
	VECTOR_EACH(text, search->rule->excepted)
		if (names(search, (struct path_pattern){ANCHOR_ROOT, *text}, path, CASE_EXACT))
			return true;
	return false;
}

/* As in a .gitignore, an exception can't bring back what is inside a folder that stays covered. */
static bool covers(const struct search *search, const char *path)
{
	const struct permission_rule *rule = search->rule;

	if (!rule->excepted.count)
		return path_pattern_depth(rule->path, &search->eval->checker->roots, path,
		                          CASE_FOLDED) >= 0;
	for (; path[1]; path = path_parent(search->eval->arena, path))
		if (names(search, rule->path, path, CASE_FOLDED) && !is_excepted(search, path))
			return true;
	return false;
}

/* A recursive read of what the sandbox masks is the prover's case, not a match. */
static bool is_masked(const struct search *search, const char *path)
{
	const struct evaluation *eval = search->eval;

	return search->rule->tool == TOOL_READ && search->backing != WITHOUT_WALLS &&
	       access_to_read(&eval->policy->sandbox.filesystem, &eval->checker->roots, path)
	                       .outcome != ACCESS_GRANTED;
}

static enum match search_below(struct search *search, const char *path, unsigned depth)
{
	struct arena *arena = search->eval->arena;
	enum match best = MATCH_NONE;

	if (!path_pattern_reaches_below(search->rule->path, &search->eval->checker->roots, path,
	                                CASE_FOLDED))
		return MATCH_NONE;
	if (depth > WALK_DEPTH || search->eval->checker->roots.no_disk)
		return MATCH_POSSIBLE;
	DIR **folder = ARENA_NEW(arena, DIR *);
	arena_defer(arena, close_folder, folder);
	*folder = opendir(path);
	if (!*folder)
		return errno == ENOENT || errno == ENOTDIR || errno == EACCES ? MATCH_NONE
		                                                              : MATCH_POSSIBLE;
	for (const struct dirent *entry; !best && (entry = readdir(*folder));) {
		if (path_name_is_dots(entry->d_name))
			continue;
		const char *below = path_join(arena, path, entry->d_name);
		if (++search->visited > WALK_LIMIT)
			best = MATCH_POSSIBLE;
		else if (covers(search, below))
			best = is_masked(search, below) ? MATCH_NONE : MATCH_CERTAIN;
		else if (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)
			best = search_below(search, below, depth + 1);
	}
	close_folder(folder);
	return best;
}

static enum match match_effect(struct search *search, const struct effect *effect)
{
	const bool reads = search->rule->tool == TOOL_READ;
	const bool walls_see_to_it = search->backing == BACKED_BY_WALLS;

	if (effect->kind == EFFECT_CONNECT || effect->kind == EFFECT_INSPECT ||
	    (effect->kind != EFFECT_MOUNT && effect_changes(effect) == reads))
		return MATCH_NONE;
	if (!effect->path)
		return walls_see_to_it || invocation_is_named(effect->by, "git") ? MATCH_NONE
		                                                                 : MATCH_POSSIBLE;
	if (covers(search, effect->path))
		return MATCH_CERTAIN;
	/* Any name that wasn't looked at may be a link to the rule's path. */
	if (search->eval->checker->roots.no_disk && !walls_see_to_it)
		return MATCH_POSSIBLE;
	if (!effect->recursive || effect->kind == EFFECT_LIST || (reads && walls_see_to_it))
		return MATCH_NONE;
	const enum match below = search_below(search, effect->path, 0);
	/* A search may well pass over that file, so a read below only asks. */
	return below && reads ? MATCH_POSSIBLE : below;
}

static bool is_covered_word(struct evaluation *eval, const char *cwd, const char *word,
                            const void *data)
{
	const char *path = heuristic_path_of_word(eval, cwd, word);
	char real[PATH_MAX];

	return path && (covers(data, path) || (!eval->checker->roots.no_disk &&
	                                       realpath(path, real) && covers(data, real)));
}

enum match rules_catch_path(struct evaluation *eval, const struct permission_rule *rule,
                            enum backing backing, struct span *span)
{
	struct search search = {eval, rule, backing, 0};
	enum match best = MATCH_NONE;
	struct argument word;

	VECTOR_EACH(effect, eval->proof->effects) {
		const enum match match = match_effect(&search, effect);
		if (match > best) {
			best = match;
			*span = effect->span;
		}
	}
	/* To name a file is usually to read it: `pytest tests/a.py` is no sign of an edit. */
	if (best || backing == BACKED_BY_WALLS ||
	    (rule->tool == TOOL_EDIT && backing != WITHOUT_WALLS) ||
	    !heuristic_find_word(eval, is_covered_word, &search, &word))
		return best;
	*span = word.span;
	return MATCH_POSSIBLE;
}
