/* A report and a saved state are both runs of fields that each end in a NUL. */
#include "cmdcheck/session/shell_state.h"

#include "analyzer/decision/carried.h"
#include "analyzer/prover/value.h"
#include "base/file.h"
#include "cmdcheck/session/ticket.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/*
 * Scripts pick one digit or a round number, as in `exec 9>lock`, and shells count up from 10. A
 * POSIX shell can name only one digit.
 */
enum { DESCRIPTOR = 47, POSIX_DESCRIPTOR = 7 };
enum { STATE_LIMIT = 1 << 20, SESSION_LIFE = 30 * 24 * 60 * 60 };

/* Under `exec: false` env can't start. Then the shell lists its variables itself. */
#define BY_ENV "{ /usr/bin/env -0; } 2>/dev/null || "
static const char *const variable_listings[] = {
	[SHELL_BASH] = BY_ENV "(IFS=$(printf \"\\\\n.\"); for _n in $(compgen -e); do "
			      "printf \"%s=%s\\\\0\" \"$_n\" \"${!_n}\"; done);",
	[SHELL_SH] = BY_ENV "export -p | while IFS=\" =\" read -r _w _n _r; do case $_w:$_n in "
			    "export:*[!A-Za-z0-9_]*) ;; export:[A-Za-z_]*) eval \"_r=\\${$_n-}\"; "
			    "printf \"%s=%s\\\\0\" \"$_n\" \"$_r\";; esac; done;",
	[SHELL_ZSH] = BY_ENV "(for _n in ${(k)parameters[(R)*export*]}; do "
			     "printf \"%s=%s\\\\0\" \"$_n\" \"${(P)_n}\"; done);",
};

static int statements_descriptor(enum shell shell)
{
	return (shell == SHELL_SH ? POSIX_DESCRIPTOR : DESCRIPTOR) - 1;
}

/* The report: the variables at the start, "", the folder, the variables at the end, "". */
bool shell_state_ask(struct launch_options *options, struct arena *arena, enum shell shell,
                     bool with_variables)
{
	const int given = shell == SHELL_SH ? POSIX_DESCRIPTOR : DESCRIPTOR;
	const char *list = arena_printf(arena, "%s printf \"\\\\0\";",
	                                with_variables ? variable_listings[shell] : "");
	FILE *file = tmpfile();

	if (!file || dup2(fileno(file), DESCRIPTOR) < 0)
		return false;
	if (fileno(file) != DESCRIPTOR)
		fclose(file);
	options->prelude = arena_printf(
		arena,
		"{ %s } >&%d; trap '{ printf \"%%s\\\\0\" \"$PWD\"; %s } >&%d 2>/dev/null' EXIT; ",
		list, given, list, given);
	VECTOR_PUSH(arena, options->polrun_flags, arena_printf(arena, "--keep-fd=%d", given));
	/* The second number is taken now, so that no other file has it when it is needed. */
	return dup2(DESCRIPTOR, given) >= 0 &&
	       (!with_variables || process_offer_text(statements_descriptor(shell), "", 0));
}

/* Up to an empty field. False if the text ends first. */
static bool take_fields(struct buffer *text, size_t *at, string_list *fields)
{
	for (const char *start = buffer_text(text); *at < text->length;) {
		const char *field = start + *at;
		*at += strlen(field) + 1;
		if (!*field)
			return true;
		VECTOR_PUSH(text->arena, *fields, field);
	}
	return false;
}

static const char *name_of(struct arena *arena, const char *variable)
{
	return arena_strndup(arena, variable, strcspn(variable, "="));
}

static bool is_carried(const char *name)
{
	static const char *const shells_own[] = {"_",     "PWD",       "OLDPWD",
	                                         "SHLVL", "SHELLOPTS", "BASHOPTS"};

	return text_is_name(name) && !TEXT_IN(name, shells_own);
}

struct shell_state shell_state_reported(struct arena *arena)
{
	struct buffer text = {.arena = arena};
	string_list before = {0}, after = {0}, names = {0};
	struct shell_state state = {0};
	size_t at = 0;

	bool whole = lseek(DESCRIPTOR, 0, SEEK_SET) == 0 &&
	             file_read_descriptor(DESCRIPTOR, STATE_LIMIT, &text) == 0;
	/* A retry adds a report of its own, and the last one counts. */
	while (whole && at < text.length) {
		before.count = after.count = 0;
		whole = take_fields(&text, &at, &before) && take_fields(&text, &at, &after);
	}
	state.is_lost = text.length && !whole;
	if (!whole || !after.count || *after.items[0] != '/')
		return state;
	state.folder = after.items[0];
	for (size_t i = 1; i < after.count; i++) {
		VECTOR_PUSH(arena, names, name_of(arena, after.items[i]));
		if (is_carried(names.items[i - 1]) &&
		    !text_is_one_of(after.items[i], before.items, before.count))
			VECTOR_PUSH(arena, state.variables, after.items[i]);
	}
	VECTOR_EACH(variable, before) {
		const char *name = name_of(arena, *variable);
		if (is_carried(name) && !text_is_one_of(name, names.items, names.count))
			VECTOR_PUSH(arena, state.variables, name);
	}
	return state;
}

string_list shell_state_statements(struct arena *arena, const struct shell_state *state)
{
	string_list statements = {0};

	VECTOR_EACH(variable, state->variables) {
		const char *name = name_of(arena, *variable), *value = *variable + strlen(name);
		VECTOR_PUSH(arena, statements,
		            *value ? arena_printf(arena, "export %s=%s", name,
		                                  text_shell_quoted(arena, value + 1))
		                   : arena_printf(arena, "unset %s", name));
	}
	return statements;
}

const char *shell_state_join(struct arena *arena, const string_list *statements)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(statement, *statements)
		buffer_printf(&out, "%s; ", *statement);
	return buffer_text(&out);
}

const char *shell_state_hide(struct arena *arena, const struct checker *checker,
                             const char *command, string_list *polrun_flags)
{
	const int given = statements_descriptor(checker->options.shell);
	const char *rest = command;
	const string_list statements = carried_take(arena, checker, &rest);

	/* Under `exec: false` cat can't start. */
	if (!statements.count || !checker->policy->sandbox.exec)
		return command;
	const char *text = shell_state_join(arena, &statements);
	if (!process_offer_text(given, text, strlen(text)))
		return NULL;
	VECTOR_PUSH(arena, *polrun_flags, arena_printf(arena, "--keep-fd=%d", given));
	return arena_printf(arena, "eval \"$(command -p cat <&%d || echo exit %d)\"; %s", given,
	                    EXIT_NOT_STARTED, rest);
}

static const char *path_of(struct arena *arena, const struct checker *checker, const char *name)
{
	const char *workspace = checker->roots.workspace;
	const char *key = arena_printf(arena, "%s\n%s", workspace ? workspace : "", name);

	return arena_printf(arena, "%s/cmdcheck/sessions/%s", checker->roots.state,
	                    digest_hex(arena, sha256(key, strlen(key))));
}

int shell_state_load(struct arena *arena, const struct checker *checker, const char *name,
                     struct shell_state *state)
{
	struct buffer text = {.arena = arena};
	const int error = file_read(path_of(arena, checker, name), STATE_LIMIT, &text);
	size_t at = strlen(buffer_text(&text)) + 1;

	*state = (struct shell_state){0};
	if (error)
		return error == ENOENT ? 0 : error;
	state->folder = buffer_text(&text);
	return take_fields(&text, &at, &state->variables) ? 0 : EBADMSG;
}

int shell_state_save(struct arena *arena, const struct checker *checker, const char *name,
                     const struct shell_state *state)
{
	const char *path = path_of(arena, checker, name), *folder = path_parent(arena, path);
	struct buffer out = {.arena = arena};
	const int error = file_make_folders(folder, 0700);

	buffer_add(&out, state->folder, strlen(state->folder) + 1);
	VECTOR_EACH(variable, state->variables)
		buffer_add(&out, *variable, strlen(*variable) + 1);
	buffer_add_char(&out, '\0');
	ticket_sweep(folder, SESSION_LIFE);
	return error ? error : file_replace(path, out.bytes, out.length, 0600);
}
