/*
 * The secrets that git would print, count or discard. A mask can't keep one out of the history, and
 * it would falsify a comparison with the work tree. So git is asked for the names of the files that
 * the command's patches cover. If its words aren't all known, the whole history stands in for them.
 */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/child.h"
#include "analyzer/decision/git/query.h"
#include "analyzer/decision/secrets.h"
#include "policy/rules/secret_names.h"

#include <unistd.h>

#define PLAIN_DIFF "--no-ext-diff --no-textconv --no-color --no-renames --no-relative"

struct patch_review {
	struct evaluation *eval;
	const struct invocation *command;
	const char *subcommand, *folder;
	size_t first; /* the argument after the subcommand */
	changed_secrets changed;
	struct git_query query;
	string_list words; /* from `first` on, if git may be asked with them */
	bool whole_history;
	struct table seen;
	size_t names_read;
};

static bool has_word(const struct patch_review *review, const char *prefix)
{
	for (size_t i = review->first; i < review->command->arguments.count; i++) {
		const struct argument *word = &review->command->arguments.items[i];
		if (word->text && text_starts_with(word->text, prefix))
			return true;
		VECTOR_EACH(choice, word->choices)
			if (text_starts_with(*choice, prefix))
				return true;
	}
	return false;
}

static bool is_changed(const struct patch_review *review, const char *path)
{
	VECTOR_EACH(secret, review->changed)
		if (text_equal(secret->path, path))
			return true;
	return false;
}

static void report(const struct patch_review *review, const char *verb, const char *path)
{
	struct evaluation *eval = review->eval;

	secrets_add_reason(eval, reason_new(eval, "git-secret", review->command->span,
	                                    "git would %s %s, which is a secret", verb,
	                                    evaluation_shown_path(eval, path)));
	if (is_changed(review, path))
		secrets_add_grant(
			eval, review->command->discards_changes ? GRANT_WRITE : GRANT_READ, path);
}

/* The words that name files, cleaned. `*others` counts the operands that may be revisions. */
static string_list named_paths(const struct patch_review *review, size_t *others)
{
	struct arena *arena = review->eval->arena;
	string_list paths = {0};
	bool separated = false;

	for (size_t i = review->first; i < review->command->arguments.count; i++) {
		const char *word = review->command->arguments.items[i].text;
		if (word && !separated && *word == '-') {
			separated = text_equal(word, "--");
			continue;
		}
		const bool plain = word && *word != ':' && !strpbrk(word, "*?[\\");
		const char *path = plain ? path_clean(arena, review->folder, word) : "/";
		if (plain && !separated &&
		    (review->eval->checker->roots.no_disk || access(path, F_OK) != 0)) {
			++*others;
			continue;
		}
		*others += !plain && !separated;
		VECTOR_PUSH(arena, paths, path);
	}
	return paths;
}

static void report_changed(const struct patch_review *review, const char *verb)
{
	size_t others = 0;
	const string_list paths = named_paths(review, &others);

	VECTOR_EACH(secret, review->changed) {
		bool named = !paths.count;
		VECTOR_EACH(path, paths)
			named |= path_is_within(secret->path, *path);
		if (named)
			report(review, verb, secret->path);
	}
}

static bool once_held_secret(const struct patch_review *review, const char *path,
                             enum secret_test test)
{
	const char *pathspec = arena_printf(review->eval->arena, ":(literal)%s", path);
	struct buffer patch;

	return !git_query_text(&review->query,
	                       "log --all --reflog -p --text --format= " PLAIN_DIFF " --",
	                       &(string_list){&pathspec, 1, 1}, &patch) ||
	       secret_test_finds(test, buffer_text(&patch), patch.length);
}

/* git lists a file as changed if only its times are. -G makes it compare the content. */
static bool really_differs(const struct patch_review *review, const char *name)
{
	string_list names = {0};

	return !text_equal(review->subcommand, "diff") ||
	       !git_query_names(&review->query, "diff -G. --text --name-only -z " PLAIN_DIFF,
	                        &review->words, &names) ||
	       text_is_one_of(name, names.items, names.count);
}

/* A file of which the command prints some version. `name` starts at the top of the work tree. */
static bool is_secret_in_history(struct patch_review *review, const char *name, const char *path)
{
	struct secret_files *files = &secrets_used(review->eval)->files;
	const struct access access =
		access_to_read(&review->eval->policy->sandbox.filesystem, files->roots, path);

	if (access.outcome != ACCESS_SECRET)
		return access.outcome == ACCESS_DENIED;
	const enum secret_test test = secret_test_of(access.builtin);
	const enum secrecy now = secret_file_judge(files, access.builtin, path);
	/* A committed key is test data. A committed .env may once have held real values. */
	if (now == SECRECY_COMMITTED)
		return test == SECRET_BY_NAME && !review->whole_history &&
		       really_differs(review, name);
	return now == SECRECY_SECRET || test <= SECRET_IF_PRESENT ||
	       once_held_secret(review, path, test);
}

static void review_name(struct patch_review *review, const char *top, const char *name,
                        bool in_history)
{
	struct arena *arena = review->eval->arena;
	void **slot = table_slot(arena, &review->seen, name, strlen(name));

	review->names_read += *name != '\0';
	if (*slot || !*name)
		return;
	*slot = review;
	const char *path = path_clean(arena, top, name);
	if (in_history ? is_secret_in_history(review, name, path) : is_changed(review, path))
		report(review, "show", path);
}

/* Each name ends in a NUL. A commit's own text may come before it, and ends with a line. */
static void review_output(struct patch_review *review, struct buffer *output)
{
	const char *text = buffer_text(output), *top = git_query_top(&review->query);
	const bool is_grep = text_equal(review->subcommand, "grep") && !review->whole_history;
	const char *graph = has_word(review, "--graph") ? "|*/\\_ " : "";

	for (size_t at = 0; at < output->length; at += strlen(text + at) + 1) {
		const char *line = strrchr(text + at, '\n');
		const char *name = line ? line + 1 : text + at;
		const char *colon = is_grep ? strrchr(name, ':') : NULL;
		review_name(review, top, colon ? colon + 1 : name + strspn(name, graph),
		            review->command->shows_tracked ? !is_grep || colon
		                                           : review->whole_history);
	}
}

/* False if git rejects the words. Status 1 only says whether anything matched or differs. */
static bool ask_git(struct patch_review *review, const char *question, const string_list *words)
{
	struct buffer output;
	const int status = git_query_run(&review->query, question, words, &output);

	review_output(review, &output);
	if (status < 0)
		secrets_add_reason(review->eval,
		                   reason_new(review->eval, "git-unchecked", review->command->span,
		                              "git would show too much to check it for secrets"));
	return status <= 1;
}

/* A hash names a file's content without its name, so the history is asked what it was called. */
static void review_hash(struct patch_review *review, const char *word)
{
	enum { SHORTEST_HASH = 4 };
	struct evaluation *eval = review->eval;
	const size_t digits = strspn(word, "0123456789abcdefABCDEF");
	const size_t names_before = review->names_read;
	struct buffer kind;

	if (digits < SHORTEST_HASH || (word[digits] && word[digits] != '^') ||
	    !git_query_text(&review->query, "cat-file -t", &(string_list){&word, 1, 1}, &kind) ||
	    !text_equal(buffer_text(&kind), "blob\n"))
		return;
	review->whole_history = true;
	ask_git(review,
	        arena_printf(
			eval->arena,
			"log --all --reflog -m --name-only -z --format= --find-object=%.*s " PLAIN_DIFF,
			(int)digits, word),
	        NULL);
	review->whole_history = false;
	if (review->names_read == names_before)
		secrets_add_reason(eval, reason_new(eval, "git-unchecked", review->command->span,
		                                    "no commit says which file %s is", word));
}

/* git gets the command's own words only if they are proven to start and change nothing. */
static bool ask_with_own_words(struct patch_review *review)
{
	static const char *const listers[] = {"diff", "diff-files", "diff-index", "diff-tree",
	                                      "log",  "show",       "stash"};
	const unsigned harmless = WALLED_REASONS | REASON_BIT(SECRET);
	const struct invocation *command = review->command;
	struct arena *arena = review->eval->arena;
	const bool is_stash = text_equal(review->subcommand, "stash");

	if (evaluation_reason_bits(review->eval, command) & ~harmless ||
	    has_word(review, "--stdin") || has_word(review, "--color") ||
	    has_word(review, "--relative") || has_word(review, "--line-prefix"))
		return false;
	for (size_t i = review->first + is_stash; i < command->arguments.count; i++) {
		if (!command->arguments.items[i].text)
			return false;
		VECTOR_PUSH(arena, review->words, command->arguments.items[i].text);
	}
	if (!text_equal(review->subcommand, "log"))
		VECTOR_EACH(word, review->words)
			review_hash(review, *word);
	if (text_equal(review->subcommand, "grep"))
		return ask_git(review, "grep -l -z --full-name --no-color", &review->words);
	return TEXT_IN(review->subcommand, listers) &&
	       ask_git(review,
	               arena_printf(arena, "%s%s%s --name-only -z --format= " PLAIN_DIFF,
	                            review->subcommand, is_stash ? " " : "",
	                            is_stash ? invocation_word(command, review->first) : ""),
	               &review->words);
}

/* A plain `git diff` or `git grep` shows only the index, which is public, and the work tree. */
static bool may_show_history(const struct patch_review *review)
{
	const bool is_grep = text_equal(review->subcommand, "grep");
	size_t revisions = 0;

	named_paths(review, &revisions);
	if (is_grep)
		return revisions > !has_word(review, "-e");
	return !text_equal(review->subcommand, "diff") || revisions ||
	       has_word(review, "--cached") || has_word(review, "--staged");
}

static bool compares_work_tree(const struct patch_review *review)
{
	static const char *const subcommands[] = {"diff", "diff-files", "diff-index", "grep",
	                                          "status"};

	return TEXT_IN(review->subcommand, subcommands);
}

static void review_patches(struct patch_review *review, bool may_ask_exactly)
{
	const bool has_changes = review->changed.count && compares_work_tree(review);

	if (!has_changes && !may_show_history(review))
		return;
	const bool opened = git_query_open(review->eval, review->command, &review->query);
	if (opened && may_ask_exactly && ask_with_own_words(review))
		return;
	if (has_changes)
		report_changed(review, "show");
	review->whole_history = true;
	if (opened && may_show_history(review))
		ask_git(review, "log --all --reflog --name-only -z --format= " PLAIN_DIFF, NULL);
}

/* REVISION:PATH. The prover has judged the name by the file that is there now. */
static void review_objects(struct patch_review *review)
{
	for (size_t i = review->first; i < review->command->arguments.count; i++) {
		const char *word = invocation_word(review->command, i), *colon = strrchr(word, ':');
		if (!colon || *word == '-' ||
		    access_to_read(&review->eval->policy->sandbox.filesystem,
		                   &review->eval->checker->roots,
		                   path_clean(review->eval->arena, review->folder, colon + 1))
		                    .outcome != ACCESS_SECRET ||
		    evaluation_reason_bits(review->eval, review->command) & REASON_BIT(SECRET) ||
		    !git_query_open(review->eval, review->command, &review->query))
			continue;
		const bool relative =
			text_starts_with(colon, ":./") || text_starts_with(colon, ":../");
		review_name(review, relative ? review->folder : git_query_top(&review->query),
		            colon + 1, true);
	}
}

/* The raw format may give the hash of a file, and whoever knows that can put it in the index. */
static bool may_print_hashes(struct evaluation *eval)
{
	VECTOR_EACH(each, eval->proof->invocations)
		if (text_starts_with(git_subcommand(*each), "diff-") ||
		    (text_equal(git_subcommand(*each), "diff") &&
		     has_word(&(struct patch_review){.command = *each}, "--raw")))
			return true;
	return false;
}

static bool names_the_workspace(const struct evaluation *eval, const struct effect *effect)
{
	const char *workspace = eval->checker->roots.workspace;

	VECTOR_EACH(word, effect->by->arguments)
		if (word->span.start == effect->span.start)
			return workspace && word->text && text_equal(word->text, workspace);
	return false;
}

/*
 * A command that is still running can put a link in place of any name: to the secret, or to a
 * repository whose settings start code. It can also make a wildcard match an option. So a line gets
 * a secret unasked only if it stays in its folder, and no more is read than git's work tree.
 */
static bool may_open_secrets(struct evaluation *eval)
{
	VECTOR_EACH(effect, eval->proof->effects) {
		const bool is_work_tree = effect->recursive &&
		                          invocation_is_named(effect->by, "git") &&
		                          !git_compares_plain_paths(effect->by);
		if (!effect->by || (effect->kind == EFFECT_READ && !is_work_tree) ||
		    (effect->kind == EFFECT_INSPECT && !names_the_workspace(eval, effect)))
			return false;
	}
	return eval->proof->verdict == VERDICT_READ_ONLY && secrets_are_grantable(eval->policy) &&
	       !may_print_hashes(eval);
}

/*
 * git only says whether and how much these files differ. A command that is proven read-only shows
 * no more, so it may read them. Elsewhere a mask still counts as changed, but its lines are wrong.
 */
static void review_comparison(struct patch_review *review)
{
	struct evaluation *eval = review->eval;
	const bool counts = has_word(review, "--stat") || has_word(review, "--numstat") ||
	                    has_word(review, "--shortstat") || has_word(review, "--dirstat") ||
	                    has_word(review, "--compact-summary");
	const bool opens = review->changed.count && may_open_secrets(eval);
	bool mask_looks_unchanged = false;

	VECTOR_EACH(secret, review->changed) {
		if (opens)
			grant_add(eval->arena, &secrets_used(eval)->compared,
			          (struct grant){GRANT_READ, secret->path});
		mask_looks_unchanged |= secret->was_empty;
	}
	if (opens || !review->changed.count)
		return;
	if (counts ? !git_query_open(eval, review->command, &review->query) ||
	                     !ask_with_own_words(review)
	           : mask_looks_unchanged)
		report_changed(review, "compare");
}

bool git_compares_plain_paths(const struct invocation *command)
{
	for (size_t i = 1;
	     text_equal(git_subcommand(command), "diff") && i < command->arguments.count; i++) {
		if (text_equal(invocation_word(command, i), "--"))
			break;
		if (text_equal(invocation_word(command, i), "--no-index"))
			return true;
	}
	return false;
}

/* git add --dry-run only names the files that it reads, and would fail on a mask. */
static void open_for_dry_run(struct evaluation *eval)
{
	struct secret_uses *uses = secrets_used(eval);

	git_secrets_taken_in(eval);
	if (!uses->grants.count)
		return;
	uses->fails_on_mask = !may_open_secrets(eval);
	/* A running command could put the file in the index, and so in a patch. */
	VECTOR_EACH(each, eval->proof->invocations)
		uses->fails_on_mask |= (*each)->shows_tracked;
	VECTOR_EACH(grant, uses->grants)
		if (grant->kind == GRANT_READ && !uses->fails_on_mask)
			grant_add(eval->arena, &uses->compared, *grant);
}

/* No mask covers the history, and without the disk nothing is known of what it holds. */
static void review_unseen(struct evaluation *eval, const struct invocation *command)
{
	const char *subcommand = git_subcommand(command);
	const struct patch_review review = {eval, command, subcommand, "/",
	                                    .first = git_subcommand_index(command) + 1};
	const bool shows = command->shows_tracked ||
	                   traits_subcommand_has(eval->request->catalogue, "git", subcommand,
	                                         PROGRAM_EXPORTS_HISTORY);

	if (command->discards_changes ||
	    (shows && !git_compares_plain_paths(command) && may_show_history(&review)))
		secrets_add_reason(
			eval,
			reason_new(eval, "git-unchecked", command->span,
		                   "without the disk, what git would %s here can't be checked "
		                   "for secrets",
		                   command->discards_changes ? "discard" : "show"));
}

void git_find_secret_uses(struct evaluation *eval)
{
	size_t reviewed = 0;

	VECTOR_EACH(each, eval->proof->invocations) {
		const struct invocation *command = *each;
		const size_t index = git_subcommand_index(command);
		if (eval->checker->roots.no_disk) {
			review_unseen(eval, command);
			continue;
		}
		struct patch_review review = {.eval = eval,
		                              .command = command,
		                              .subcommand = git_subcommand(command),
		                              .folder = git_query_folder(eval->arena, command),
		                              .first = index + 1};
		if (!index || !review.folder || git_compares_plain_paths(command))
			continue;
		if (command->locks_index)
			open_for_dry_run(eval);
		if (command->discards_changes || compares_work_tree(&review))
			review.changed = secret_files_changed(&secrets_used(eval)->files,
			                                      &eval->policy->sandbox.filesystem,
			                                      review.folder);
		if (text_equal(review.subcommand, "show") ||
		    text_equal(review.subcommand, "cat-file"))
			review_objects(&review);
		if (command->discards_changes)
			report_changed(&review, "take the local changes out of");
		else if (command->shows_tracked ||
		         traits_subcommand_has(eval->request->catalogue, "git", review.subcommand,
		                               PROGRAM_EXPORTS_HISTORY))
			review_patches(&review, ++reviewed <= MOST_COMMANDS);
		else
			review_comparison(&review);
	}
}
