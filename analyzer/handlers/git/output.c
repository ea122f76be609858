/* What is known of git's output. It must hold when git fails too, which mostly prints nothing. */
#include "analyzer/handlers/git/git.h"

#include <unistd.h>

static const char limiting_options[] =
	"-n -NUM --skip --since --until --author --committer --grep -i -E -F --all --branches --tags "
	"--remotes --not --merges --no-merges --max-parents --min-parents --first-parent --reverse "
	"--topo-order --date-order --ancestry-path --no-walk --abbrev --abbrev-commit --count "
	"--format --pretty -s";

static bool is(const struct git_call *git, const char *subcommand, const char *options)
{
	return text_equal(git->subcommand, subcommand) && git_has_only(git, options);
}

static void print_traits(const struct git_call *git, unsigned traits)
{
	git->call->output = (struct stream){.traits = traits};
}

static bool can_enter_folder(const struct git_call *git)
{
	const char *top = git->repository->top, *folder = git->call->world->cwd;

	if (access(folder, X_OK) != 0)
		return false;
	for (;; folder = path_parent(git->arena, folder)) {
		const struct entry entry = tree_entry(&git->call->prover->tree, folder);
		if (entry.kinds != KIND_FOLDER || entry.altered)
			return false;
		if (text_equal(folder, top))
			return true;
	}
}

/* Only a repository that a person set up is trusted not to make git fail. */
static bool surely_succeeds(const struct git_call *git)
{
	return git->repository && git->repository->own && !git->overrides.count &&
	       git_surely_finds_repository(git) && can_enter_folder(git);
}

static void print_line(const struct git_call *git, const char *line)
{
	git->call->output = stream_from(arena_printf(git->arena, "%s\n", line));
}

static void print_some_of(const struct git_call *git, string_list lines, char terminator)
{
	git->call->output =
		(struct stream){.kind = STREAM_LINES, .lines = lines, .terminator = terminator};
}

/* NULL unless HEAD names the branch directly, and by a name that git prints as it is. */
static const char *current_branch(struct git_call *git)
{
	const struct git_repository *repository = git->repository;
	struct place file;
	const char *text = "";

	if (!repository || !repository->own || repository->unusual || !repository->branch ||
	    *repository->branch == '.' || strstr(repository->branch, "..") ||
	    strpbrk(repository->branch, " \t\r\n"))
		return NULL;
	const char *ref = arena_printf(git->arena, "refs/heads/%s", repository->branch);
	const unsigned kinds =
		tree_entry(&git->call->prover->tree, path_join(git->arena, repository->common, ref))
			.kinds;
	if (kinds != KIND_ABSENT &&
	    (kinds != KIND_FILE ||
	     git_file_text(git, repository->common, ref, &file, &text) != GIT_PRESENT))
		return NULL;
	return text_starts_with(text, "ref:") ? NULL : repository->branch;
}

/* A name that a tag has too is printed longer, and rev-parse repeats what it can't resolve. */
static void print_branch(struct git_call *git, bool exact)
{
	const char *branch = current_branch(git);
	string_list names = {0};

	if (!branch)
		return;
	if (exact && surely_succeeds(git)) {
		print_line(git, branch);
		return;
	}
	VECTOR_PUSH(git->arena, names, branch);
	VECTOR_PUSH(git->arena, names, arena_printf(git->arena, "heads/%s", branch));
	VECTOR_PUSH(git->arena, names, arena_printf(git->arena, "refs/heads/%s", branch));
	VECTOR_PUSH(git->arena, names, "HEAD");
	print_some_of(git, names, '\n');
}

static bool asks_for_head(const struct git_call *git)
{
	return git->line->operands.count == 1 && git->line->operands_before_separator == 1 &&
	       git_operand(git, 0) && text_equal(git_operand(git, 0), "HEAD");
}

static void describe_rev_parse(struct git_call *git)
{
	const struct command_line *line = git->line;
	unsigned traits = TRAITS_OF_HASH;

	/* "--" is repeated too. */
	if (line->separated)
		return;
	if (line->options.count == 1 && git_has(git, "--show-toplevel")) {
		if (!line->operands.count && surely_succeeds(git))
			print_line(git, git->repository->top);
	} else if (git_has(git, "--abbrev-ref")) {
		if (git_has_only(git, "--abbrev-ref --verify -q") && asks_for_head(git))
			print_branch(git, false);
	} else if (git_has_only(git, "--verify -q --short")) {
		/* It repeats a word that it can't resolve, unless it was first told to verify. */
		const struct given_option *verify = command_line_option(line, "--verify");
		if (!verify)
			verify = command_line_option(line, "--short");
		for (size_t i = 0; i < (verify ? verify->operands_before : line->operands.count);
		     i++)
			traits &= value_traits(&line->operands.items[i]);
		print_traits(git, traits);
	}
}

static bool prints_only_hashes(const struct git_call *git)
{
	static const char *const formats[] = {"%H",        "%h",         "format:%H",
	                                      "format:%h", "tformat:%H", "tformat:%h"};
	bool has_format = false;

	VECTOR_EACH(option, git->line->options) {
		if (!words_contain("--format --pretty", option->name))
			continue;
		if (!option->value.text || !TEXT_IN(option->value.text, formats))
			return false;
		has_format = true;
	}
	return has_format || text_equal(git->subcommand, "rev-list");
}

/* As git prints a name without -z: `high` is whether core.quotePath is on. */
static const char *quoted_name(struct arena *arena, const char *name, bool high)
{
	static const char plain[] = "\a\b\t\n\v\f\r\"\\", letters[] = "abtnvfr\"\\";
	struct buffer out = {.arena = arena};

	for (const char *at = name; *at; at++) {
		const unsigned char byte = (unsigned char)*at;
		const char *special = strchr(plain, *at);
		if (special)
			buffer_printf(&out, "\\%c", letters[special - plain]);
		else if (byte < ' ' || byte == 0x7f || (high && byte > 0x7f))
			buffer_printf(&out, "\\%03o", byte);
		else
			buffer_add_char(&out, *at);
	}
	return out.length == strlen(name) ? name : arena_printf(arena, "\"%s\"", buffer_text(&out));
}

static void describe_ls_files(struct git_call *git)
{
	const char *cwd = git->call->world->cwd;
	string_list scope = git_scope(git, 0), paths = {0}, lines = {0};

	/* Without the disk one name stands in, so that the verdict is that of what follows. */
	if (git->call->prover->tree.unseen) {
		VECTOR_PUSH(git->arena, lines, "{}");
		print_some_of(git, lines, git_has(git, "-z") ? '\0' : '\n');
	}
	if (!git->repository || !git->repository->top || git->repository->unusual ||
	    (!scope.count && git->line->operands.count))
		return;
	if (!scope.count)
		VECTOR_PUSH(git->arena, scope, cwd);
	if (!git_list_tracked(git, &scope, &paths))
		return;
	VECTOR_EACH(path, paths) {
		if (!path_is_within(*path, cwd) || text_equal(*path, cwd))
			return;
		const char *name = *path + strlen(cwd) + 1;
		const char *usual = git_has(git, "-z") ? name : quoted_name(git->arena, name, true);
		VECTOR_PUSH(git->arena, lines, usual);
		if (usual != name && !text_equal(usual, quoted_name(git->arena, name, false)))
			VECTOR_PUSH(git->arena, lines, quoted_name(git->arena, name, false));
	}
	print_some_of(git, lines, git_has(git, "-z") ? '\0' : '\n');
}

void git_describe_output(struct git_call *git)
{
	/* Other options print something of their own, or are unknown to older releases. */
	VECTOR_EACH(option, git->line->outer_options)
		if (!words_contain("-C -c -P --no-optional-locks", option->name))
			return;
	if (text_equal(git->subcommand, "rev-parse"))
		describe_rev_parse(git);
	else if (is(git, "ls-files",
	            "-z -c -m -d --exclude-standard --deduplicate --error-unmatch"))
		describe_ls_files(git);
	else if (is(git, "branch", "--show-current") && git->line->options.count)
		print_branch(git, true);
	else if (is(git, "symbolic-ref", "--short -q") && asks_for_head(git))
		print_branch(git, false);
	else if (is(git, "rev-list", limiting_options) && git_has(git, "--count") &&
	         !git_has(git, "--format --pretty"))
		print_traits(git, TRAITS_OF_NUMBER | TRAIT_NO_DASH);
	else if (text_equal(git->subcommand, "merge-base") ||
	         ((is(git, "rev-list", limiting_options) || is(git, "log", limiting_options)) &&
	          prints_only_hashes(git)))
		print_traits(git, TRAITS_OF_HASH);
}
