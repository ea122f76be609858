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
/* Shell text that sets the variables again, to put in front of the next command. */
const char *shell_state_exports(struct arena *arena, const struct shell_state *state);

/* The state of `cmdcheck run --session NAME`. Both return 0 or an errno value. */
int shell_state_load(struct arena *arena, const struct checker *checker, const char *name,
                     struct shell_state *state);
int shell_state_save(struct arena *arena, const struct checker *checker, const char *name,
                     const struct shell_state *state);
