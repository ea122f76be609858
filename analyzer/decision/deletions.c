#include "analyzer/decision/deletions.h"

#include "analyzer/decision/git/forecast.h"

#include <errno.h>
#include <sys/stat.h>

enum { NAMED_LETTERS = 3 };

static deletion_judge *registered_judge;

void deletions_set_judge(deletion_judge *judge)
{
	registered_judge = judge;
}

static bool exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

/* `mv a b && rm b` deletes a. */
static bool moves_away(const struct effect *effect)
{
	return effect->kind == EFFECT_WRITE && effect->path &&
	       invocation_is_named(effect->by, "mv");
}

string_list deletions_in_workspace(struct arena *arena, const struct path_roots *roots,
                                   const struct proof *proof)
{
	string_list paths = {0};
	bool deletes = false;

	VECTOR_EACH(effect, proof->effects)
		deletes |= effect->kind == EFFECT_DELETE;
	VECTOR_EACH(effect, proof->effects) {
		const char *path = effect->path ? effect->path : roots->workspace;
		if (deletes && (effect->kind == EFFECT_DELETE || moves_away(effect)) && path &&
		    path_is_within(path, roots->workspace) && exists(path))
			VECTOR_PUSH(arena, paths, path);
	}
	return paths;
}

/* HOME may lie in the temp folder, as in some containers. */
static bool lies_in_temp(const struct path_roots *roots, const char *path)
{
	return !path_is_within(path, roots->workspace) &&
	       (path_is_within(path, roots->chat_temp) ||
	        (path_is_within(path, roots->temp) &&
	         !(path_is_within(path, roots->home) && path_is_within(roots->home, roots->temp))));
}

/* From a writable place that undo doesn't record, such as another trusted folder. */
static bool moves_unrecorded(const struct path_roots *roots, const struct effect *effect)
{
	return moves_away(effect) && !path_is_within(effect->path, roots->workspace) &&
	       !lies_in_temp(roots, effect->path) && exists(effect->path);
}

/* /tmp is shared with the person's other programs, so a bare * there isn't the agent's own. */
static bool is_temp_file(const struct evaluation *eval, const char *path)
{
	const struct path_roots *roots = &eval->checker->roots;

	if (roots_is_temp(roots, path) || path_is_within(roots->home, path) ||
	    (roots->workspace && path_is_within(roots->workspace, path)))
		return false;
	if (path_is_within(path, roots->chat_temp))
		return true;
	if (!lies_in_temp(roots, path))
		return false;
	const char *name = path + strlen(roots->temp) + 1;
	const size_t length = strcspn(name, "/");
	return !exists(path) ||
	       strstr(eval->request->command,
	              arena_strndup(eval->arena, name,
	                            length < NAMED_LETTERS ? length : NAMED_LETTERS));
}

/* If it isn't there now, it can only be something that the line has made by then. */
static bool may_be_made_by_line(struct evaluation *eval, const struct effect *deletion)
{
	VECTOR_EACH(effect, eval->proof->effects)
		if (effect->kind == EFFECT_CREATE && effect->path &&
		    path_is_within(deletion->path, effect->path))
			return true;
	return evaluation_reason_bits(eval, deletion->by) & REASON_BIT(AFTER_CODE);
}

/* git restore, and the like: it replaces or removes files of the work tree, and moves no ref. */
static bool changes_only_files(struct evaluation *eval, const struct invocation *command)
{
	const unsigned reasons = evaluation_reason_bits(eval, command);

	return invocation_is_named(command, "git") && reasons & REASON_BIT(GIT_COMMITS) &&
	       !(reasons & ~(REASON_BIT(GIT_COMMITS) | REASON_BIT(PROTECTED) | WALLED_REASONS));
}

/* What `git clean` spares depends on the ignore files, which the rest of the line might change. */
static bool cleans_after_changes(struct evaluation *eval, const struct invocation *command)
{
	if (!text_equal(git_subcommand(command), "clean"))
		return false;
	VECTOR_EACH(effect, eval->proof->effects)
		if (effect_changes(effect) && effect->by != command)
			return true;
	VECTOR_EACH(reason, eval->proof->reasons)
		if (reason->by != command && !(1U << reason->code & WALLED_REASONS))
			return true;
	return false;
}

/* What can be said without the record. */
static bool may_start(struct evaluation *eval, const struct effect *effect)
{
	const char *workspace = eval->checker->roots.workspace;
	const bool by_git = invocation_is_named(effect->by, "git");

	if (by_git &&
	    (!changes_only_files(eval, effect->by) || cleans_after_changes(eval, effect->by)))
		return false;
	if (!effect->path)
		return by_git;
	if (effect->access.outcome != ACCESS_GRANTED)
		return false;
	if (!path_is_within(effect->path, workspace))
		return !by_git && !(evaluation_reason_bits(eval, effect->by) & REASON_BIT(LIMIT)) &&
		       is_temp_file(eval, effect->path);
	return !text_equal(effect->path, workspace) &&
	       (eval->policy->commands.deletes_undoable || exists(effect->path) ||
	        may_be_made_by_line(eval, effect));
}

/* git clean leaves a folder that it lists whole, since that is another repository. */
static void add_picks(struct evaluation *eval, const struct invocation *command,
                      const string_list *paths, string_list *picked)
{
	const bool cleans = text_equal(git_subcommand(command), "clean");

	VECTOR_EACH(path, *paths)
		if (path_is_within(*path, eval->checker->roots.workspace) && exists(*path) &&
		    !(cleans && exists(path_join(eval->arena, *path, ".git"))))
			VECTOR_PUSH(eval->arena, *picked, *path);
}

/* Only git knows which files it takes: its ignore rules and old commits reach ignored files too. */
static string_list picked_by_git(struct evaluation *eval, string_list *unstaged)
{
	struct git_course course = {.unstaged = unstaged};
	string_list picked = {0};
	size_t asked = 0;

	VECTOR_EACH(command, eval->proof->invocations) {
		bool deletes = false, picks = false;
		string_list paths = {0};
		if (!invocation_is_named(*command, "git"))
			continue;
		VECTOR_EACH(effect, eval->proof->effects) {
			const bool own = effect->by == *command && effect->kind == EFFECT_DELETE;
			deletes |= own;
			picks |= own && !effect->path;
		}
		if (!deletes)
			continue;
		const bool certain =
			++asked <= MOST_COMMANDS && git_forecast(eval, *command, &course, &paths);
		if (picks && certain)
			add_picks(eval, *command, &paths, &picked);
		else if (picks)
			VECTOR_PUSH(eval->arena, picked, eval->checker->roots.workspace);
	}
	return picked;
}

static bool ask(struct evaluation *eval, const struct effect *effect, const char *why,
                struct decision_reason *reason)
{
	*reason = reason_new(eval, "deletes", effect->span, "it deletes %s%s%s",
	                     evaluation_shown_path(eval, effect->path), why ? ", and " : "",
	                     why ? why : "");
	return true;
}

static bool reaches_temp(const struct evaluation *eval, const struct invocation *command)
{
	const struct path_roots *roots = &eval->checker->roots;

	VECTOR_EACH(effect, eval->proof->effects)
		if (effect->by == command && effect_changes(effect) && effect->path &&
		    lies_in_temp(roots, effect->path))
			return true;
	return false;
}

bool deletions_move_to_temp(struct evaluation *eval, struct decision_reason *reason)
{
	const struct path_roots *roots = &eval->checker->roots;

	/* Without the disk, any move may replace a file, and so counts as a deletion. */
	if (!registered_judge || !eval->policy->undo.enabled || roots->no_disk)
		return false;
	VECTOR_EACH(effect, eval->proof->effects) {
		const char *path = effect->path;
		if (!moves_away(effect) || lies_in_temp(roots, path) ||
		    !reaches_temp(eval, effect->by) || !exists(path))
			continue;
		const char *problem = moves_unrecorded(roots, effect)
		                              ? "undo doesn't cover that place"
		                              : registered_judge(eval->arena, eval->checker,
		                                                 &(string_list){&path, 1, 1},
		                                                 &(string_list){0}, false);
		if (!problem)
			continue;
		*reason = reason_new(eval, "deletes", effect->span,
		                     "it moves %s to a temp folder, and %s",
		                     evaluation_shown_path(eval, path), problem);
		return true;
	}
	return false;
}

bool deletions_must_ask(struct evaluation *eval, struct decision_reason *reason)
{
	const struct path_roots *roots = &eval->checker->roots;
	const bool undoable = eval->policy->commands.deletes_undoable;
	const struct effect *shown = NULL;

	VECTOR_EACH(effect, eval->proof->effects) {
		if (effect->kind != EFFECT_DELETE)
			continue;
		if (roots->no_disk || !may_start(eval, effect))
			return ask(eval, effect, NULL, reason);
		if (!shown || (shown->path && !path_is_within(shown->path, roots->workspace)))
			shown = effect;
	}
	if (heuristic_deletes_unlisted(eval, reason) || deletions_move_to_temp(eval, reason))
		return true;
	VECTOR_EACH(effect, eval->proof->effects)
		if (shown && moves_unrecorded(roots, effect))
			return ask(eval, shown,
			           arena_printf(eval->arena,
			                        "that may be %s, which undo doesn't cover",
			                        evaluation_shown_path(eval, effect->path)),
			           reason);
	const string_list paths = deletions_in_workspace(eval->arena, roots, eval->proof);
	if (!shown || !paths.count)
		return false;
	string_list unstaged = {0};
	const string_list picked = picked_by_git(eval, &unstaged);
	if (unstaged.count)
		return ask(eval, shown,
		           arena_printf(eval->arena, "undo can't keep the staged version of %s",
		                        evaluation_shown_path(eval, unstaged.items[0])),
		           reason);
	const char *problem = registered_judge ? registered_judge(eval->arena, eval->checker,
	                                                          &paths, &picked, !undoable)
	                                       : "nothing here records it for undo";
	return problem && ask(eval, shown, undoable ? problem : NULL, reason);
}
