/* cmdcheck run --session: the folder and the exported variables go from one command to the next. */
#pragma once

#include "cmdcheck/session/launch.h"

/*
 * Puts the session's variables in front of the command, where the prover, the rules and the card
 * all see them, and in the checker's `carried`. Gives its folder (NULL for a new session). Returns
 * NULL, or what is wrong.
 */
const char *run_session_resume(struct checker *checker, const char *name, struct buffer *command,
                               const char **folder, struct launch_options *launch);
/* Keeps what the command's shell reported. Returns the folder of the session's next command. */
const char *run_session_save(struct arena *arena, const struct answer *answer, const char *name);
