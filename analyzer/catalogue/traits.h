/* What is known of a program apart from its effects. docs/descriptions.md explains each trait. */
#pragma once

#include "analyzer/prover/proof.h"

struct program;

#define PROGRAM_TRAITS(X)                                                                          \
	X(LAUNCHER, "launcher")                                                                    \
	X(RUNS_PER_FILE, "runs-per-file")                                                          \
	X(ASSEMBLES_COMMANDS, "assembles-commands")                                                \
	X(KEEPS_ENVIRONMENT, "keeps-environment")                                                  \
	X(SETS_VARIABLES, "sets-variables")                                                        \
	X(DELETES, "deletes")                                                                      \
	X(MOVES, "moves")                                                                          \
	X(EXPORTS_HISTORY, "exports-history")                                                      \
	X(SEARCHES, "searches")                                                                    \
	X(CREATES_EMPTY, "creates-empty")                                                          \
	X(SAFE_BESIDE_INSTALL, "safe-beside-install")                                              \
	X(NEEDS_LOGIN, "needs-login")                                                              \
	X(WORKS_LOCALLY, "works-locally")                                                          \
	X(LEAVES_SANDBOX, "leaves-sandbox")                                                        \
	X(NO_PREFIX, "no-prefix")                                                                  \
	X(SINGLE_PURPOSE, "single-purpose")                                                        \
	X(RUNNER, "runner")                                                                        \
	X(COMMAND_GROUPS, "command-groups")                                                        \
	X(RUNS_MODULES, "runs-modules")                                                            \
	X(MODULE, "module")                                                                        \
	X(FETCHES, "fetches")                                                                      \
	X(FETCHES_MISSING, "fetches-missing")                                                      \
	X(FETCHES_NAMED, "fetches-named")                                                          \
	X(VERSIONED, "versioned")                                                                  \
	X(ABBREVIATES, "abbreviates")

enum program_trait_place {
#define X(name, text) PROGRAM_PLACE_##name,
	PROGRAM_TRAITS(X)
#undef X
};

enum program_trait {
#define X(name, text) PROGRAM_##name = 1 << PROGRAM_PLACE_##name,
	PROGRAM_TRAITS(X)
#undef X
};

enum ecosystem { ECOSYSTEM_NODE, ECOSYSTEM_PYTHON, ECOSYSTEM_GO, ECOSYSTEM_RUST };

/* What the audit log makes of a word. */
enum redaction_kind { REDACT_NOTHING, REDACT_VALUE, REDACT_LOGIN, REDACT_SHELL };

/* One way in which a package manager installs. The lists are words with a space between them. */
struct manager {
	const char *before; /* the words between the program and the subcommand */
	const char *installs;
	const char *flags, *valued_flags;
	const char *files;      /* the project's files that it obeys */
	const char *added_flag; /* where no variable turns scripts or builds off; else "" */
	const char *unset;      /* a variable that it must not be given; else "" */
	const char *rebuild;    /* the command that runs the scripts later; else "" */
	enum ecosystem ecosystem;
	bool needs_names, installs_bare, flag_follows_name;
};

/* What a program logs in with. Each is a list of words, explained in docs/descriptions.md. */
struct program_login {
	const char *kind, *hosts, *api, *files, *state, *variables, *sockets, *socket_variable;
	const char *token_key, *server_key, *helper_key, *uses;
	bool sets_socket_variable;
};

/*
 * In all of these, a NULL name has no traits, and a NULL catalogue stands for the built-in
 * descriptions alone.
 */

/* Whether the program has any of the traits. */
bool traits_has(const struct catalogue *catalogue, const char *name, unsigned traits);
bool traits_subcommand_has(const struct catalogue *catalogue, const char *name,
                           const char *subcommand, unsigned traits);
/* Whether the program is known to have subcommands. */
bool traits_has_subcommands(const struct catalogue *catalogue, const char *name);
/* "sed" for "gsed". Any name that isn't another name of a program is returned as it is. */
const char *traits_main_name(const struct catalogue *catalogue, const char *name);
/* The built-in program with this name, if the audit log cuts some of its words; else NULL. */
const struct program *traits_redacting_program(const char *name);
/* What becomes of this option's value; or, for "operands", of each operand. */
enum redaction_kind traits_redaction(const struct program *program, const char *option);
/* False if the program has none. */
bool traits_login(const struct catalogue *catalogue, const char *name, struct program_login *login);
/* Fills in the program's way to install with this index. False if it has no more. */
bool traits_manager(const char *name, size_t index, struct manager *manager);
