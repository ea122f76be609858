#include "analyzer/decision/git/protected.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/git/forecast.h"
#include "analyzer/decision/grants.h"
#include "analyzer/decision/secrets.h"
#include "grammar/git_index.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/layer_files.h"
#include "policy/rules/secret_files.h"

#include <sys/stat.h>

enum { PATHS_IN_A_PROOF = 200, MOST_FILE_GRANTS = 200 };

static bool is_closed(struct secret_files *files, const struct checker *checker,
                      const struct effect *effect)
{
	if (effect->access.outcome == ACCESS_SECRET)
		return layer_file_exists(effect->path) &&
		       secret_file_access(files, access_to_write,
		                          &checker->policy->sandbox.filesystem, effect->path)
		                       .outcome != ACCESS_GRANTED;
	/* The launcher finds the submodules through this file, and so holds it still. */
	return effect->access.outcome == ACCESS_PROTECTED ||
	       effect->access.outcome == ACCESS_DENIED ||
	       text_equal(path_last_name(effect->path), ".gitmodules");
}

/*
 * A name alone doesn't tell: folders of hooks and the targets of protected links count too. The
 * prover knows those, so it is asked about removing the files.
 */
string_list git_protected_among(struct arena *arena, const struct checker *checker,
                                const string_list *paths)
{
	struct secret_files files = {.arena = arena, .roots = &checker->roots};
	struct policy plain = *checker->policy;
	string_list found = {0};

	plain.proofs.simple_syntax = plain.proofs.relative_paths = plain.proofs.only_is_set = false;
	for (size_t at = 0; at < paths->count && !plain.sandbox.filesystem.disabled;) {
		struct buffer command = {.arena = arena};
		buffer_add_text(&command, "rm -f --");
		do
			buffer_printf(&command, " %s", text_shell_quoted(arena, paths->items[at]));
		while (++at < paths->count && at % PATHS_IN_A_PROOF);
		const struct proof *proof = prover_prove(
			arena, &(struct proof_request){.command = buffer_text(&command),
		                                       .length = command.length,
		                                       .cwd = checker->cwd,
		                                       .roots = &checker->roots,
		                                       .policy = &plain,
		                                       .catalogue = checker->catalogue,
		                                       .environment = child_own_environment()});
		VECTOR_EACH(effect, proof->effects)
			if (effect->kind == EFFECT_DELETE && effect->path &&
			    is_closed(&files, checker, effect) &&
			    !text_is_one_of(effect->path, found.items, found.count))
				VECTOR_PUSH(arena, found, effect->path);
	}
	return found;
}

bool git_edits_files(const struct proof *proof, const struct invocation *command)
{
	if (!invocation_is_named(command, "git"))
		return false;
	VECTOR_EACH(effect, proof->effects)
		if (effect->by == command && effect->kind == EFFECT_WRITE && !effect->path)
			return true;
	return text_equal(git_subcommand(command), "clean") && proof->verdict == VERDICT_UNPROVEN;
}

bool git_is_opened_for_commits(struct arena *arena, const struct checker *checker,
                               const char *common)
{
	const char *workspace = checker->roots.workspace;

	return path_is_within(common, workspace) ||
	       (workspace && path_is_within(common, git_layout_at(arena, workspace).common));
}

bool git_is_common_folder(const struct evaluation *eval, const struct effect *effect)
{
	const struct path_roots *roots = &eval->checker->roots;

	if (roots->no_disk)
		return text_equal(effect->path, path_join(eval->arena, roots->workspace, ".git"));
	const char *folder = git_query_folder(eval->arena, effect->by);
	const struct git_layout layout =
		folder ? git_layout_around(eval->arena, folder) : (struct git_layout){0};

	return layout.top && path_is_within(layout.top, eval->checker->roots.workspace) &&
	       text_equal(layout.common, effect->path) &&
	       effect->access.outcome <= ACCESS_PROTECTED &&
	       git_is_opened_for_commits(eval->arena, eval->checker, layout.common);
}

/* A grant for .git would open its hooks too, and one for a protected file its whole folder. */
bool git_grants_for_itself(struct evaluation *eval, const struct effect *effect)
{
	static const char *const removing_refs[] = {"branch", "tag", "stash", "update-ref",
	                                            "notes"};

	if (!effect_changes(effect) || !invocation_is_named(effect->by, "git") ||
	    text_equal(git_subcommand(effect->by), "worktree") ||
	    !(git_edits_files(eval->proof, effect->by) ||
	      TEXT_IN(git_subcommand(effect->by), removing_refs)) ||
	    !needs_git_commits_grantable(eval->policy))
		return false;
	if (!git_is_common_folder(eval, effect))
		return effect->kind == EFFECT_DELETE &&
		       effect->access.outcome == ACCESS_PROTECTED &&
		       path_is_within(effect->path, eval->checker->roots.workspace);
	eval->needs->git_commits = true;
	return true;
}

/* Where git can't be asked, any tracked file may change. */
static string_list tracked_files(struct arena *arena, const struct git_layout *layout)
{
	struct git_index *index = git_index_open(arena, path_join(arena, layout->folder, "index"));
	string_list paths = {0};

	for (const struct git_index_entry *entry; index && (entry = git_index_next(index));)
		VECTOR_PUSH(arena, paths, path_clean(arena, layout->top, entry->name));
	return paths;
}

static const char *outermost_closed_folder(struct evaluation *eval, const char *path)
{
	const struct checker *checker = eval->checker;

	for (const char *folder = path_parent(eval->arena, path);
	     folder[1] &&
	     access_to_write(&eval->policy->sandbox.filesystem, &checker->roots, folder).outcome >
	             ACCESS_OUTSIDE;
	     folder = path_parent(eval->arena, path))
		path = folder;
	return path;
}

static void ask_about(struct evaluation *eval, const struct invocation *command,
                      const string_list *files, bool certain)
{
	struct needs *needs = eval->needs;
	struct stat status;
	bool secret = false;

	VECTOR_EACH(path, *files)
		secret |= secrets_is_masked(eval, *path);
	struct decision_reason reason =
		reason_new(eval, "git-protected", command->span, "git %s %s change %s",
	                   git_subcommand(command), certain ? "would" : "may",
	                   secret              ? "secret or protected files"
	                   : files->count == 1 ? "a protected file"
	                                       : "protected files");

	VECTOR_EACH(path, *files) {
		/* Only under `git: commits` can a file be replaced while its folder stays closed.
		 */
		const bool alone = files->count <= MOST_FILE_GRANTS &&
		                   needs_git_commits_grantable(eval->policy) &&
		                   path_is_within(*path, eval->checker->roots.workspace);
		const struct grant grant = {GRANT_WRITE,
		                            alone ? *path : outermost_closed_folder(eval, *path)};
		needs->git_commits |= alone;
		VECTOR_PUSH(eval->arena, reason.details, evaluation_shown_path(eval, *path));
		/* A grant opens what a link leads to, but never lets the link be replaced. */
		if (grants_are_permitted(eval->checker, grant) &&
		    !(lstat(*path, &status) == 0 && S_ISLNK(status.st_mode)))
			grant_add(eval->arena, &needs->grants, grant);
		else
			needs->outside = true;
	}
	needs->path = needs->protected_files = true;
	VECTOR_PUSH(eval->arena, needs->reasons, reason);
}

static void ask_about_other_tree(struct evaluation *eval, const struct invocation *command,
                                 const char *top, const string_list *paths)
{
	struct filesystem_rules rules = eval->policy->sandbox.filesystem;
	const struct grant grant = {GRANT_WRITE, top};
	struct needs *needs = eval->needs;
	bool closed = false;

	rules.grants = needs->lasting;
	VECTOR_EACH(path, *paths)
		closed |= path_is_within(*path, top) &&
		          access_to_write(&rules, &eval->checker->roots, *path).outcome ==
		                  ACCESS_OUTSIDE;
	if (!closed)
		return;
	if (grants_are_permitted(eval->checker, grant))
		grant_add(eval->arena, &needs->grants, grant);
	else
		needs->outside = true;
	needs->path = true;
	VECTOR_PUSH(eval->arena, needs->reasons,
	            reason_new(eval, "needs-path", command->span,
	                       "git changes files in %s, outside the workspace", top));
}

struct effect git_weigh_protected_files(struct evaluation *eval)
{
	struct git_course course = {0};
	size_t asked = 0;

	if (eval->checker->roots.no_disk)
		return (struct effect){0};
	VECTOR_EACH(each, eval->proof->invocations) {
		const char *folder = git_query_folder(eval->arena, *each);
		if (!folder || !git_edits_files(eval->proof, *each))
			continue;
		const struct git_layout layout = git_layout_around(eval->arena, folder);
		string_list paths = {0};
		if (!layout.top)
			continue;
		const bool certain =
			++asked <= MOST_COMMANDS && git_forecast(eval, *each, &course, &paths);
		if (!certain)
			paths = tracked_files(eval->arena, &layout);
		if (!path_is_within(layout.top, eval->checker->roots.workspace))
			ask_about_other_tree(eval, *each, layout.top, &paths);
		const string_list files = git_protected_among(eval->arena, eval->checker, &paths);
		if (files.count)
			ask_about(eval, *each, &files, certain);
		if (asked > MOST_COMMANDS)
			break;
	}
	return course.lazy_remote ? (struct effect){EFFECT_CONNECT, course.lazy_remote,
	                                            .span = course.lazy_command->span,
	                                            .by = course.lazy_command}
	                          : (struct effect){0};
}
