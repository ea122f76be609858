/* Subcommands that change a repository are never proven. Decisions still need what they do. */
#include "analyzer/handlers/git/git.h"

enum change_flag {
	EDITS_FILES = 1 << 0, /* in the work tree */
	DESTROYS = 1 << 1,    /* what git can't bring back */
	SETS_CONFIG = 1 << 2, /* or anything else in .git but the index, objects and refs */
	SPARES_GIT = 1 << 3,  /* writes nothing in .git */
	NAMES_PATHS = 1 << 4, /* its operands say what it destroys */
	DISCARDS = EDITS_FILES | DESTROYS,
};

struct change {
	const char *subcommand;
	const char *options; /* any of which makes the row apply; NULL for always */
	unsigned flags;
};

/* The first row that applies wins. */
static const struct change changes[] = {
	{"add", NULL, 0},
	{"commit", NULL, 0},
	{"update-index", NULL, 0},
	{"write-tree", NULL, 0},
	{"hash-object", NULL, 0},
	{"mv", "-f", DISCARDS},
	{"mv", NULL, EDITS_FILES},
	{"rm", "--cached", 0},
	{"rm", NULL, DISCARDS | NAMES_PATHS},
	{"clean", NULL, DESTROYS | NAMES_PATHS | SPARES_GIT},
	{"apply", "--cached", 0},
	{"apply", NULL, EDITS_FILES},
	{"reset", "--hard --merge", DISCARDS},
	{"reset", "--keep", EDITS_FILES},
	{"reset", NULL, 0},
	{"restore", "-W", DISCARDS | NAMES_PATHS},
	{"restore", "-S", 0},
	{"restore", NULL, DISCARDS | NAMES_PATHS},
	{"checkout", "-f -B -p --ours --theirs --pathspec-from-file", DISCARDS},
	{"checkout", NULL, EDITS_FILES},
	{"switch", "-f -C --discard-changes", DISCARDS},
	{"switch", NULL, EDITS_FILES},
	{"branch", "-d -D -M -C -f", DESTROYS},
	{"branch", "--edit-description", SETS_CONFIG},
	{"branch", NULL, 0},
	{"tag", "-d -f", DESTROYS},
	{"tag", NULL, 0},
	{"merge", "--abort", DISCARDS},
	{"merge", NULL, EDITS_FILES},
	{"rebase", "--abort --skip", DISCARDS},
	{"rebase", NULL, EDITS_FILES},
	{"cherry-pick", "--abort --skip", DISCARDS},
	{"cherry-pick", NULL, EDITS_FILES},
	{"revert", "--abort --skip", DISCARDS},
	{"revert", NULL, EDITS_FILES},
	{"am", "--abort --skip", DISCARDS},
	{"am", NULL, EDITS_FILES},
	{"read-tree", "-u", DISCARDS},
	{"read-tree", NULL, 0},
	{"stash", NULL, EDITS_FILES},
	{"stash push", NULL, EDITS_FILES},
	{"stash pop", NULL, EDITS_FILES},
	{"stash branch", NULL, EDITS_FILES},
	{"stash drop", NULL, DESTROYS},
	{"notes add", "-f", DESTROYS},
	{"notes add", NULL, 0},
	{"notes remove", NULL, DESTROYS},
	{"symbolic-ref", "-d", DESTROYS},
	{"symbolic-ref", NULL, 0},
	{"update-ref", NULL, DESTROYS},
	{"reflog expire", NULL, DESTROYS},
	{"gc", NULL, DESTROYS},
	{"filter-branch", NULL, DISCARDS},
	{"bisect log", NULL, 0},
	{"bisect start", NULL, EDITS_FILES},
	{"bisect run", NULL, EDITS_FILES},
	{"worktree add", NULL, EDITS_FILES | SETS_CONFIG},
	{"worktree remove", NULL, DISCARDS | NAMES_PATHS},
	{"worktree prune", NULL, DESTROYS},
	{"remote remove", NULL, DESTROYS | SETS_CONFIG},
	{"submodule deinit", NULL, DISCARDS | SETS_CONFIG},
	{"sparse-checkout", NULL, DISCARDS | SETS_CONFIG},
};

static bool config_changes(const struct git_call *git)
{
	const char *name = git_operand(git, 0);

	if (git_has(git, "--add --unset --unset-all --replace-all --rename-section "
	                 "--remove-section -e"))
		return true;
	if (git_has(git, "-l --get --get-all --get-regexp --get-urlmatch"))
		return false;
	return git->line->operands.count != 1 || !name || !strchr(name, '.');
}

/* Unless one of `listing` is given, an operand is a name to make. */
static bool names_a_change(const struct git_call *git, const char *changing, const char *listing)
{
	return git_has(git, changing) || (git->line->operands.count && !git_has(git, listing));
}

/* To git, -n-1 is no -n at all, and neither is a number that wraps round to -1. */
static bool may_cancel_listing(const struct git_call *git)
{
	VECTOR_EACH(option, git->line->options) {
		const char *lines = option->has_value ? option->value.text : "";
		if (text_equal(option->name, "-n") &&
		    (!lines || strlen(lines) > 4 || lines[strspn(lines, "0123456789")]))
			return true;
	}
	return false;
}

bool git_form_changes(const struct git_call *git)
{
	const struct command_line *line = git->line;
	const char *name = git->subcommand;

	if (text_equal(name, "branch"))
		return names_a_change(
			git,
			"-d -D -m -M -c -C -f -t -u --no-track --unset-upstream --edit-description",
			"-l --contains --no-contains --merged --no-merged --points-at");
	if (text_equal(name, "tag"))
		return may_cancel_listing(git) ||
		       names_a_change(
			       git, "-d -a -m -F -s -u -f -e",
			       "-l -n --contains --no-contains --merged --no-merged --points-at");
	if (text_equal(name, "config"))
		return config_changes(git);
	if (text_equal(name, "symbolic-ref"))
		return git_has(git, "-d") || line->operands.count != 1 ||
		       line->operands.items[0].many;
	if (text_equal(name, "remote"))
		return line->operands.count > 0;
	/* Its lock needs a writable .git, which settings that nobody has read must not get. */
	if (text_equal(name, "add"))
		return !git_has(git, "-n") || git->call->request->roots->no_disk ||
		       !command_line_has_only(line, "-n -A --no-all -u -v --ignore-errors "
		                                    "--ignore-missing --ignore-removal --sparse");
	if (text_equal(name, "clean"))
		return !git_has(git, "-n") || git_has(git, "-i");
	if (text_equal(name, "apply"))
		/* Even with --check, --index checks out a file that is missing. */
		return git_has(git, "--apply -3") ||
		       (git_has(git, "--check") && git_has(git, "--index")) ||
		       !git_has(git, "--check --stat --numstat --summary");
	return text_equal(name, "hash-object") && git_has(git, "-w");
}

/* git checkout NAME switches branches, unless NAME is a path: then it discards changes. */
static bool checks_out_paths(const struct git_call *git)
{
	const struct command_line *line = git->line;
	const char *name = git_operand(git, 0);

	if (line->operands_before_separator < line->operands.count || line->operands.count > 1)
		return true;
	if (!line->operands.count || git_has(git, "-b --orphan -d"))
		return false;
	if (git_has(git, "--ours --theirs"))
		return true;
	return !name || *name == ':' || strpbrk(name, "*?[") || git_may_exist(git, name);
}

static unsigned flags_of(const struct git_call *git)
{
	if (text_equal(git->subcommand, "checkout") && checks_out_paths(git))
		return DISCARDS | NAMES_PATHS;
	for (const struct change *row = changes; row < changes + COUNT_OF(changes); row++)
		if (text_equal(row->subcommand, git->subcommand) &&
		    (!row->options || git_has(git, row->options)))
			return row->flags;
	return SETS_CONFIG;
}

static void note_deletions(const struct git_call *git, unsigned flags)
{
	const struct command_line *line = git->line;
	const size_t first = line->operands_before_separator < line->operands.count &&
	                                     text_equal(git->subcommand, "checkout")
	                             ? line->operands_before_separator
	                             : 0;

	if (!(flags & NAMES_PATHS) || !line->operands.count)
		call_note(git->call, EFFECT_DELETE, NULL, git->span);
	for (size_t i = first; (flags & NAMES_PATHS) && i < line->operands.count; i++) {
		const struct argument *operand = &line->operands.items[i];
		if (text_equal(git->subcommand, "worktree remove") && operand->text &&
		    git_kinds_at(git, operand->text) == KIND_FOLDER) {
			call_note(git->call, EFFECT_DELETE, operand->text, operand->span);
			call_note(git->call, EFFECT_DELETE,
			          path_join(git->arena, operand->text, ".git"), operand->span);
			continue;
		}
		/* In a folder, only some files go. */
		const bool is_file = operand->text && git_kinds_at(git, operand->text) == KIND_FILE;
		call_note(git->call, EFFECT_DELETE, is_file ? operand->text : NULL, operand->span);
	}
}

static void note_write(const struct git_call *git, const char *name)
{
	const struct git_repository *repository = git->repository;
	const char *folder = repository ? repository->common : ".git";

	call_note(git->call, EFFECT_WRITE, name ? path_join(git->arena, folder, name) : folder,
	          git->span);
}

void git_change_refs(struct git_call *git)
{
	note_write(git, NULL);
	call_unproven(git->call, git->span, REASON_GIT_COMMITS, "git %s writes to .git",
	              git->subcommand);
}

static void note_config_file(const struct git_call *git)
{
	const struct given_option *file = command_line_option(git->line, "--file");

	if (file)
		call_note(git->call, EFFECT_WRITE, file->value.text, file->span);
	else if (git_has(git, "--global"))
		call_note(git->call, EFFECT_WRITE,
		          path_join(git->arena, git->call->request->roots->home, ".gitconfig"),
		          git->span);
	else if (git_has(git, "--system"))
		call_note(git->call, EFFECT_WRITE, "/etc/gitconfig", git->span);
	else
		note_write(git, "config");
}

/* git init and git worktree add. */
static void note_new_repository(const struct git_call *git)
{
	const char *folder = git->line->operands.count ? git_operand(git, 0) : ".";

	call_note(git->call, EFFECT_CREATE,
	          folder && !git_has(git, "--bare") ? path_join(git->arena, folder, ".git")
	                                            : folder,
	          git->span);
}

/* With a second -f, git clean also removes other repositories, and their history with them. */
static bool cleans_repositories(const struct git_call *git)
{
	size_t forces = 0;

	VECTOR_EACH(option, git->line->options)
		forces += text_equal(option->name, "-f");
	return forces > 1 && text_equal(git->subcommand, "clean");
}

/* Such a command needs no more of .git than a commit does, and undo can take it back. */
static bool destroys_only_files(const struct git_call *git, unsigned flags)
{
	static const char *const subcommands[] = {"restore", "checkout", "rm", "clean"};
	const char *top = git->repository ? git->repository->top : NULL;
	const char *workspace = git->call->request->roots->workspace;

	return (flags & NAMES_PATHS) && TEXT_IN(git->subcommand, subcommands) &&
	       !git_has(git, "-x -X -e -i -p -b -B --orphan") && !cleans_repositories(git) && top &&
	       workspace && text_equal(top, workspace);
}

void git_change(struct git_call *git)
{
	const unsigned flags = flags_of(git);
	const bool is_init = text_equal(git->subcommand, "init");

	git->call->invocation->discards_changes = (flags & DISCARDS) == DISCARDS ||
	                                          text_equal(git->subcommand, "stash") ||
	                                          text_equal(git->subcommand, "stash push");
	if (flags & EDITS_FILES)
		call_note(git->call, EFFECT_WRITE, NULL, git->span);
	if (!(flags & (DESTROYS | SETS_CONFIG))) {
		git_change_refs(git);
		return;
	}
	if (flags & DESTROYS)
		note_deletions(git, flags);
	if (destroys_only_files(git, flags)) {
		git_change_refs(git);
		return;
	}
	if (is_init || text_equal(git->subcommand, "worktree add"))
		note_new_repository(git);
	if (!is_init && (flags & SETS_CONFIG))
		note_config_file(git);
	else if (!is_init && !(flags & SPARES_GIT))
		note_write(git, NULL);
	call_unproven(git->call, git->span, flags & DESTROYS ? REASON_VALUE : REASON_GIT_CONFIG,
	              flags & DESTROYS ? "git %s can destroy work, and only git knows which"
	                               : "git %s changes what git obeys",
	              git->subcommand);
}
