/*
 * What the user has set up in the shell that calls the wrapper: variables, aliases and functions.
 * The prover is told of all of it. What could steer a described program, or stand in for one,
 * reaches only commands that run unknown code anyway, and only inside the sandbox.
 */
#pragma once

#include "analyzer/decision/checker.h"

/* Where the wrapper reads the output of caller_shell_listing(). */
enum { CALLER_SHELL_DESCRIPTOR = 3 };

struct caller_shell {
	string_list shared;      /* NAME=value: for the prover and every command */
	string_list withheld;    /* NAME=value: for unknown code alone */
	string_list names;       /* of aliases and functions, and $NAME for what is withheld */
	const char *definitions; /* shell text; NULL if the shell didn't list them */
};

/* A command that prints a shell's functions and aliases. */
const char *caller_shell_listing(enum shell shell);

/* Sorts the caller's variables. Returns the environment to judge in, in place of the hook's. */
string_list caller_shell_take_variables(struct arena *arena, struct caller_shell *shell,
                                        const char *const *callers, const string_list *hooks);
/* The host's `stand_ins`, which end in NULL, count only where the real program is missing. */
void caller_shell_take_listing(struct arena *arena, struct caller_shell *shell, const char *listing,
                               const char *const *stand_ins);
/* For a call without a listing. */
void caller_shell_keep_names(struct arena *arena, struct caller_shell *shell,
                             const struct caller_shell *earlier);

/*
 * A hook doesn't run in that shell, so the wrapper leaves it what a decision rests on: the names,
 * and the shared variables without their passwords. Both need a checker with a chat.
 */
struct caller_shell caller_shell_recall(struct arena *arena, const struct checker *checker);
void caller_shell_remember(struct arena *arena, const struct checker *checker,
                           const struct caller_shell *shell);
/* Puts what was recalled into this process's environment. */
void caller_shell_export(struct arena *arena, const struct caller_shell *shell);
const char *caller_shell_digest(struct arena *arena, const struct caller_shell *shell);

/* Whether a sandboxed command with this proof gets the withheld variables. */
bool caller_shell_is_for(const struct proof *proof);
/* The same for the aliases and functions. */
bool caller_shell_is_needed(const struct proof *proof);
/* The command with the definitions in front of it; NULL, with errno set, if that can't be done. */
const char *caller_shell_define(struct arena *arena, const struct caller_shell *shell,
                                const struct answer *answer, const char *command,
                                string_list *polrun_flags);
