#include "analyzer/decision/home.h"

#include "policy/rules/home.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A pattern matches dot-names only if it starts with a dot. */
static bool may_want_dot_names(const struct evaluation *eval, const struct effect *effect)
{
	const struct invocation *by = effect->by;

	if (!by) {
		const char *word =
			arena_strndup(eval->arena, eval->request->command + effect->span.start,
		                      effect->span.end - effect->span.start);
		return *word == '.' || strstr(word, "/.") || strpbrk(word + 1, "${\"'\\");
	}
	/* A word that isn't known may be the option that shows them. */
	VECTOR_EACH(word, by->arguments)
		if (!word->text)
			return true;
	return !effect->skips_hidden;
}

bool evaluation_misses_closed_names(const struct evaluation *eval, const struct effect *effect)
{
	const struct filesystem_rules *rules = &eval->policy->sandbox.filesystem;
	const struct path_roots *roots = &eval->checker->roots;

	if (rules->home != HOME_GUARDED || rules->disabled || effect->kind == EFFECT_INSPECT ||
	    access_is_named(rules, roots, effect->path))
		return false;
	if (effect->recursive)
		return home_differs_below(home_view_for(rules, roots, effect->path), roots,
		                          effect->path);
	return effect->kind == EFFECT_LIST && text_equal(effect->path, roots->home) &&
	       may_want_dot_names(eval, effect);
}

bool evaluation_is_closed_in_home(const struct evaluation *eval, const char *path)
{
	const struct filesystem_rules *rules = &eval->policy->sandbox.filesystem;
	struct stat status;

	if (rules->home != HOME_GUARDED || rules->disabled ||
	    access_to_read(rules, &eval->checker->roots, path).outcome != ACCESS_OUTSIDE)
		return false;
	if (eval->checker->roots.no_disk)
		return true;
	if (lstat(path, &status) != 0)
		return false;
	if (!S_ISLNK(status.st_mode))
		return true;
	/* The sandbox keeps a link whose target is open. */
	char target[PATH_MAX];
	return realpath(path, target) &&
	       access_to_read(rules, &eval->checker->roots, target).outcome != ACCESS_GRANTED;
}
