#include "cmdcheck/session/caller_shell.h"

#include "analyzer/decision/git/key_text.h"
#include "analyzer/prover/variables.h"
#include "base/file.h"
#include "cmdcheck/session/process.h"
#include "cmdcheck/session/ticket.h"
#include "policy/rules/moved_secrets.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFINITIONS_DESCRIPTOR = 48, MEMORY_LIMIT = 4 << 20, MEMORY_LIFE = 30 * 24 * 60 * 60 };

#define HIDDEN "=hidden"

enum treatment { KEEP_HOOKS, SHARE, WITHHOLD };

const char *caller_shell_listing(enum shell shell)
{
	return shell == SHELL_ZSH ? "typeset -f; alias -L" : "typeset -f; alias";
}

static const char *name_of(struct arena *arena, const char *variable)
{
	return arena_strndup(arena, variable, strcspn(variable, "="));
}

static enum treatment treatment_of(struct arena *arena, const char *variable)
{
	/* These say where the policy and the host's settings are, or differ in each new shell. */
	static const char *const fixed[] = {"HOME",
	                                    "XDG_CONFIG_HOME",
	                                    "XDG_STATE_HOME",
	                                    "CLAUDE_CONFIG_DIR",
	                                    "CLAUDE_PID",
	                                    "CODEX_HOME",
	                                    "CODEX_TOOL_CALL_ID",
	                                    "COPILOT_HOME",
	                                    "GEMINI_CLI_HOME",
	                                    "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
	                                    "CMDCHECK_*",
	                                    "_",
	                                    "PWD",
	                                    "OLDPWD",
	                                    "SHLVL"};
	const char *name = name_of(arena, variable), *value = variable + strlen(name);

	for (size_t i = 0; i < COUNT_OF(fixed); i++)
		if (!*value || path_name_matches(fixed[i], name, CASE_EXACT))
			return KEEP_HOOKS;
	/* The prover follows PATH, and what it proves uses no network. */
	if (text_equal(name, "PATH") || path_name_matches("*_proxy", name, CASE_FOLDED))
		return SHARE;
	return variable_may_steer(name, value + 1) ? WITHHOLD : SHARE;
}

static bool sets(const string_list *variables, const char *variable)
{
	VECTOR_EACH(each, *variables)
		if (strncmp(*each, variable, strcspn(variable, "=") + 1) == 0)
			return true;
	return false;
}

string_list caller_shell_take_variables(struct arena *arena, struct caller_shell *shell,
                                        const char *const *callers, const string_list *hooks)
{
	string_list environment = {0};

	for (; *callers; callers++) {
		const enum treatment treatment = treatment_of(arena, *callers);
		if (treatment == SHARE) {
			VECTOR_PUSH(arena, shell->shared, *callers);
			VECTOR_PUSH(arena, environment, *callers);
		} else if (treatment == WITHHOLD &&
		           !text_is_one_of(*callers, hooks->items, hooks->count)) {
			VECTOR_PUSH(arena, shell->withheld, *callers);
			VECTOR_PUSH(arena, shell->names,
			            arena_printf(arena, "$%s", name_of(arena, *callers)));
		}
	}
	/* A host may keep a variable from its shell that the sandbox needs to hide a secret. */
	VECTOR_EACH(variable, *hooks)
		if ((treatment_of(arena, *variable) != SHARE ||
		     variable_moves_secret(name_of(arena, *variable))) &&
		    !sets(&shell->shared, *variable))
			VECTOR_PUSH(arena, environment, *variable);
	return environment;
}

/* The name that a line of the listing starts to define; NULL for a line inside a definition. */
static const char *defined_by(struct arena *arena, const char *line)
{
	const size_t word = strcspn(line, " \t\n");

	if (word && text_starts_with(line + word, " () "))
		return arena_strndup(arena, line, word);
	if (!text_starts_with(line, "alias "))
		return NULL;
	const char *name = line + strlen("alias "), *end = name + strcspn(name, "=\n");
	for (const char *at = name; at < end; at++)
		if (*at == ' ')
			name = at + 1;
	return arena_strndup(arena, name, (size_t)(end - name));
}

/* Most systems ship aliases such as ls='ls --color=auto', which do nothing without a terminal. */
static bool only_adds_colour(struct arena *arena, const char *name, const char *definition)
{
	static const char *const options[] = {"--color=auto", "--color=tty", "--colour=auto"};
	const char *head = arena_printf(arena, "alias %s='%s ", name, name);

	if (text_equal(definition, "alias ls='ls -G'\n"))
		return true;
	for (size_t i = 0; text_starts_with(definition, head) && i < COUNT_OF(options); i++)
		if (text_equal(definition + strlen(head), arena_printf(arena, "%s'\n", options[i])))
			return true;
	return false;
}

static bool is_on_path(struct arena *arena, const char *name)
{
	for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
		const int length = (int)strcspn(at, ":");
		if (access(arena_printf(arena, "%.*s/%s", length, at, name), X_OK) == 0)
			return true;
		at += length;
	}
	return false;
}

static bool counts(struct arena *arena, const char *name, const char *definition,
                   const char *const *stand_ins)
{
	for (; stand_ins && *stand_ins; stand_ins++)
		if (text_equal(name, *stand_ins))
			return !is_on_path(arena, name);
	/* The sandbox hides the start-up files, and so the tokens in them. */
	return !only_adds_colour(arena, name, definition) &&
	       !key_text_find(definition, strlen(definition));
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line == '\n');
}

void caller_shell_take_listing(struct arena *arena, struct caller_shell *shell, const char *listing,
                               const char *const *stand_ins)
{
	struct buffer kept = {.arena = arena};

	for (const char *start = listing, *end; *start; start = end) {
		const char *name = defined_by(arena, start);
		for (end = next_line(start); *end && !defined_by(arena, end);)
			end = next_line(end);
		const char *definition = arena_strndup(arena, start, (size_t)(end - start));
		if (!name || !counts(arena, name, definition, stand_ins))
			continue;
		VECTOR_PUSH(arena, shell->names, name);
		buffer_add_text(&kept, definition);
	}
	shell->definitions = buffer_text(&kept);
}

void caller_shell_keep_names(struct arena *arena, struct caller_shell *shell,
                             const struct caller_shell *earlier)
{
	VECTOR_EACH(name, earlier->names)
		if (**name != '$')
			VECTOR_PUSH(arena, shell->names, *name);
}

/* Fields that end in a NUL. Those with an = are variables. */
static struct buffer encode(struct arena *arena, const struct caller_shell *shell)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(variable, shell->shared) {
		const char *name = name_of(arena, *variable);
		buffer_add_text(&out, ticket_is_password(name, *variable)
		                              ? arena_printf(arena, "%s" HIDDEN, name)
		                              : *variable);
		buffer_add_char(&out, '\0');
	}
	VECTOR_EACH(name, shell->names)
		if (!strchr(*name, '='))
			buffer_add(&out, *name, strlen(*name) + 1);
	return out;
}

const char *caller_shell_digest(struct arena *arena, const struct caller_shell *shell)
{
	struct buffer text = encode(arena, shell);

	return digest_hex(arena, sha256(buffer_text(&text), text.length));
}

static const char *memory_path(struct arena *arena, const struct checker *checker)
{
	const char *chat = checker->options.chat ? checker->options.chat : "";

	return arena_printf(arena, "%s/cmdcheck/shells/%s", checker->roots.state,
	                    digest_hex(arena, sha256(chat, strlen(chat))));
}

struct caller_shell caller_shell_recall(struct arena *arena, const struct checker *checker)
{
	struct buffer text = {.arena = arena};
	struct caller_shell shell = {0};

	if (file_read(memory_path(arena, checker), MEMORY_LIMIT, &text) != 0)
		return shell;
	for (const char *field = buffer_text(&text); field < text.bytes + text.length;
	     field += strlen(field) + 1) {
		string_list *list = strchr(field, '=') ? &shell.shared : &shell.names;
		VECTOR_PUSH(arena, *list, field);
	}
	return shell;
}

void caller_shell_export(struct arena *arena, const struct caller_shell *shell)
{
	VECTOR_EACH(variable, shell->shared) {
		const char *rest = strchr(*variable, '=');
		/* A password that this process has too is better than its placeholder. */
		setenv(name_of(arena, *variable), rest + 1, !text_equal(rest, HIDDEN));
	}
}

/* If this fails, the wrapper still judges each command by what it finds. */
void caller_shell_remember(struct arena *arena, const struct checker *checker,
                           const struct caller_shell *shell)
{
	const char *path = memory_path(arena, checker), *folder = path_parent(arena, path);
	struct buffer text = encode(arena, shell);

	ticket_sweep(folder, MEMORY_LIFE);
	if (file_make_folders(folder, 0700) == 0)
		file_replace(path, buffer_text(&text), text.length, 0600);
}

bool caller_shell_is_for(const struct proof *proof)
{
	/* With no other reason, all its programs are described, and a grant may rest on that. */
	static const unsigned about_places = 1U << REASON_OUTSIDE | 1U << REASON_PROTECTED |
	                                     1U << REASON_UNNAMED_SECRET | 1U << REASON_LONG_WALK |
	                                     1U << REASON_DENIED | 1U << REASON_HARD_LINK |
	                                     1U << REASON_NETWORK | 1U << REASON_GIT_COMMITS;

	VECTOR_EACH(reason, proof->reasons)
		if (!(1U << reason->code & about_places))
			return true;
	return false;
}

bool caller_shell_is_needed(const struct proof *proof)
{
	return caller_shell_is_for(proof) && (proof->uses_outer_shell || !proof->complete);
}

const char *caller_shell_define(struct arena *arena, const struct caller_shell *shell,
                                const struct answer *answer, const char *command,
                                string_list *polrun_flags)
{
	const bool is_bash = answer->checker->options.shell != SHELL_ZSH;
	struct buffer text = {.arena = arena};

	if (!shell->definitions || !*shell->definitions || !caller_shell_is_needed(answer->proof))
		return command;
	buffer_add_text(&text, shell->definitions);
	VECTOR_EACH(name, answer->proof->bypassed) {
		const char *word = text_shell_quoted(arena, *name);
		buffer_printf(&text, "\\builtin unset -f -- %s; \\builtin unalias -- %s\n", word,
		              word);
	}
	if (!process_offer_text(DEFINITIONS_DESCRIPTOR, text.bytes, text.length))
		return NULL;
	VECTOR_PUSH(arena, *polrun_flags,
	            arena_printf(arena, "--keep-fd=%d", DEFINITIONS_DESCRIPTOR));
	/* An alias counts only for text that is read after it has been defined. */
	return arena_printf(arena, "%seval \"$(command -p cat <&%d)\" 2>/dev/null; %seval %s",
	                    is_bash ? "shopt -s extglob; " : "", DEFINITIONS_DESCRIPTOR,
	                    is_bash ? "shopt -u extglob; shopt -s expand_aliases; " : "",
	                    text_shell_quoted(arena, arena_printf(arena, " %s", command)));
}
