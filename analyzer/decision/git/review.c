/* The secrets that `git add` and `git commit` would take in. */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/git/key_text.h"
#include "analyzer/decision/git/query.h"
#include "analyzer/decision/secrets.h"
#include "base/file.h"
#include "policy/rules/secret_names.h"

#include <sys/stat.h>
#include <unistd.h>

/* `folder` is where the file's name starts; NULL if it is no file. */
static void report(const struct git_query *repository, const char *folder, const char *file,
                   const char *what)
{
	struct evaluation *eval = repository->eval;

	if (folder && eval->git_secrets->count < MOST_NAMED)
		VECTOR_PUSH(eval->arena, eval->git_secret_files,
		            path_clean(eval->arena, roots_resolve(eval->arena, folder), file));
	if (eval->git_secrets->count < MOST_NAMED)
		VECTOR_PUSH(
			eval->arena, *eval->git_secrets,
			what ? reason_new(eval, "git-secret", repository->command->span,
		                          "git would take in %s, which holds what looks like %s",
		                          file, what)
			     : reason_new(eval, "git-secret", repository->command->span,
		                          "git would take in %s, a secret file", file));
}

/* Staging a secret doesn't make it public yet, so the index's word doesn't count here. */
static bool is_secret_file(struct evaluation *eval, const char *path)
{
	struct secret_files *files = &secrets_used(eval)->files;
	const struct access access =
		access_to_read(&eval->policy->sandbox.filesystem, files->roots, path);

	if (access.outcome != ACCESS_SECRET)
		return access.outcome == ACCESS_DENIED;
	return secret_test_of(access.builtin) <= SECRET_IF_PRESENT ||
	       secret_file_judge(files, access.builtin, path) != SECRECY_NONE;
}

/* After a yes git must read the real file, or it would record the mask. */
static bool report_secret_file(const struct git_query *repository, const char *folder,
                               const char *name)
{
	struct evaluation *eval = repository->eval;
	const char *path = path_clean(eval->arena, folder, name);
	struct stat status;

	if (!is_secret_file(eval, path))
		return false;
	report(repository, folder, name, NULL);
	if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && secrets_is_masked(eval, path))
		secrets_add_grant(eval, GRANT_READ, path);
	return true;
}

static bool review_new_files(const struct git_query *repository, const string_list *names)
{
	struct arena *arena = repository->eval->arena;
	struct buffer content = {.arena = arena};
	size_t left = OUTPUT_LIMIT;
	struct stat status;

	VECTOR_EACH(name, *names) {
		const char *path = path_clean(arena, repository->folder, *name);
		content.length = 0;
		if (report_secret_file(repository, repository->folder, *name))
			continue;
		if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		if (file_read(path, left, &content) != 0)
			return false;
		left -= content.length;
		const char *what = key_text_find(buffer_text(&content), content.length);
		if (what)
			report(repository, repository->folder, *name, what);
	}
	return true;
}

/* Only the lines that a change adds count: a key that is in the history already is no news. */
static bool review_changes(const struct git_query *repository, const char *which,
                           const string_list *paths)
{
	static const char plain[] =
		"--no-ext-diff --no-textconv --no-color --no-renames --no-relative "
		"--ignore-submodules=all --diff-filter=d";
	struct arena *arena = repository->eval->arena;
	string_list names = {0};
	struct buffer patch;
	const char *file = "";

	if (!git_query_names(repository,
	                     arena_printf(arena, "%s %s --name-only -z --", which, plain), paths,
	                     &names))
		return false;
	const char *top = git_query_top(repository);
	VECTOR_EACH(name, names)
		report_secret_file(repository, top, *name);
	if (names.count == 0)
		return true;
	if (!git_query_text(repository,
	                    arena_printf(arena, "%s %s --text --no-prefix -U0 --", which, plain),
	                    paths, &patch))
		return false;
	const char *const end = buffer_text(&patch) + patch.length;
	bool in_header = false, reported = false;
	for (const char *line = buffer_text(&patch), *next; line < end; line = next + 1) {
		next = memchr(line, '\n', (size_t)(end - line));
		next = next ? next : end;
		in_header = *line == 'd' || (in_header && *line != '@');
		if (in_header && *line == '+' && next - line > 4) {
			file = arena_strndup(arena, line + 4, strcspn(line + 4, "\t\n"));
			reported = false;
		}
		const char *what = in_header || reported || *line != '+'
		                           ? NULL
		                           : key_text_find(line, (size_t)(next - line));
		if (what)
			report(repository, top, file, what);
		reported |= what != NULL;
	}
	return true;
}

static bool review(struct evaluation *eval, const struct invocation *command, bool adds)
{
	struct git_query repository;
	string_list untracked = {0};

	if (!git_query_open(eval, command, &repository))
		return false;
	const struct git_selection selection = git_query_selection(&repository, adds);
	return (!selection.staged || review_changes(&repository, "diff --cached", NULL)) &&
	       (!selection.modified || review_changes(&repository, "diff", &selection.paths)) &&
	       git_query_untracked(&repository, &selection, &untracked) &&
	       review_new_files(&repository, &untracked);
}

static bool is_closed(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       access(path, S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK) != 0;
}

/* `cp key new && git add new`: the new file isn't there yet, but what it is made from is. */
static bool review_sources(struct evaluation *eval, const struct invocation *git)
{
	string_list sources = {0};
	bool writes = false;

	VECTOR_EACH(effect, eval->proof->effects) {
		if (invocation_is_named(effect->by, "git") ||
		    effect->span.start > git->span.start || !effect->path)
			continue;
		/* git can't tell what lies behind permissions that the line may lift. */
		if (effect_changes(effect) && is_closed(effect->path))
			return false;
		writes |= effect_changes(effect) &&
		          path_is_within(effect->path, eval->checker->roots.workspace);
		const bool moved =
			effect->by && effect_changes(effect) &&
			traits_has(eval->request->catalogue, effect->by->name, PROGRAM_MOVES);
		if (effect->kind == EFFECT_READ || moved)
			VECTOR_PUSH(eval->arena, sources, effect->path);
	}
	return !writes || review_new_files(&(struct git_query){eval, git, NULL, "/", 0}, &sources);
}

/* What git takes in, which files it changes and where it connects all depend on the repository. */
static void review_unseen(struct evaluation *eval)
{
	VECTOR_EACH(effect, eval->proof->effects) {
		if (!invocation_is_named(effect->by, "git") ||
		    !(effect_changes(effect) || effect->kind == EFFECT_CONNECT))
			continue;
		VECTOR_PUSH(eval->arena, *eval->git_secrets,
		            reason_new(eval, "git-unchecked", effect->by->span,
		                       "without the disk, what git would change or send here "
		                       "can't be checked"));
		return;
	}
}

const decision_reasons *git_secrets_taken_in(struct evaluation *eval)
{
	const struct invocation *last = NULL;
	size_t reviewed = 0;

	if (eval->git_secrets)
		return eval->git_secrets;
	eval->git_secrets = ARENA_NEW(eval->arena, decision_reasons);
	if (eval->checker->roots.no_disk) {
		review_unseen(eval);
		return eval->git_secrets;
	}
	VECTOR_EACH(each, eval->proof->invocations) {
		if (!git_query_is_add(*each) && !text_equal(git_subcommand(*each), "commit"))
			continue;
		last = *each;
		if (++reviewed > MOST_COMMANDS || !review(eval, last, git_query_is_add(last)) ||
		    !review_sources(eval, last))
			VECTOR_PUSH(
				eval->arena, *eval->git_secrets,
				reason_new(
					eval, "git-unchecked", last->span,
					"what git would take in here can't be checked for secrets"));
		if (eval->git_secrets->count)
			return eval->git_secrets;
	}
	/* The line may itself write the key that it then commits. */
	const char *what =
		last ? key_text_find(eval->question->command, eval->question->length) : NULL;
	if (what)
		report(&(struct git_query){.eval = eval, .command = last}, NULL,
		       "text from this command", what);
	return eval->git_secrets;
}
