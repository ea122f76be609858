/* git: which subcommand this is, and what holds for all of them. */
#include "analyzer/handlers/git/git.h"

enum {
	CHANGES = GIT_CHANGES | GIT_COMPARES,
	FETCHES = GIT_CONNECTS | GIT_CHANGES,
};

struct git_command {
	const char *names; /* separated by bars */
	unsigned habits;
	git_judge *judge;
};

/* Whatever is missing here is taken to change the repository. */
static const struct git_command commands[] = {
	{"status", GIT_COMPARES | GIT_LISTS, git_status},
	{"diff", GIT_COMPARES | GIT_KEEPS_SEPARATOR, git_diff},
	{"log", GIT_KEEPS_SEPARATOR, git_log},
	{"show", GIT_KEEPS_SEPARATOR, git_show},
	{"rev-parse|merge-base|ls-tree|show-ref|name-rev|check-ignore|check-attr|check-mailmap|"
         "check-ref-format|count-objects|cherry|show-branch|symbolic-ref|hash-object|config|"
         "config get|config list|remote|remote get-url|worktree list|notes|notes list|notes show|"
         "reflog exists|reflog list|sparse-checkout list",
         GIT_PARSES_ONCE | GIT_KEEPS_SEPARATOR, NULL},
	{"branch|tag|for-each-ref|rev-list|shortlog", 0, NULL},
	{"reflog|reflog show|stash list|diff-tree", 0, git_log},
	{"stash show", 0, git_diff_tracked},
	{"range-diff", 0, git_range_diff},
	{"diff-files|diff-index", GIT_COMPARES, git_log},
	{"describe|fsck", 0, NULL},
	{"add", GIT_COMPARES | GIT_LISTS | GIT_PARSES_ONCE | GIT_KEEPS_SEPARATOR, git_add_dry_run},
	{"grep", GIT_LISTS | GIT_PARSES_ONCE | GIT_KEEPS_SEPARATOR, git_grep},
	{"ls-files|clean", GIT_LISTS | GIT_PARSES_ONCE | GIT_KEEPS_SEPARATOR, NULL},
	{"blame", 0, git_blame},
	{"cat-file", GIT_PARSES_ONCE | GIT_KEEPS_SEPARATOR, git_cat_file},
	{"apply", GIT_PARSES_ONCE | GIT_KEEPS_SEPARATOR, git_apply_check},
	{"submodule|submodule status", GIT_COMPARES, git_submodule_status},
	{"version", GIT_STANDS_ALONE, NULL},
	{"fetch|pull|remote update|remote prune", FETCHES, git_fetch},
	{"push", FETCHES, git_push},
	{"ls-remote|remote show", GIT_CONNECTS, git_list_remote},
	{"submodule update|submodule add", FETCHES, git_update_submodules},
	{"clone", FETCHES | GIT_STANDS_ALONE, git_clone},
	{"init", GIT_CHANGES | GIT_STANDS_ALONE, git_change},
};

static const char global_options[] =
	"-C -c -P --no-optional-locks --no-replace-objects --no-lazy-fetch --no-advice "
	"--literal-pathspecs --glob-pathspecs --noglob-pathspecs";

bool git_has(const struct git_call *git, const char *options)
{
	VECTOR_EACH(option, git->line->options)
		if (words_contain(options, option->name))
			return true;
	return false;
}

bool git_has_only(const struct git_call *git, const char *options)
{
	VECTOR_EACH(option, git->line->options)
		if (!words_contain(options, option->name))
			return false;
	return true;
}

const char *git_operand(const struct git_call *git, size_t index)
{
	return index < git->line->operands.count ? git->line->operands.items[index].text : NULL;
}

bool git_format_checks_signature(const char *format)
{
	for (const char *mark = format; (mark = strchr(mark, '%'));) {
		mark += 1 + strspn(mark + 1, "+- ");
		if (*mark == 'G')
			return true;
	}
	return strstr(format, "signature") != NULL;
}

static struct git_command command_of(const struct git_call *git)
{
	static const struct git_command change = {.habits = CHANGES, .judge = git_change};
	const size_t length = strlen(git->subcommand);

	if (git_form_changes(git))
		return change;
	if (text_equal(git->subcommand, "remote show") &&
	    (git_has(git, "-n") || !git->line->operands.count))
		return (struct git_command){0};
	if (text_equal(git->subcommand, "describe") && git_has(git, "--dirty --broken"))
		return (struct git_command){.habits = GIT_COMPARES};
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		for (const char *name = commands[i].names; *name; name += *name == '|') {
			const size_t own_length = strcspn(name, "|");
			if (own_length == length && memcmp(name, git->subcommand, length) == 0)
				return commands[i];
			name += own_length;
		}
	return change;
}

static void check_format(const struct git_call *git, const struct given_option *option)
{
	const string_list formats = value_texts(git->arena, &option->value);

	if (!formats.count)
		call_unproven(git->call, option->span, REASON_VALUE,
		              "this format isn't known, and some make git start gpg");
	VECTOR_EACH(format, formats)
		if (git_format_checks_signature(*format))
			call_unproven(git->call, option->span, REASON_RUNS_CODE,
			              "this format makes git start gpg, to check signatures");
}

/* `git log --grep -q --grep --output=x` writes x: an early pass takes the -q out. */
static bool may_be_misread(const struct git_call *git, const struct given_option *option)
{
	/* It sorts its words by their first letter, which parts an option from its value. */
	if (text_equal(git->subcommand, "stash show"))
		return !option->attached;
	if ((git->habits & GIT_PARSES_ONCE) || option->attached ||
	    !argument_may_be_option(&option->value))
		return false;
	/* A falling sort key, as in --sort -creatordate, is no option of branch or tag. */
	return !text_equal(option->name, "--sort") || !option->value.text ||
	       !(text_ends_with(option->value.text, "date") ||
	         text_ends_with(option->value.text, "refname"));
}

static bool names_file(const struct git_call *git, const char *option)
{
	return words_contain("-O -X --contents --ignore-revs-file --file", option) ||
	       (text_equal(option, "-S") && text_equal(git->subcommand, "blame")) ||
	       (text_equal(option, "-f") && text_equal(git->subcommand, "grep"));
}

/* Which of these files are found from the working folder differs between versions. */
static void read_named_file(const struct git_call *git, const struct given_option *option)
{
	const string_list paths = value_texts(git->arena, &option->value);

	VECTOR_EACH(path, paths)
		if (!text_equal(*path, "-"))
			git_read_from_top(git, git->repository, *path, option->value.span);
}

static bool may_be_dash(const struct argument *word)
{
	return argument_may_be_option(word) && !(word->text && word->text[1]);
}

static void check_config_source(const struct git_call *git, const struct given_option *option)
{
	if (text_equal(option->name, "--file") && may_be_dash(&option->value))
		call_unproven(git->call, option->span, REASON_VALUE,
		              "git config shows the files that its standard input includes");
}

static void check_words_of_reader(const struct git_call *git)
{
	const struct command_line *line = git->line;

	VECTOR_EACH(option, line->options) {
		if (!option->has_value)
			continue;
		if (may_be_misread(git, option))
			call_unproven(git->call, option->span, REASON_OPTION,
			              "git %s may take the value of %s for an option",
			              git->subcommand, option->name);
		if (words_contain("--format --pretty --sort --group", option->name))
			check_format(git, option);
		if (text_starts_with(git->subcommand, "config"))
			check_config_source(git, option);
		if (names_file(git, option->name))
			read_named_file(git, option);
	}
	for (size_t i = line->operands_before_separator; i < line->operands.count; i++)
		if (!(git->habits & GIT_KEEPS_SEPARATOR) &&
		    argument_may_be_option(&line->operands.items[i]))
			call_unproven(git->call, line->operands.items[i].span, REASON_OPTION,
			              "git %s may take this for an option, even after --",
			              git->subcommand);
}

/* `git stash -p list` stashes, and `git reflog -1 show` looks for a branch called show. */
static void check_options_between(const struct git_call *git)
{
	VECTOR_EACH(option, git->line->outer_options)
		if (!(words_contain(global_options, option->name) &&
		      option->has_value == words_contain("-C -c", option->name)) &&
		    (text_starts_with(git->subcommand, "stash ") ||
		     text_starts_with(git->subcommand, "config ") ||
		     text_starts_with(git->subcommand, "reflog ")))
			call_unproven(git->call, option->span, REASON_OPTION,
			              "after this option, git may not see the subcommand in git %s",
			              git->subcommand);
}

static bool may_read_input(const struct git_call *git)
{
	VECTOR_EACH(option, git->line->options)
		if (option->has_value && names_file(git, option->name))
			return true;
	VECTOR_EACH(operand, git->line->operands)
		if (text_equal(git->subcommand, "diff") && may_be_dash(operand))
			return true;
	return git_has(git, "--stdin --annotate-stdin --batch --batch-check") ||
	       text_equal(git->subcommand, "shortlog") || text_equal(git->subcommand, "apply");
}

program_handler handle_git;

void handle_git(struct call *call, const struct command_line *line)
{
	struct git_call git = {.call = call,
	                       .arena = call->arena,
	                       .line = line,
	                       .subcommand = line->subcommand,
	                       .span = call->invocation->span};

	if (!git.subcommand || text_equal(git.subcommand, "*"))
		return;
	const struct git_command command = command_of(&git);
	git.habits = command.habits;
	if (call->prover->tainted && !(git.habits & GIT_STANDS_ALONE))
		call_unproven(call, git.span, REASON_AFTER_CODE,
		              "unproven code may have changed what git finds here");
	git_read_overrides(&git);
	check_options_between(&git);
	if (!(git.habits & GIT_STANDS_ALONE))
		git.repository = git_discover(&git);
	git_judge_settings(&git, git.repository);
	if (git.repository && git.repository->top && (git.habits & (GIT_LISTS | GIT_COMPARES)))
		git_use_work_tree(&git);
	if (git.repository && (git.habits & GIT_COMPARES))
		git_judge_submodules(&git, git.repository);
	if (command.judge)
		command.judge(&git);
	if (git.habits & (GIT_CHANGES | GIT_CONNECTS))
		return;
	git_check_user_submodule_settings(&git);
	check_words_of_reader(&git);
	call->ignores_input = !line->doubtful && !may_read_input(&git);
	if (call->output_used && !line->doubtful && !call->prover->tainted)
		git_describe_output(&git);
}
