/* The allow rules that an answer suggests. A prefix is never as wide as a shell or an interpreter.
 */
#include "analyzer/decision/evaluation.h"

#include <ctype.h>

enum { LONGEST_SUGGESTION = 1024 };

/* Wildcard names of programs whose arguments are code, or that do lasting harm. */
static const char *const never[] = {
	".",          "source",  "*awk",   "sed",      "find",     "fd",          "perl*",
	"ruby*",      "php*",    "lua*",   "node*",    "tsx",      "ts-node",     "deno",
	"java",       "jshell",  "R",      "Rscript",  "julia",    "osascript",   "pwsh",
	"powershell", "expect",  "tclsh*", "irb",      "ipython*", "gdb",         "lldb",
	"vi",         "vim",     "nvim",   "emacs",    "ed",       "ex",          "less",
	"man",        "sqlite3", "psql",   "mysql",    "ssh",      "scp",         "rsync",
	"tmux",       "screen",  "nc",     "ncat",     "socat",    "curl",        "wget",
	"tar",        "rm",      "dd",     "mv",       "cp",       "ln",          "tee",
	"chmod",      "chown",   "shred",  "truncate", "kill",     "pkill",       "killall",
	"trap",       "alias",   "export", "at",       "crontab",  "systemd-run", "cmdcheck",
	"polrun",     "polc",    "guile",  "racket",   "groovy",   "scala",       "elixir",
	"erl",        "ghci",    "runghc", "nu",       "xonsh",    "mksh",        "rbash",
	"bpython",    "qjs",
};

/* A subcommand whose next word says what runs: `npm run build`, not `npm run`. */
static const char *const runners[] = {"run", "run-script", "exec",    "x",
                                      "dlx", "tool",       "compose", "container"};

/* Subcommands that start whatever they are given. */
static const char *const open_ended[] = {
	"git config",     "git rebase",        "git bisect",
	"git submodule",  "git filter-branch", "git difftool",
	"git mergetool",  "git grep",          "git clone",
	"git hook",       "git for-each-repo", "docker run",
	"docker exec",    "docker create",     "docker container",
	"docker compose", "podman run",        "podman exec",
	"kubectl exec",   "kubectl run",       "gh api",
	"gh alias",       "gh extension",      "bun eval",
	"bun repl",       "npm explore",       "pnpm node",
	"yarn node",      "go generate",
};

/* Programs that take no subcommand, and are no wider for it. */
static const char *const single_purpose[] = {
	"pytest",  "jest",   "vitest", "mocha", "eslint",  "prettier",   "tsc",   "mypy",
	"black",   "flake8", "pylint", "gofmt", "rustfmt", "shellcheck", "ctest", "rspec",
	"phpunit", "mkdir",  "touch",  "ls",    "cat",     "head",       "tail",  "wc",
	"grep",    "tree",   "pwd",    "echo",  "diff",    "nl",         "cut",   "jq",
};

static bool is_python(const char *name)
{
	return text_starts_with(name, "python") || text_starts_with(name, "pypy");
}

static bool is_never(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(never); i++)
		if ((*never[i] == *name || *never[i] == '*') &&
		    path_name_matches(never[i], name, CASE_EXACT))
			return true;
	return is_launcher(name);
}

static bool is_subcommand(const char *word)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_:";

	return isalpha((unsigned char)*word) && !word[strspn(word, letters)] && !is_never(word) &&
	       !is_python(word);
}

/* How many words the prefix keeps; 0 if none is safe. */
static size_t prefix_length(struct arena *arena, const struct invocation *command)
{
	static const char *const modules[] = {"pytest", "unittest", "mypy", "black",
	                                      "flake8", "pylint",   "ruff"};
	const char *name = command->name, *second = invocation_word(command, 1),
		   *third = invocation_word(command, 2);

	if (is_python(name))
		return text_equal(second, "-m") && TEXT_IN(third, modules) ? 3 : 0;
	if (is_never(name))
		return 0;
	if (TEXT_IN(name, single_purpose))
		return 1;
	if (!is_subcommand(second))
		return 0;
	struct buffer pair = {.arena = arena};
	buffer_add_text(&pair, name);
	buffer_add_char(&pair, ' ');
	buffer_add_text(&pair, second);
	if (TEXT_IN(buffer_text(&pair), open_ended))
		return 0;
	if (!TEXT_IN(second, runners) && !text_equal(name, "gh") && !text_equal(second, "git") &&
	    !text_equal(second, "pip"))
		return 2;
	return is_subcommand(third) && !TEXT_IN(third, runners) && !text_equal(third, "git") ? 3
	                                                                                     : 0;
}

static const struct invocation *ruled_by(struct evaluation *eval, const struct invocation *command)
{
	while (command && command->wrapper && rules_pass_through(eval, command->wrapper))
		command = command->wrapper;
	return command;
}

/* The one command that stands in the way; for a proven line, its only command. */
static const struct invocation *culprit(struct evaluation *eval, enum approval level,
                                        bool sandboxed)
{
	const struct proof *proof = eval->proof;
	const struct invocation *found = NULL;

	VECTOR_EACH(reason, proof->reasons) {
		if (reason->code == REASON_AFTER_CODE && sandboxed)
			continue;
		if (!reason->by || (found && found != ruled_by(eval, reason->by)))
			return NULL;
		found = ruled_by(eval, reason->by);
	}
	VECTOR_EACH(effect, proof->effects) {
		if (effect_is_approved(effect, level))
			continue;
		if (!effect->by || (found && found != ruled_by(eval, effect->by)))
			return NULL;
		found = ruled_by(eval, effect->by);
	}
	return found || proof->invocations.count != 1 ? found : proof->invocations.items[0];
}

static const char *exact_rule(struct evaluation *eval)
{
	const struct question *question = eval->question;
	struct buffer rule = {.arena = eval->arena};

	/* In a rule a star would be a wildcard, and the blanks at its ends would be dropped. */
	if (question->length == 0 || question->length > LONGEST_SUGGESTION ||
	    memchr(question->command, '*', question->length) ||
	    memchr(question->command, '\n', question->length) ||
	    isspace((unsigned char)question->command[0]) ||
	    isspace((unsigned char)question->command[question->length - 1]))
		return NULL;
	buffer_add_text(&rule, "Bash(");
	buffer_add(&rule, question->command, question->length);
	buffer_add_char(&rule, ')');
	return buffer_text(&rule);
}

void suggest_rules(struct evaluation *eval, enum approval level, struct answer *answer)
{
	if (!rules_commands_are_known(eval) ||
	    (eval->policy->proofs.simple_syntax && !eval->proof->simple))
		return;
	answer->exact_rule = exact_rule(eval);

	const struct invocation *command =
		culprit(eval, level, answer->profile.filesystem != PROFILE_NONE);
	const size_t length =
		command && !command->assigned.count ? prefix_length(eval->arena, command) : 0;
	struct buffer rule = {.arena = eval->arena};
	if (length == 0 ||
	    (answer->profile.filesystem == PROFILE_NONE && !saved_prefix_may_leave(eval)))
		return;
	buffer_add_text(&rule, "Bash(");
	for (size_t i = 0; i < length; i++) {
		buffer_add_text(&rule, text_shell_quoted(eval->arena, invocation_word(command, i)));
		buffer_add_char(&rule, ' ');
	}
	buffer_add_text(&rule, "*)");
	answer->prefix_rule = buffer_text(&rule);
}
