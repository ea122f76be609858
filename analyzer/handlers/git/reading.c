/* The subcommands that print what files hold, and which files those can be. */
#include "analyzer/handlers/git/git.h"
#include "policy/rules/places.h"

/*
 * With any of these, a diff prints lines of files or lets them be guessed. To ignore blanks, git
 * makes the patch even where it prints none.
 */
static const char patch_options[] =
	"-p -U -W -c -m -S -G -I -L --cc --dd --diff-merges --patch-with-raw --patch-with-stat "
	"--check --binary --word-diff --word-diff-regex --color-words "
	"-w -b --ignore-space-at-eol --ignore-cr-at-eol --ignore-blank-lines";
static const char summary_options[] =
	"--stat --numstat --shortstat --dirstat --dirstat-by-file --summary --compact-summary --raw "
	"--name-only --name-status -s --quiet";

static void check_name(const struct git_call *git, const char *folder, const char *name,
                       struct span span)
{
	const char *path = path_clean(git->arena, folder, name);
	const struct access access = path_access_of(
		git->call->prover, path, &(struct entry){.kinds = KIND_FILE}, EFFECT_READ);
	const struct touch touch = {
		.call = git->call, .written = name, .span = span, .kind = EFFECT_READ};

	if (access.outcome == ACCESS_SECRET || access.outcome == ACCESS_DENIED)
		touch_refuse(&touch, path, access,
		             arena_printf(git->arena, "%s is %s", name,
		                          path_access_text(git->call->prover, access, path)));
}

/* A word may name a file in the history: PATH, REVISION:PATH, :STAGE:PATH or -L RANGE:PATH. */
static void check_named(const struct git_call *git, const struct argument *word)
{
	const struct git_repository *repository = git->repository;
	const string_list texts = value_texts(git->arena, word);

	VECTOR_EACH(text, texts) {
		if (!repository || git_is_exclusion(*text))
			continue;
		check_name(git, git->call->world->cwd, *text, word->span);
		for (const char *colon = *text;
		     (colon = strchr(colon, ':')) && prover_step(git->call->prover, git->span);) {
			colon += 1 + (colon[1] == '/');
			check_name(git, git->call->world->cwd, colon, word->span);
			check_name(git, repository->top ? repository->top : repository->folder,
			           colon, word->span);
		}
	}
}

static void check_names(struct git_call *git, size_t first)
{
	git_check_work_tree_is_known(git);
	for (size_t i = first; i < git->line->operands.count; i++)
		check_named(git, &git->line->operands.items[i]);
	VECTOR_EACH(option, git->line->options)
		if (text_equal(option->name, "-L") && option->has_value)
			check_named(git, &option->value);
}

/*
 * In REVISION:PATH, the pathspecs are relative to PATH, or don't count at all. Before "--", even
 * :!PATH is an object if the index has a file named !PATH.
 */
static bool may_name_object(const struct git_call *git, size_t first)
{
	for (size_t i = first; i < git->line->operands_before_separator; i++) {
		const struct argument *operand = &git->line->operands.items[i];
		const string_list texts = value_texts(git->arena, operand);
		if (!texts.count)
			return true;
		VECTOR_EACH(text, texts)
			if (strchr(*text, ':'))
				return true;
	}
	return false;
}

/* log.follow, which the user may have set, takes a lone path back to what it was copied from. */
static bool may_follow(const struct git_call *git, const string_list *scope)
{
	bool may_be_alone = scope->count == 1;

	VECTOR_EACH(operand, git->line->operands)
		may_be_alone |= !operand->text;
	return may_be_alone && text_equal(git->subcommand, "log");
}

static void show_content(struct git_call *git, size_t first, bool from_work_tree)
{
	string_list scope = may_name_object(git, first) ? (string_list){0} : git_scope(git, first);

	if (may_follow(git, &scope))
		scope.count = 0;
	check_names(git, first);
	git_show_tracked(git, git->repository, &scope, from_work_tree);
}

static bool prints_patch_by_default(const struct git_call *git)
{
	return git_has(git, patch_options) || !git_has(git, summary_options);
}

void git_log(struct git_call *git)
{
	if (git_has(git, patch_options))
		show_content(git, 0, false);
}

void git_diff_tracked(struct git_call *git)
{
	if (!prints_patch_by_default(git))
		return;
	check_names(git, 0);
	git_show_tracked(git, git->repository, &(string_list){0}, false);
}

/* Given A...B, git starts git log with the word B..A, which may be an option. */
void git_range_diff(struct git_call *git)
{
	VECTOR_EACH(operand, git->line->operands)
		if (!operand->text || strstr(operand->text, "...-"))
			call_unproven(git->call, operand->span, REASON_VALUE,
			              "git range-diff may take a part of this for an option");
	git_diff_tracked(git);
}

/* It hashes the files that it would add, but shows only their names. */
void git_add_dry_run(struct git_call *git)
{
	check_names(git, 0);
	git->call->invocation->locks_index = true;
}

void git_status(struct git_call *git)
{
	if (git_has(git, "-v"))
		git_show_tracked(git, git->repository, &(string_list){0}, false);
}

/* REVISION:PATH is one file, or the names in one folder. */
static bool names_only_files(const struct git_call *git)
{
	VECTOR_EACH(operand, git->line->operands) {
		const char *colon = operand->text ? strchr(operand->text, ':') : NULL;
		if (!colon || colon[1] == '/' || git_is_exclusion(operand->text) ||
		    strpbrk(operand->text, "{(") || strstr(operand->text, "..") ||
		    git_may_exist(git, operand->text) || git_has_wildcard(operand->text))
			return false;
	}
	return git->line->operands.count &&
	       git->line->operands_before_separator == git->line->operands.count;
}

static bool has_unknown_operand(const struct git_call *git)
{
	VECTOR_EACH(operand, git->line->operands)
		if (!value_is_known(operand))
			return true;
	return false;
}

void git_show(struct git_call *git)
{
	if (names_only_files(git))
		check_names(git, 0);
	else if (prints_patch_by_default(git) || has_unknown_operand(git) ||
	         may_name_object(git, 0))
		show_content(git, 0, false);
}

void git_cat_file(struct git_call *git)
{
	if (git_has(git, "-t -s -e --batch-check") && !git_has(git, "--batch"))
		return;
	check_names(git, 0);
	if (!names_only_files(git))
		git_show_tracked(git, git->repository, &(string_list){0}, false);
}

/* Without being told to, git diff compares two plain paths if either is outside the work tree. */
static bool may_compare_plain_paths(const struct git_call *git)
{
	size_t possible = 0, existing = 0;
	bool may_leave = false;

	VECTOR_EACH(operand, git->line->operands) {
		const string_list texts = value_texts(git->arena, operand);
		const size_t words = operand->many ? 2 : 1;
		bool exists = !texts.count;
		may_leave |= !texts.count && !(operand->traits & TRAIT_NO_PATH);
		VECTOR_EACH(text, texts) {
			exists |= text_equal(*text, "-") || git_may_exist(git, *text);
			may_leave |= !git->repository || !git->repository->top ||
			             git_may_leave_work_tree(git, *text);
		}
		possible += words;
		existing += exists ? words : 0;
	}
	if (possible < 2)
		return false;
	return may_leave || (existing >= 2 && !git_surely_finds_repository(git));
}

void git_diff(struct git_call *git)
{
	if (git_has(git, "--no-index") || may_compare_plain_paths(git))
		VECTOR_EACH(operand, git->line->operands)
			if (!operand->text || !text_equal(operand->text, "-"))
				call_touch(git->call, operand, EFFECT_READ, TOUCH_RECURSIVE);
	if (prints_patch_by_default(git))
		show_content(git, 0, false);
}

/* git takes ".." out of a path by its text, before any link is followed. */
static void read_as_git_spells_it(const struct git_call *git, const struct argument *operand,
                                  unsigned flags)
{
	const char *cwd = git->call->world->cwd;
	const string_list texts = touch_texts(git->call, operand, EFFECT_READ);

	VECTOR_EACH(text, texts) {
		const struct argument path = argument_from(
			cwd && strstr(*text, "/..") ? path_clean(git->arena, cwd, *text) : *text,
			operand->span);
		call_touch(git->call, &path, EFFECT_READ, flags);
	}
}

void git_blame(struct git_call *git)
{
	const struct command_line *line = git->line;
	const bool has_separator = line->operands_before_separator < line->operands.count;

	git_check_work_tree_is_known(git);
	for (size_t i = has_separator ? line->operands_before_separator : 0;
	     i < line->operands.count; i++) {
		const struct argument *operand = &line->operands.items[i];
		if (i + 1 == line->operands.count || !operand->text || strchr(operand->text, '/') ||
		    git_may_exist(git, operand->text))
			read_as_git_spells_it(git, operand, TOUCH_NO_FOLLOW);
		else
			check_named(git, operand);
	}
}

/* A revision may have submodules that the index has lost, and git obeys their settings too. */
static void check_past_submodules(struct git_call *git, size_t first)
{
	const struct command_line *line = git->line;
	const size_t end = first > line->operands_before_separator
	                           ? line->operands.count
	                           : line->operands_before_separator;

	for (size_t i = first; i < end; i++)
		if (!git_is_surely_path(git, &line->operands.items[i]) &&
		    git_may_enter_submodules(git, git->repository))
			call_unproven(git->call, line->operands.items[i].span, REASON_GIT_CONFIG,
			              "if this is a revision, its submodules aren't known");
}

void git_grep(struct git_call *git)
{
	const size_t first = git_has(git, "-e -f") ? 0 : 1;
	const struct argument here = argument_from(".", git->span);
	const bool pattern_may_spill =
		first && git->line->operands.count && git->line->operands.items[0].many;

	check_past_submodules(git, pattern_may_spill ? 0 : first);
	if (git->repository && pattern_may_spill)
		git_show_tracked(git, git->repository, &(string_list){0},
		                 !git_has(git, "--cached"));
	else
		show_content(git, first, !git_has(git, "--cached"));
	/* Where there is no repository, the user's grep.fallbackToNoIndex may apply. */
	if (!git_has(git, "--no-index --untracked") && git->repository)
		return;
	call_touch(git->call, &here, EFFECT_READ, TOUCH_RECURSIVE);
	for (size_t i = pattern_may_spill ? 0 : first; i < git->line->operands.count; i++) {
		const struct argument *operand = &git->line->operands.items[i];
		read_as_git_spells_it(git, operand, TOUCH_RECURSIVE);
		if (!operand->text ||
		    (*operand->text == ':'
		             ? !git_is_exclusion(operand->text) || strstr(operand->text, "..")
		             : git_has_wildcard(operand->text) &&
		                       (*operand->text == '/' || strstr(operand->text, ".."))))
			call_unproven(git->call, operand->span, REASON_VALUE,
			              "which untracked files this makes git search isn't known");
	}
}

/* A patch can name any file of the work tree, and whether it applies tells what that holds. */
void git_apply_check(struct git_call *git)
{
	const struct git_repository *repository = git->repository;
	const bool has_top = repository && repository->top && !repository->unusual;
	const struct argument top = argument_from(has_top ? repository->top : ".", git->span);

	if (git_has(git, "--check"))
		call_touch(git->call, &top, EFFECT_READ, TOUCH_RECURSIVE | TOUCH_BY_NAME);
}

/* This one is a shell script, which finds sed and its like on PATH. */
void git_submodule_status(struct git_call *git)
{
	const struct proof_request *request = git->call->request;
	const char *path = NULL;
	bool doubtful = !call_variable(git->call, "PATH", &path) || !path || !*path ||
	                *path == ':' || text_ends_with(path, ":") || strstr(path, "::");
	const string_list folders = words_split(git->arena, doubtful ? "" : path, ":");

	VECTOR_EACH(folder, folders) {
		const struct resolution found =
			resolve_path(&git->call->prover->tree, "/", *folder, true);
		doubtful |= **folder != '/' || found.problem;
		VECTOR_EACH(place, found.places)
			doubtful |= access_to_write(&request->policy->sandbox.filesystem,
			                            request->roots, place->path)
			                    .outcome == ACCESS_GRANTED;
	}
	if (doubtful)
		call_unproven(
			git->call, git->span, REASON_RUNS_CODE,
			"git submodule starts programs from PATH, which has a writable folder");
}

static void check_listed_place(const struct git_call *git, struct path_pattern pattern)
{
	struct prover *prover = git->call->prover;
	const char *top = git->repository->top;

	if (pattern.anchor == ANCHOR_ANYWHERE ||
	    !path_pattern_reaches_below(pattern, git->call->request->roots, top, CASE_FOLDED))
		return;
	const char *base = path_pattern_base(git->arena, pattern, git->call->request->roots);
	struct argument folder = argument_from(base, git->span);
	folder.traits = TRAIT_FOUND;
	if (base && path_is_within(base, top) &&
	    (tree_entry(&prover->tree, base).kinds & KIND_FOLDER))
		call_touch(git->call, &folder, EFFECT_LIST, 0);
}

/* git hashes files to see whether they changed, but only names show. So no walk is needed: just
 * the folders that are themselves closed matter. */
void git_use_work_tree(struct git_call *git)
{
	const char *top = git->repository->top;

	if (!git_reach(git, top) || !(git->habits & GIT_LISTS))
		return;
	VECTOR_EACH(rule, git->call->request->policy->sandbox.filesystem.deny_read)
		check_listed_place(git, rule->pattern);
	for (size_t i = 0; i < places_secret.count; i++)
		check_listed_place(git, places_secret.items[i]);
}
