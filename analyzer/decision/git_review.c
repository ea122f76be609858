/*
 * What `git add` and `git commit` would take in, and what `git push` would send. Only git knows, so
 * git is asked: but only where the prover finds that reading the repository starts no program.
 */
#include "analyzer/decision/child.h"
#include "analyzer/decision/key_text.h"
#include "analyzer/decision/trial.h"
#include "base/file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	GIT_SECONDS = 3,
	OUTPUT_LIMIT = 32 << 20,
	MOST_FILES = 20000,
	MOST_NAMED = 50,
	MOST_COMMANDS = 16
};

/* One git command of the line, and a safe way to ask its repository. */
struct repository {
	struct trial *trial;
	const struct invocation *command;
	const char *git, *folder;
	size_t first; /* the argument after the subcommand */
};

/* What a command takes in. */
struct intake {
	bool staged, modified, untracked, ignored;
	string_list paths; /* none: the whole tree */
};

static bool reads_safely(struct trial *trial, const char *folder)
{
	static const char probe[] = "git status; git diff; git log";
	struct policy *plain = ARENA_NEW(trial->arena, struct policy);
	struct proof_request request = *trial->request;

	*plain = *trial->policy;
	plain->proofs.simple_syntax = plain->proofs.relative_paths = plain->proofs.only_is_set =
		false;
	request.command = probe;
	request.length = sizeof probe - 1;
	request.cwd = folder;
	request.policy = plain;
	VECTOR_EACH(reason, prove(trial->arena, &request)->reasons)
		if (!(1U << reason->code & MASKED_REASONS))
			return false;
	return true;
}

static bool repository_open(struct trial *trial, const struct invocation *command,
                            struct repository *repository)
{
	static const char *const harmless[] = {"user.", "color.",
	                                       "commit.gpgsign=", "core.pager=", "core.editor="};
	const size_t subcommand = git_subcommand_index(command);

	*repository = (struct repository){trial, command, NULL, command->cwd, subcommand + 1};
	VECTOR_EACH(variable, command->assigned)
		if (text_starts_with(*variable, "GIT_") &&
		    !text_starts_with(*variable, "GIT_AUTHOR_") &&
		    !text_starts_with(*variable, "GIT_COMMITTER_") &&
		    !text_starts_with(*variable, "GIT_EDITOR"))
			return false;
	for (size_t i = 1; i < subcommand && repository->folder; i++) {
		const char *option = word_at(command, i);
		bool known = text_equal(option, "--no-pager") || text_equal(option, "-P");
		const char *value = known ? "" : word_at(command, ++i);
		for (size_t k = 0; text_equal(option, "-c") && k < COUNT_OF(harmless); k++)
			known |= text_starts_with(value, harmless[k]);
		if (text_equal(option, "-C") && *value)
			repository->folder =
				*value == '/' ? value
					      : path_join(trial->arena, repository->folder, value);
		else if (!known)
			return false;
	}
	repository->folder = repository->folder
	                             ? folder_to_start_in(trial->arena, "/", repository->folder)
	                             : NULL;
	repository->git = installed_program(trial->arena, trial->checker, "git");
	return repository->folder && repository->git && reads_safely(trial, repository->folder);
}

/* `words` are separated by spaces. False if git failed, or went past a limit. */
static bool ask_git(const struct repository *repository, const char *words, const string_list *more,
                    struct buffer *output)
{
	struct arena *arena = repository->trial->arena;
	struct child_request request = {.seconds = GIT_SECONDS, .limit = OUTPUT_LIMIT};

	*output = (struct buffer){.arena = arena};
	VECTOR_PUSH(arena, request.arguments, repository->git);
	VECTOR_PUSH(arena, request.arguments, "-C");
	VECTOR_PUSH(arena, request.arguments, repository->folder);
	words = arena_printf(
		arena,
		"--no-optional-locks -c core.fsmonitor=false -c core.hooksPath=/dev/null "
		"-c protocol.allow=never -c diff.autoRefreshIndex=false %s ",
		words);
	for (size_t length; *words; words += length + 1) {
		length = strcspn(words, " ");
		VECTOR_PUSH(arena, request.arguments, arena_strndup(arena, words, length));
	}
	for (size_t i = 0; more && i < more->count; i++)
		VECTOR_PUSH(arena, request.arguments, more->items[i]);
	return child_capture(request, output) == 0;
}

static bool ask_names(const struct repository *repository, const char *words,
                      const string_list *more, string_list *names)
{
	struct buffer output;

	if (!ask_git(repository, words, more, &output))
		return false;
	const char *text = buffer_text(&output);
	for (size_t at = 0; at < output.length; at += strlen(text + at) + 1)
		if (text[at])
			VECTOR_PUSH(output.arena, *names, text + at);
	return true;
}

/* Whether a short option among `letters` is given; a letter of `valued` ends the cluster. */
static bool has_letter(const char *word, const char *letters, const char *valued)
{
	if (word[0] != '-' || word[1] == '-')
		return false;
	return strcspn(word + 1, letters) < strcspn(word + 1, valued);
}

static bool takes_next_word(const char *word)
{
	static const char *const options[] = {"--message",       "--file",           "--author",
	                                      "--date",          "--fixup",          "--squash",
	                                      "--reuse-message", "--reedit-message", "--template",
	                                      "--trailer",       "--cleanup"};

	if (word[0] == '-' && word[1] != '-')
		return word[1] && strcspn(word + 1, "mFCct") == strlen(word) - 2;
	return TEXT_IN(word, options);
}

/* git is asked before the line runs, so it still obeys the ignore files as they are. */
static bool may_change_ignore_file(const struct trial *trial)
{
	VECTOR_EACH(effect, trial->proof->effects) {
		if (!effect_changes(effect))
			continue;
		if (effect->path &&
		    path_name_matches(".gitignore", path_last_name(effect->path), CASE_FOLDED))
			return true;
		for (size_t i = 1; !effect->path && effect->by && i < effect->by->arguments.count;
		     i++)
			if (text_ends_with(word_at(effect->by, i), ".gitignore"))
				return true;
	}
	return false;
}

/* Whatever isn't understood widens the answer: to the whole tree, and to ignored files. */
static struct intake intake_of(const struct repository *repository, bool adds)
{
	const struct invocation *command = repository->command;
	struct intake intake = {.staged = !adds,
	                        .modified = adds,
	                        .untracked = adds,
	                        .ignored = adds && may_change_ignore_file(repository->trial)};
	bool options = true, everywhere = false;

	for (size_t i = repository->first; i < command->arguments.count; i++) {
		const struct argument *word = &command->arguments.items[i];
		const char *text = word_at(command, i);
		if (!word->text || (options && text_starts_with(text, "--pathspec"))) {
			everywhere |= word->choices.count == 0;
			intake.modified = true;
			VECTOR_EACH(choice, word->choices)
				VECTOR_PUSH(repository->trial->arena, intake.paths, *choice);
		} else if (!options || *text != '-') {
			intake.modified = true;
			VECTOR_PUSH(repository->trial->arena, intake.paths, text);
		} else if (text_equal(text, "--")) {
			options = false;
		} else if (adds) {
			intake.ignored |= has_letter(text, "f", "") ||
			                  text_starts_with(text, "--f") ||
			                  text_equal(text, "--add");
			intake.untracked &=
				!text_equal(text, "-u") && !text_equal(text, "--update");
		} else {
			intake.modified |=
				has_letter(text, "ap", "mFCct") || text_equal(text, "--all") ||
				text_equal(text, "--patch") || text_equal(text, "--interactive");
			i += takes_next_word(text);
		}
	}
	if (everywhere || intake.paths.count == 0) {
		intake.paths = (string_list){0};
		VECTOR_PUSH(repository->trial->arena, intake.paths, ":/");
	}
	return intake;
}

static void report(const struct repository *repository, const char *file, const char *what)
{
	struct trial *trial = repository->trial;

	if (trial->git_secrets->count < MOST_NAMED)
		VECTOR_PUSH(
			trial->arena, *trial->git_secrets,
			what ? ground_new(trial, "git-secret", repository->command->span,
		                          "git would take in %s, which holds what looks like %s",
		                          file, what)
			     : ground_new(trial, "git-secret", repository->command->span,
		                          "git would take in %s, a secret file", file));
}

static bool is_secret_file(const struct repository *repository, const char *name)
{
	static const char *const key_files[] = {
		"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",       "*.p12",
		"*.pfx",  "*.jks",  ".netrc",   ".git-credentials", ".pypirc"};
	const struct trial *trial = repository->trial;
	const char *path = path_clean(trial->arena, repository->folder, name);
	const enum access_outcome outcome =
		access_to_read(&trial->policy->sandbox.filesystem, &trial->checker->roots, path)
			.outcome;

	for (size_t i = 0; i < COUNT_OF(key_files); i++)
		if (path_name_matches(key_files[i], path_last_name(name), CASE_FOLDED))
			return true;
	return outcome == ACCESS_SECRET || outcome == ACCESS_DENIED;
}

static bool review_new_files(const struct repository *repository, const string_list *names)
{
	struct arena *arena = repository->trial->arena;
	struct buffer content = {.arena = arena};
	size_t left = OUTPUT_LIMIT;
	struct stat status;

	VECTOR_EACH(name, *names) {
		const char *path = path_clean(arena, repository->folder, *name);
		content.length = 0;
		if (is_secret_file(repository, *name)) {
			report(repository, *name, NULL);
			continue;
		}
		if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
			continue;
		if (file_read(path, left, &content) != 0)
			return false;
		left -= content.length;
		const char *what = key_text_find(buffer_text(&content), content.length);
		if (what)
			report(repository, *name, what);
	}
	return true;
}

/* Only the lines that a change adds count: a key that is in the history already is no news. */
static bool review_changes(const struct repository *repository, const char *which,
                           const string_list *paths)
{
	static const char plain[] =
		"--no-ext-diff --no-textconv --no-color --no-renames --no-relative "
		"--ignore-submodules=all --diff-filter=d";
	struct arena *arena = repository->trial->arena;
	string_list names = {0};
	struct buffer patch;
	const char *file = "";

	if (!ask_names(repository, arena_printf(arena, "%s %s --name-only -z --", which, plain),
	               paths, &names))
		return false;
	VECTOR_EACH(name, names)
		if (is_secret_file(repository, *name))
			report(repository, *name, NULL);
	if (names.count == 0)
		return true;
	if (!ask_git(repository,
	             arena_printf(arena, "%s %s --text --no-prefix -U0 --", which, plain), paths,
	             &patch))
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
			report(repository, file, what);
		reported |= what != NULL;
	}
	return true;
}

static bool list_untracked(const struct repository *repository, const struct intake *intake,
                           string_list *names)
{
	return !intake->untracked ||
	       (ask_names(repository,
	                  intake->ignored ? "ls-files -z --others --"
	                                  : "ls-files -z --others --exclude-standard --",
	                  &intake->paths, names) &&
	        names->count <= MOST_FILES);
}

static bool review(struct trial *trial, const struct invocation *command, bool adds)
{
	struct repository repository;
	string_list untracked = {0};

	if (!repository_open(trial, command, &repository))
		return false;
	const struct intake intake = intake_of(&repository, adds);
	return (!intake.staged || review_changes(&repository, "diff --cached", NULL)) &&
	       (!intake.modified || review_changes(&repository, "diff", &intake.paths)) &&
	       list_untracked(&repository, &intake, &untracked) &&
	       review_new_files(&repository, &untracked);
}

static bool is_add(const struct invocation *command)
{
	static const char *const adders[] = {"add", "stage", "update-index"};

	return TEXT_IN(git_subcommand(command), adders);
}

static bool is_closed(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 &&
	       access(path, S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK) != 0;
}

/* `cp key new && git add new`: the new file isn't there yet, but what it is made from is. */
static bool review_sources(struct trial *trial, const struct invocation *git)
{
	string_list sources = {0};
	bool writes = false;

	VECTOR_EACH(effect, trial->proof->effects) {
		if (is_named(effect->by, "git") || effect->span.start > git->span.start ||
		    !effect->path)
			continue;
		/* git can't tell what lies behind permissions that the line may lift. */
		if (effect_changes(effect) && is_closed(effect->path))
			return false;
		writes |= effect_changes(effect) &&
		          path_is_within(effect->path, trial->checker->roots.workspace);
		const bool moved = is_named(effect->by, "mv") && effect_changes(effect);
		if (effect->kind == EFFECT_READ || moved)
			VECTOR_PUSH(trial->arena, sources, effect->path);
	}
	return !writes ||
	       review_new_files(&(struct repository){trial, git, NULL, "/", 0}, &sources);
}

const ground_list *git_secrets_taken_in(struct trial *trial)
{
	const struct invocation *last = NULL;
	size_t reviewed = 0;

	if (trial->git_secrets)
		return trial->git_secrets;
	trial->git_secrets = ARENA_NEW(trial->arena, ground_list);
	VECTOR_EACH(each, trial->proof->invocations) {
		if (!is_add(*each) && !text_equal(git_subcommand(*each), "commit"))
			continue;
		last = *each;
		if (++reviewed > MOST_COMMANDS || !review(trial, last, is_add(last)) ||
		    !review_sources(trial, last))
			VECTOR_PUSH(
				trial->arena, *trial->git_secrets,
				ground_new(
					trial, "git-unchecked", last->span,
					"what git would take in here can't be checked for secrets"));
		if (trial->git_secrets->count)
			return trial->git_secrets;
	}
	/* The line may itself write the key that it then commits. */
	const char *what =
		last ? key_text_find(trial->question->command, trial->question->length) : NULL;
	if (what)
		report(&(struct repository){.trial = trial, .command = last},
		       "text from this command", what);
	return trial->git_secrets;
}

/* The revisions that the push names, less all that the remote is known to have. */
static string_list pushed_revisions(const struct repository *repository)
{
	struct arena *arena = repository->trial->arena;
	const struct invocation *command = repository->command;
	const char *remote = NULL;
	string_list revisions = {0};

	for (size_t i = repository->first; i < command->arguments.count; i++) {
		const char *word = word_at(command, i);
		const char *source = word + (*word == '+');
		if (text_equal(word, "--all") || text_equal(word, "--branches"))
			VECTOR_PUSH(arena, revisions, "--branches");
		else if (text_equal(word, "--mirror") || text_equal(word, "--tags"))
			VECTOR_PUSH(arena, revisions, word[2] == 'm' ? "--all" : word);
		else if (*source == '-')
			i += text_equal(word, "-o") || text_equal(word, "--push-option");
		else if (!remote)
			remote = word;
		else if (*source && *source != ':')
			VECTOR_PUSH(arena, revisions,
			            arena_strndup(arena, source, strcspn(source, ":")));
	}
	if (revisions.count == 0)
		VECTOR_PUSH(arena, revisions, "HEAD");
	VECTOR_PUSH(arena, revisions, "--not");
	VECTOR_PUSH(arena, revisions,
	            arena_printf(arena, "--remotes=%s", remote && *remote ? remote : "origin"));
	VECTOR_PUSH(arena, revisions, "--");
	return revisions;
}

/* What earlier commands of the same line are about to commit goes with the push. */
static void add_pending(struct trial *trial, const struct invocation *push, string_list *names)
{
	for (size_t i = 0; trial->proof->invocations.items[i] != push && i < MOST_COMMANDS; i++) {
		const struct invocation *command = trial->proof->invocations.items[i];
		struct repository repository;
		if ((!is_add(command) && !text_equal(git_subcommand(command), "commit")) ||
		    !repository_open(trial, command, &repository))
			continue;
		const struct intake intake = intake_of(&repository, is_add(command));
		if (intake.staged)
			ask_names(&repository,
			          "diff --cached --ignore-submodules=all --name-only -z", NULL,
			          names);
		if (intake.modified)
			ask_names(&repository, "ls-files -z --full-name --modified --",
			          &intake.paths, names);
		list_untracked(&repository, &intake, names);
	}
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static struct ground describe_push(struct trial *trial, const struct effect *connection)
{
	const char *address = address_without_login(trial->arena, connection->path);
	const struct span span = connection->by->span;
	struct repository repository;
	string_list names = {0}, shown = {0};
	size_t count = 0;

	const bool open = repository_open(trial, connection->by, &repository);
	const string_list revisions = pushed_revisions(&repository);
	if (!open ||
	    !ask_names(
		    &repository,
		    "log -z --name-only --format= --no-renames --no-ext-diff --no-show-signature",
		    &revisions, &names))
		return ground_new(trial, "git-push", span,
		                  "git would push to %s; which files can't be told", address);
	add_pending(trial, connection->by, &names);
	if (names.count)
		qsort(names.items, names.count, sizeof *names.items, by_text);
	for (size_t i = 0; i < names.count; i++)
		if ((i == 0 || !text_equal(names.items[i], names.items[i - 1])) &&
		    ++count <= MOST_NAMED)
			VECTOR_PUSH(trial->arena, shown, names.items[i]);
	struct ground ground = ground_new(
		trial, "git-push", span, "git would send %zu file%s to %s%s", count,
		count == 1 ? "" : "s", address, count > MOST_NAMED ? ", among them" : "");
	ground.details = shown;
	return ground;
}

void git_describe_pushes(struct trial *trial, ground_list *grounds)
{
	size_t described = 0;

	VECTOR_EACH(effect, trial->proof->effects)
		if (effect->kind == EFFECT_CONNECT && effect->path &&
		    text_equal(git_subcommand(effect->by), "push") && ++described <= MOST_COMMANDS)
			VECTOR_PUSH(trial->arena, *grounds, describe_push(trial, effect));
}
