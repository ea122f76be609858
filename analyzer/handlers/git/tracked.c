/* What git reaches through its index: submodules, and tracked files that a proof may not read. */
#include "analyzer/handlers/git/git.h"
#include "analyzer/prover/match.h"

enum { MAX_SUBMODULE_DEPTH = 16 };

/* What one pass over an index finds. Paths start at the top of the work tree. */
struct index_facts {
	struct git_index *index;
	size_t count;
	string_list submodules, sparse_folders;
};

/* What a second pass finds, for calls that print content. Paths are clean. */
struct content_facts {
	string_list barred;  /* secret or denied */
	string_list folders; /* that hold tracked files */
	bool too_many;
};

static const struct index_facts *
read_index(struct git_call *git, const struct git_repository *repository, const char *path)
{
	struct index_facts *facts = *git_remembered(git, 'i', path);

	if (facts)
		return facts;
	facts = *git_remembered(git, 'i', path) = ARENA_NEW(git->arena, struct index_facts);
	struct git_index *index = git_index_open(git->arena, path);
	if (!index)
		return facts;
	git_index_rewind(index, repository->hash);
	for (const struct git_index_entry *entry; (entry = git_index_next(index)); facts->count++) {
		if (entry->kind == GIT_ENTRY_SUBMODULE)
			VECTOR_PUSH(git->arena, facts->submodules,
			            arena_strdup(git->arena, entry->name));
		else if (entry->kind == GIT_ENTRY_SPARSE_FOLDER)
			VECTOR_PUSH(git->arena, facts->sparse_folders,
			            arena_strdup(git->arena, entry->name));
		/* git checks names when it writes an index, not when it reads one. */
		if (!repository->own &&
		    (*entry->name == '/' || text_starts_with(entry->name, "../") ||
		     strstr(entry->name, "/../")))
			return facts;
	}
	if (git_index_is_whole(index))
		facts->index = index;
	return facts;
}

/* NULL if nothing is tracked, or a doubt is reported. */
static const struct index_facts *index_of(struct git_call *git,
                                          const struct git_repository *repository)
{
	struct place file, folder;

	if (!repository->top || git_look(git, repository->folder, "index", &file) != GIT_PRESENT)
		return NULL;
	if (file.entry.hard_linked && git->call->prover->tree.revision) {
		git_doubt(git, file.path, "has a second hard link");
		return NULL;
	}
	const struct index_facts *facts = read_index(git, repository, file.path);
	if (!facts->index) {
		git_doubt(git, file.path, "is split or damaged, so what it tracks isn't known");
		return NULL;
	}
	VECTOR_EACH(name, facts->sparse_folders)
		if (git_look(git, repository->top, *name, &folder) == GIT_PRESENT)
			git_doubt(git, file.path,
			          arena_printf(git->arena, "doesn't say what is tracked in %s",
			                       *name));
	return facts;
}

static struct git_repository *open_submodule(struct git_call *git,
                                             const struct git_repository *repository,
                                             const char *name, unsigned depth)
{
	struct place folder;

	if (git_look(git, repository->top, name, &folder) != GIT_PRESENT ||
	    text_equal(folder.path, repository->top))
		return NULL;
	if (depth >= MAX_SUBMODULE_DEPTH) {
		prover_give_up(git->call->prover, git->span, "submodules inside one another",
		               MAX_SUBMODULE_DEPTH);
		return NULL;
	}
	struct git_repository *submodule = git_open(git, folder.path);
	if (!submodule || !git_reach(git, submodule->top))
		return NULL;
	git_judge_settings(git, submodule);
	return submodule;
}

bool git_may_enter_submodules(struct git_call *git, const struct git_repository *repository)
{
	struct place kept;

	return git->names_submodules || git_user_activates_submodules(git) ||
	       (repository && git_look(git, repository->folder, "modules", &kept) != GIT_ABSENT);
}

static void doubt_absent_submodule(struct git_call *git, const struct git_repository *repository,
                                   const char *name)
{
	if (git_may_enter_submodules(git, repository))
		git_doubt(git, path_clean(git->arena, repository->top, name),
		          "isn't checked out, so its settings aren't known");
}

/* git runs itself in each, whether or not .gitmodules lists it. */
static void judge_submodules(struct git_call *git, const struct git_repository *repository,
                             unsigned depth)
{
	const struct index_facts *facts = index_of(git, repository);
	/* Newer versions make the patch, unseen, to learn the exit status. */
	const bool may_patch =
		text_equal(git->subcommand, "diff") && git_has(git, "--exit-code --quiet");

	for (size_t i = 0; facts && i < facts->submodules.count; i++) {
		const struct git_repository *submodule =
			open_submodule(git, repository, facts->submodules.items[i], depth);
		/* A command may have made it, with any remote and any program to connect with. */
		if (submodule && !submodule->own && (git->habits & GIT_CONNECTS))
			git_doubt(
				git, submodule->folder,
				"is a repository in the work tree; --no-recurse-submodules leaves it out");
		if (submodule)
			judge_submodules(git, submodule, depth + 1);
		else if (may_patch)
			doubt_absent_submodule(git, repository, facts->submodules.items[i]);
	}
}

void git_judge_submodules(struct git_call *git, const struct git_repository *repository)
{
	judge_submodules(git, repository, 0);
}

static bool is_in_scope(struct arena *arena, const string_list *scope, const char *path)
{
	VECTOR_EACH(pattern, *scope)
		if (path_is_within(path, *pattern) ||
		    (wildcard_is_present(*pattern) &&
		     wildcard_match(arena, *pattern, path, CASE_FOLDED) != TRUTH_NO))
			return true;
	return !scope->count;
}

static struct access access_of_file(const struct git_call *git, const char *path)
{
	return path_access_of(git->call->prover, path, &(struct entry){.kinds = KIND_FILE},
	                      EFFECT_READ);
}

struct content_scan {
	struct git_call *git;
	const char *top;
	bool thorough;        /* a rule or a link may bar a file whatever its name */
	struct buffer folder; /* of the entry before */
	bool folder_may_be_guarded;
	struct content_facts *facts;
};

static bool may_be_guarded(const struct content_scan *scan, const char *name)
{
	return path_access_varies_by_name(scan->git->call->prover, name);
}

static void enter_folder(struct content_scan *scan, const char *name, size_t length)
{
	struct arena *arena = scan->git->arena;

	scan->folder.length = 0;
	buffer_add(&scan->folder, name, length);
	const string_list parts = words_split(arena, buffer_text(&scan->folder), "/");
	scan->folder_may_be_guarded = false;
	VECTOR_EACH(part, parts)
		scan->folder_may_be_guarded |= may_be_guarded(scan, *part);
	VECTOR_PUSH(arena, scan->facts->folders,
	            path_clean(arena, scan->top, buffer_text(&scan->folder)));
}

static void scan_entry(struct content_scan *scan, const struct git_index_entry *entry)
{
	struct arena *arena = scan->git->arena;
	const char *slash = strrchr(entry->name, '/');
	const size_t length = slash ? (size_t)(slash + 1 - entry->name) : 0;

	if (length != scan->folder.length ||
	    memcmp(entry->name, buffer_text(&scan->folder), length) != 0)
		enter_folder(scan, entry->name, length);
	if (entry->kind == GIT_ENTRY_SUBMODULE || !(scan->thorough || scan->folder_may_be_guarded ||
	                                            may_be_guarded(scan, entry->name + length)))
		return;
	const char *path = path_clean(arena, scan->top, entry->name);
	if (access_of_file(scan->git, path).outcome != ACCESS_GRANTED)
		VECTOR_PUSH(arena, scan->facts->barred, path);
}

static const struct content_facts *content_of(struct git_call *git, const char *top,
                                              const struct index_facts *index)
{
	struct content_scan scan = {.git = git,
	                            .top = top,
	                            .folder.arena = git->arena,
	                            .facts = *git_remembered(git, 'c', top)};

	if (scan.facts)
		return scan.facts;
	scan.facts = *git_remembered(git, 'c', top) = ARENA_NEW(git->arena, struct content_facts);
	scan.thorough = path_access_varies_below(git->call->prover, top, EFFECT_READ);
	scan.facts->too_many = scan.thorough && index->count > MAX_WALK;
	git_index_rewind(index->index, GIT_HASH_UNKNOWN);
	for (const struct git_index_entry *entry;
	     !scan.facts->too_many && (entry = git_index_next(index->index));)
		scan_entry(&scan, entry);
	return scan.facts;
}

static void report_long_walk(const struct git_call *git, const char *top)
{
	call_unproven(git->call, git->span, REASON_LONG_WALK,
	              "git tracks too much in %s to check: past the limit of %d entries",
	              prover_shown_path(git->call->prover, top), MAX_WALK);
}

/* git grep opens a tracked path even where one of its folders has since become a link. */
static void check_folders(const struct git_call *git, const char *top, const string_list *folders)
{
	struct tree *tree = &git->call->prover->tree;

	tree->entries_seen += folders->count;
	if (tree->entries_seen > MAX_WALK) {
		report_long_walk(git, top);
		return;
	}
	VECTOR_EACH(folder, *folders) {
		const struct resolution found = resolve_path(
			tree, top, *folder + strlen(top) + ((*folder)[strlen(top)] == '/'), true);
		if (found.problem || found.links.count || tree_is_moved(tree, *folder)) {
			call_unproven(git->call, git->span, REASON_VALUE,
			              "git tracks files in %s, which may now lead somewhere else",
			              prover_shown_path(git->call->prover, *folder));
			return;
		}
	}
}

static void report_barred(const struct git_call *git, const char *path)
{
	struct prover *prover = git->call->prover;
	const struct access access = access_of_file(git, path);
	const struct touch touch = {.call = git->call,
	                            .written = path,
	                            .span = git->span,
	                            .kind = EFFECT_READ,
	                            .found = true};

	touch_refuse(&touch, path, access,
	             arena_printf(git->arena, "git tracks %s, which is %s",
	                          prover_shown_path(prover, path),
	                          path_access_text(prover, access, path)));
}

static bool may_overlap(const string_list *scope, const char *folder)
{
	VECTOR_EACH(pattern, *scope)
		if (wildcard_is_present(*pattern) || path_is_within(folder, *pattern) ||
		    path_is_within(*pattern, folder))
			return true;
	return !scope->count;
}

static void check_sparse_folders(const struct git_call *git, const char *top,
                                 const string_list *names, const string_list *scope)
{
	for (size_t i = 0; i < names->count && prover_step(git->call->prover, git->span); i++) {
		const char *folder = path_clean(git->arena, top, names->items[i]);
		if (may_overlap(scope, folder)) {
			git_doubt(git, folder,
			          "is left out of a sparse index, so its files aren't known");
			return;
		}
	}
}

static void show_tracked(struct git_call *git, const struct git_repository *repository,
                         const string_list *scope, bool from_work_tree, unsigned depth)
{
	const struct index_facts *index = index_of(git, repository);

	if (!index || !git_reach(git, repository->top))
		return;
	const struct content_facts *content = content_of(git, repository->top, index);
	if (content->too_many)
		report_long_walk(git, repository->top);
	VECTOR_EACH(path, content->barred) {
		if (!prover_step(git->call->prover, git->span))
			return;
		if (is_in_scope(git->arena, scope, *path)) {
			report_barred(git, *path);
			break;
		}
	}
	check_sparse_folders(git, repository->top, &index->sparse_folders, scope);
	if (from_work_tree)
		check_folders(git, repository->top, &content->folders);
	/* The user may have set submodule.recurse, for grep, or diff.submodule, which shows all. */
	const bool is_grep = text_equal(git->subcommand, "grep");
	VECTOR_EACH(name, index->submodules) {
		const char *folder = path_clean(git->arena, repository->top, *name);
		if (!is_grep && !may_overlap(scope, folder))
			continue;
		const struct git_repository *submodule =
			open_submodule(git, repository, *name, depth);
		if (submodule)
			show_tracked(git, submodule, is_grep ? scope : &(string_list){0},
			             from_work_tree, depth + 1);
		else
			doubt_absent_submodule(git, repository, *name);
	}
}

void git_check_work_tree_is_known(struct git_call *git)
{
	const struct git_repository *repository = git->repository;
	struct place index;

	if (repository && !repository->top &&
	    git_look(git, repository->folder, "index", &index) == GIT_PRESENT)
		git_doubt(git, index.path,
		          "tracks files of a work tree that isn't known from here");
}

void git_show_tracked(struct git_call *git, const struct git_repository *repository,
                      const string_list *scope, bool from_work_tree)
{
	git->call->invocation->shows_tracked = true;
	if (repository && repository->top)
		show_tracked(git, repository, scope, from_work_tree, 0);
	else
		git_check_work_tree_is_known(git);
}

bool git_list_tracked(struct git_call *git, const string_list *scope, string_list *paths)
{
	struct tree *tree = &git->call->prover->tree;
	const struct index_facts *facts = index_of(git, git->repository);

	if (!facts)
		return true;
	if (facts->sparse_folders.count || tree->entries_seen + facts->count > MAX_WALK)
		return false;
	tree->entries_seen += facts->count;
	git_index_rewind(facts->index, GIT_HASH_UNKNOWN);
	for (const struct git_index_entry *entry; (entry = git_index_next(facts->index));) {
		const char *path = path_join(git->arena, git->repository->top, entry->name);
		if (is_in_scope(git->arena, scope, path))
			VECTOR_PUSH(git->arena, *paths, path);
	}
	return paths->count <= MAX_WORDS;
}
