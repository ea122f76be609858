/*
 * The folder and the exported variables that a command leaves behind. The command chooses them, so
 * they are only ever used as quoted text that the next check sees.
 */
#pragma once

#include "cmdcheck/session/launch.h"

struct shell_state {
	const char *folder; /* NULL if the shell didn't say */
	string_list
		variables; /* NAME=value for each that it set, and NAME for each that it removed */
	bool is_lost; /* the shell started, but its own trap or an exec kept it from reporting */
};

/* Has the command's shell report its state when it exits. False, with errno set, if it can't. */
bool shell_state_ask(struct launch_options *options, struct arena *arena, enum shell shell,
                     bool with_variables);
struct shell_state shell_state_reported(struct arena *arena);
/* The statements that set the variables again, to put in front of the next command. */
string_list shell_state_statements(struct arena *arena, const struct shell_state *state);
/* As shell text that a command can follow. */
const char *shell_state_join(struct arena *arena, const string_list *statements);
/*
 * The command, made to read those statements from a descriptor, as every user can see a program's
 * arguments. NULL, with errno set, if that can't be done.
 */
const char *shell_state_hide(struct arena *arena, const struct checker *checker,
                             const char *command, string_list *polrun_flags);

/* The state of `cmdcheck run --session NAME`. Both return 0 or an errno value. */
int shell_state_load(struct arena *arena, const struct checker *checker, const char *name,
                     struct shell_state *state);
int shell_state_save(struct arena *arena, const struct checker *checker, const char *name,
                     const struct shell_state *state);
