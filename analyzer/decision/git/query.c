#include "analyzer/decision/git/query.h"

#include "analyzer/decision/child.h"

#include <unistd.h>

enum { GIT_SECONDS = 3, MOST_FILES = 20000 };

static bool reads_safely(struct evaluation *eval, const char *folder)
{
	static const char probe[] =
		"git --no-lazy-fetch status; git --no-lazy-fetch diff; git --no-lazy-fetch log";
	struct policy *plain = ARENA_NEW(eval->arena, struct policy);
	struct proof_request request = *eval->request;

	*plain = *eval->policy;
	plain->proofs.simple_syntax = plain->proofs.relative_paths = plain->proofs.only_is_set =
		false;
	request.command = probe;
	request.length = sizeof probe - 1;
	request.cwd = folder;
	request.policy = plain;
	VECTOR_EACH(reason, prover_prove(eval->arena, &request)->reasons)
		if (!(1U << reason->code & MASKED_REASONS))
			return false;
	return true;
}

const char *git_query_folder(struct arena *arena, const struct invocation *command)
{
	const size_t subcommand = git_subcommand_index(command);
	const char *folder = subcommand ? command->cwd : NULL;

	for (size_t i = 1; folder && i + 1 < subcommand; i++)
		if (text_equal(invocation_word(command, i), "-C"))
			folder = path_to_start_in(arena, folder, invocation_word(command, ++i));
	return folder;
}

bool git_query_open(struct evaluation *eval, const struct invocation *command,
                    struct git_query *repository)
{
	static const char *const harmless[] = {"user.", "color.",
	                                       "commit.gpgsign=", "core.pager=", "core.editor="};
	const size_t subcommand = git_subcommand_index(command);

	*repository = (struct git_query){eval, command, NULL, command->cwd, subcommand + 1};
	if (eval->checker->roots.no_disk)
		return false;
	VECTOR_EACH(variable, command->assigned)
		if (text_starts_with(*variable, "GIT_") &&
		    !text_starts_with(*variable, "GIT_AUTHOR_") &&
		    !text_starts_with(*variable, "GIT_COMMITTER_") &&
		    !text_starts_with(*variable, "GIT_EDITOR"))
			return false;
	for (size_t i = 1; i < subcommand && repository->folder; i++) {
		const char *option = invocation_word(command, i);
		bool known = text_equal(option, "--no-pager") || text_equal(option, "-P");
		const char *value = known ? "" : invocation_word(command, ++i);
		for (size_t k = 0; text_equal(option, "-c") && k < COUNT_OF(harmless); k++)
			known |= text_starts_with(value, harmless[k]);
		if (text_equal(option, "-C") && *value)
			repository->folder =
				*value == '/' ? value
					      : path_join(eval->arena, repository->folder, value);
		else if (!known)
			return false;
	}
	repository->folder =
		repository->folder ? path_to_start_in(eval->arena, "/", repository->folder) : NULL;
	repository->git = child_find_program(eval->arena, eval->checker, "git");
	return repository->folder && repository->git && reads_safely(eval, repository->folder);
}

/* Starting git takes as long as fifty checks, and the lines of a batch often ask it the same. */
static int run_once(struct disk_cache *cache, struct child_request request, struct buffer *output)
{
	struct buffer key = {.arena = output->arena};

	VECTOR_EACH(word, request.arguments)
		buffer_printf(&key, "%zu %s", strlen(*word), *word);
	const struct disk_cache_entry *known = disk_cache_get(cache, CACHED_GIT, buffer_text(&key));
	if (known) {
		buffer_add(output, known->bytes, known->length);
		return (int)known->facts;
	}
	const int status = child_capture(request, output);
	if (status >= 0)
		disk_cache_put(cache, CACHED_GIT, buffer_text(&key),
		               (struct disk_cache_entry){(unsigned)status, buffer_text(output),
		                                         output->length});
	return status;
}

int git_query_run(const struct git_query *repository, const char *words, const string_list *more,
                  struct buffer *output)
{
	struct arena *arena = repository->eval->arena;
	struct child_request request = {.seconds = GIT_SECONDS, .limit = OUTPUT_LIMIT};
	string_list environment = {0};

	/* A partial clone would fetch what it lacks. Older versions know only the second switch. */
	VECTOR_PUSH(arena, environment, "GIT_NO_LAZY_FETCH=1");
	VECTOR_PUSH(arena, environment, "GIT_ALLOW_PROTOCOL=");
	for (const char *const *variable = child_own_environment(); *variable; variable++)
		if (!text_starts_with(*variable, "GIT_NO_LAZY_FETCH=") &&
		    !text_starts_with(*variable, "GIT_ALLOW_PROTOCOL="))
			VECTOR_PUSH(arena, environment, *variable);
	VECTOR_PUSH(arena, environment, NULL);
	request.environment = environment.items;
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
	return run_once(repository->eval->question->disk_cache, request, output);
}

bool git_query_text(const struct git_query *repository, const char *words, const string_list *more,
                    struct buffer *output)
{
	return git_query_run(repository, words, more, output) == 0;
}

const char *git_query_top(const struct git_query *repository)
{
	struct arena *arena = repository->eval->arena;

	for (const char *top = repository->folder; top[1]; top = path_parent(arena, top))
		if (access(path_join(arena, top, ".git"), F_OK) == 0)
			return top;
	return repository->folder;
}

bool git_query_names(const struct git_query *repository, const char *words, const string_list *more,
                     string_list *names)
{
	struct buffer output;

	if (!git_query_text(repository, words, more, &output))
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
static bool may_change_ignore_file(const struct evaluation *eval)
{
	VECTOR_EACH(effect, eval->proof->effects) {
		if (!effect_changes(effect))
			continue;
		if (effect->path &&
		    path_name_matches(".gitignore", path_last_name(effect->path), CASE_FOLDED))
			return true;
		for (size_t i = 1; !effect->path && effect->by && i < effect->by->arguments.count;
		     i++)
			if (text_ends_with(invocation_word(effect->by, i), ".gitignore"))
				return true;
	}
	return false;
}

/* Whatever isn't understood widens the answer: to the whole tree, and to ignored files. */
struct git_selection git_query_selection(const struct git_query *repository, bool adds)
{
	const struct invocation *command = repository->command;
	struct git_selection selection = {.staged = !adds,
	                                  .modified = adds,
	                                  .untracked = adds,
	                                  .ignored =
	                                          adds && may_change_ignore_file(repository->eval)};
	bool options = true, everywhere = false;

	for (size_t i = repository->first; i < command->arguments.count; i++) {
		const struct argument *word = &command->arguments.items[i];
		const char *text = invocation_word(command, i);
		if (!word->text || (options && text_starts_with(text, "--pathspec"))) {
			everywhere |= word->choices.count == 0;
			selection.modified = true;
			VECTOR_EACH(choice, word->choices)
				VECTOR_PUSH(repository->eval->arena, selection.paths, *choice);
		} else if (!options || *text != '-') {
			selection.modified = true;
			VECTOR_PUSH(repository->eval->arena, selection.paths, text);
		} else if (text_equal(text, "--")) {
			options = false;
		} else if (adds) {
			selection.ignored |= has_letter(text, "f", "") ||
			                     text_starts_with(text, "--f") ||
			                     text_equal(text, "--add");
			selection.untracked &=
				!text_equal(text, "-u") && !text_equal(text, "--update");
		} else {
			selection.modified |=
				has_letter(text, "ap", "mFCct") || text_equal(text, "--all") ||
				text_equal(text, "--patch") || text_equal(text, "--interactive");
			i += takes_next_word(text);
		}
	}
	if (everywhere || selection.paths.count == 0) {
		selection.paths = (string_list){0};
		VECTOR_PUSH(repository->eval->arena, selection.paths, ":/");
	}
	return selection;
}

bool git_query_untracked(const struct git_query *repository, const struct git_selection *selection,
                         string_list *names)
{
	return !selection->untracked ||
	       (git_query_names(repository,
	                        selection->ignored ? "ls-files -z --others --"
	                                           : "ls-files -z --others --exclude-standard --",
	                        &selection->paths, names) &&
	        names->count <= MOST_FILES);
}

bool git_query_is_add(const struct invocation *command)
{
	static const char *const adders[] = {"add", "stage", "update-index"};

	return TEXT_IN(git_subcommand(command), adders);
}
