/* The prover's interface: a command in; what it can do, and why it isn't proven, out. */
#pragma once

#include "analyzer/prover/disk_cache.h"
#include "policy/layers/policy.h"

enum shell { SHELL_BASH, SHELL_SH, SHELL_ZSH };
enum verdict { VERDICT_READ_ONLY, VERDICT_CONFINED, VERDICT_UNPROVEN };

/* What is known of a value whose text isn't. */
enum trait {
	TRAIT_NO_WILDCARD = 1 << 0,
	TRAIT_NO_BLANK = 1 << 1,
	TRAIT_NO_DASH = 1 << 2, /* no word of it starts with a dash */
	TRAIT_NO_PATH = 1 << 3, /* no slash, and no word of it is "." or ".." */
	TRAIT_INTEGER = 1 << 4, /* digits, perhaps signed; safe in arithmetic */
	TRAIT_FOUND = 1 << 5,   /* of choices: a walk found them; nobody named them */
	TRAITS_OF_HASH = TRAIT_NO_WILDCARD | TRAIT_NO_DASH | TRAIT_NO_PATH,
};

/* One word after expansion; with `many`, a run of them. */
struct argument {
	const char *text; /* NULL unless this is exactly one word, and known */
	/* Without text: each word is one of these (a glob's matches, find's names); or, if there
	 * are none, it is unknown. */
	string_list choices;
	const char *prefix; /* unknown: how it is known to start, or NULL */
	unsigned traits;    /* unknown: enum trait */
	bool many;          /* any number of words, even none, in any order */
	struct span span;
};

typedef VECTOR(struct argument) argument_list;

enum remote_form { REMOTE_UNKNOWN, REMOTE_NONE, REMOTE_READS, REMOTE_WRITES };

/* What a command does with the service that it logs in to. */
struct remote_use {
	enum remote_form form;
	string_list repositories; /* "host/owner/name", with empty parts for what isn't known */
	string_list hosts;        /* that it reaches beside the service's own */
	bool starts_git;          /* to fetch, or to change the work tree */
};

/* One simple command after expansion, also inside wrappers, substitutions and sh -c. */
struct invocation {
	argument_list arguments; /* the first is the program as written */
	const char *name;        /* its last component; NULL if that isn't known */
	string_list assigned;    /* variables that the command line itself set for it */
	const char *cwd;         /* NULL if unknown */
	struct span span;
	const struct invocation *wrapper; /* the env, timeout, xargs or sh that starts it */
	bool foreign;                     /* the name may not be the installed program */
	bool repeats;                     /* a loop, a function or a wrapper may start it again */
	bool shows_tracked;               /* git prints what tracked files hold, or once held */
	bool discards_changes;            /* git puts other content in place of changed files */
	bool locks_index;     /* git makes its lock file in .git, although it changes nothing */
	bool lists_processes; /* with their arguments, in which some hold secrets */
	struct remote_use remote;
};

enum effect_kind {
	EFFECT_INSPECT, /* looks at a name or its metadata, not its content */
	EFFECT_LIST,
	EFFECT_READ,
	EFFECT_CREATE,
	EFFECT_WRITE,
	EFFECT_DELETE,
	EFFECT_CONNECT, /* `path` is the address as written: a URL or a host */
	EFFECT_MOUNT,   /* a host folder given to a container */
};

struct effect {
	enum effect_kind kind;
	const char *path; /* clean, links resolved; NULL if unknown */
	bool recursive;   /* and anything below it */
	struct span span;
	struct access access;
	const struct invocation *by; /* NULL for the shell itself: redirections and globs */
	bool in_place;     /* a write through the file itself, which leaves its folder alone */
	bool skips_hidden; /* it passes over names that start with a dot */
};

#define REASON_CODES(X)                                                                            \
	X(SYNTAX, "syntax")                                                                        \
	X(LIMIT, "limit")                                                                          \
	X(CONSTRUCT, "unknown-construct")                                                          \
	X(PROGRAM, "unknown-program")                                                              \
	X(OPTION, "unknown-option")                                                                \
	X(VALUE, "unknown-value")                                                                  \
	X(RUNS_CODE, "runs-code")                                                                  \
	X(AFTER_CODE, "after-unknown-code") /* a path that unproven code may have changed */       \
	X(VARIABLE, "variable")             /* one that changes what programs do */                \
	X(OUTSIDE, "outside")                                                                      \
	X(PROTECTED, "protected")                                                                  \
	X(SECRET, "secret")                                                                        \
	X(UNNAMED_SECRET, "unnamed-secret") /* met by a recursive read; the sandbox masks it */    \
	X(LONG_WALK, "long-walk")           /* a recursive read too long to check for secrets */   \
	X(NO_DISK, "no-disk")               /* it uses files that weren't looked at */             \
	X(DENIED, "denied")                                                                        \
	X(HARD_LINK, "hard-link")                                                                  \
	X(NETWORK, "network")                                                                      \
	X(CONTAINER, "container")                                                                  \
	X(GIT_CONFIG, "git-config")   /* the repository's configuration starts a program */        \
	X(GIT_COMMITS, "git-commits") /* local git that destroys nothing: add, commit */           \
	X(POLICY, "policy")           /* proofs.syntax, proofs.paths or proofs.only */

enum reason_code {
#define X(name, text) REASON_##name,
	REASON_CODES(X)
#undef X
};

struct reason {
	enum reason_code code;
	const char *message; /* may hold the command's own bytes: escape it before showing it */
	struct span span;
	const struct path_rule *rule; /* REASON_DENIED */
	const struct invocation *by;  /* NULL for the shell itself: no allow rule covers that */
	const char *variable;         /* the one that is set or read, if that is the whole reason */
};

struct proof {
	enum verdict verdict; /* unproven exactly when there are reasons */
	VECTOR(struct effect) effects;
	VECTOR(struct effect) unnamed_secrets; /* each read behind REASON_UNNAMED_SECRET */
	VECTOR(struct reason) reasons;
	VECTOR(const struct invocation *) invocations;
	bool complete; /* false if it may start commands that `invocations` lacks: eval, a limit */
	bool simple;   /* one pipeline of plain words and brace lists */
	bool moves;    /* it may leave the calling shell in another folder */
	const char *final_folder; /* where every success leaves that shell; or NULL */
	bool uses_outer_shell;    /* one of its aliases or functions is a reason */
	string_list bypassed;     /* those that were taken for the programs of their names */
	/* Without the disk: what it does depends on names or settings that only the disk has. */
	bool guessed;
};

/* What the user has defined in the shell that the command was written for. */
struct outer_shell {
	string_list names;     /* aliases and functions, and $NAME for a variable that may steer */
	bool prefers_programs; /* where one of the name is installed, that is what will run */
};

struct proof_request {
	const char *command;
	size_t length;
	enum shell shell;
	const char *cwd; /* absolute, as the shell spells it */
	const struct path_roots *roots;
	const struct policy *policy;
	const struct catalogue *catalogue; /* the described programs */
	const char *const *environment;    /* NAME=value, ending in NULL */
	struct disk_cache *disk_cache;     /* NULL: it shares none */
	struct outer_shell outer_shell;
};

/* Looks at the disk afresh on every call, except for what `disk_cache` holds. */
const struct proof *prover_prove(struct arena *arena, const struct proof_request *request);

bool proof_lists_processes(const struct proof *proof);

const char *verdict_name(enum verdict verdict);
const char *effect_name(enum effect_kind kind);
const char *reason_name(enum reason_code code);
