/* The checking interface inside the project: a workspace and its policy in, answers out. */
#pragma once

#include "analyzer/decision/rows.h"
#include "analyzer/prover/proof.h"

#define NO_WORKSPACE_ADVICE "HOME and / never count as one, so go to a project's folder"

/* Zeroed means the defaults. */
struct checker_options {
	const char *workspace, *cwd;
	bool has_mode;
	enum mode mode;
	enum shell shell;
	string_list managed_files, user_files, project_files;
	enum policy_trial trial; /* then saved answers don't count either */
	const char *chat;        /* the chat whose grants count */
	string_list carried;     /* see carried.h */
	bool no_disk;            /* the workspace is elsewhere; see `no_disk` in roots.h */
	const char *tools;       /* the folder of polrun and polc; NULL: beside this program */
	bool launches; /* session_run() starts the commands, so the sandbox needn't be probed first
	                */
};

/* Sets an option by the name of its flag, such as "mode". Returns NULL, or what is wrong. */
const char *checker_option_set(struct arena *arena, struct checker_options *options,
                               const char *name, const char *value);

enum walls {
	WALLS_UNKNOWN,
	WALLS_BROKEN, /* none just now: nothing relies on a sandbox, and no rule on its absence */
	WALLS_NONE,
	WALLS_DEGRADED,
	WALLS_FULL,
	WALLS_ASSUMED, /* only in a checker's `probe` */
};

/* Read-only once open, but for the probe's result, so threads may share one. */
struct checker {
	struct checker_options options;
	const char *cwd; /* absolute */
	struct path_roots roots;
	const struct policy *policy;
	const char *policy_hash; /* of the layers alone, as a bundle has it */
	const struct catalogue *catalogue;
	const struct saved_answers *saved; /* trust, saved answers and the chat's grants */
	_Atomic(enum walls) *probe;
};

/* Warnings and errors are added to `messages`, ready to print. NULL if there was an error. */
const struct checker *checker_open(struct arena *arena, const struct checker_options *options,
                                   struct buffer *messages);

/* One with the options, folder and roots alone: enough to mend a store that no longer reads. */
const struct checker *checker_locate(struct arena *arena, const struct checker_options *options,
                                     struct buffer *messages);

/* What polrun can enforce here under this policy. May start polrun, the first time. */
enum walls checker_walls(const struct checker *checker);
bool checker_sandbox_works(const struct checker *checker);
/* The same, but it always starts polrun. */
bool checker_probe_sandbox(const struct checker *checker);

/* What an agent's host adds. Only its allow rules can make an answer looser. */
struct host_limits {
	permission_rules deny, ask;
	permission_rules allow; /* these count where saved answers could add such rules */
	struct outer_shell shell;
	bool plan;             /* the stricter of mode `plan` and the policy's holds */
	bool asks_about_edits; /* whatever is known to change a file asks */
	const char *name;      /* for messages: "Claude Code" */
};

/*
 * Linux takes no argument of 128 KiB or more, and a command is one argument of its shell. The rest
 * is room for what a launch or a host puts around it.
 */
enum { LONGEST_LAUNCH = 124 << 10 };
#define TOO_LONG_TO_LAUNCH                                                                         \
	"it is too long for the system to start (the limit is 124 KiB): write it to a file, and run that"

struct question {
	const char *command;
	size_t length;
	const char *cwd; /* NULL: the checker's. It never moves the workspace */
	const struct host_limits *host;
	struct disk_cache *disk_cache; /* may be NULL */
	bool for_card;     /* a person will read it: look for secrets even if it asks anyway */
	bool was_searched; /* a moment ago. If the search can't finish now, polrun refuses */
	bool is_script;    /* from a file: every finding is listed, with its line and column */
	bool is_step;      /* of a longer line: it isn't cut into steps again */
};

/* In order of reach. */
enum profile_filesystem { PROFILE_READ_ONLY, PROFILE_WORKSPACE, PROFILE_NONE };

/* What the sandbox masks beyond what polrun finds by itself. */
struct profile_masks {
	string_list paths;   /* secrets that the prover met */
	string_list folders; /* to be searched whole */
	bool partial; /* the search can't finish, and a yes starts the command all the same */
};

/* Keeps commands that run at the same time from getting at the login that this one has. */
struct login_guard {
	string_list linkless; /* folders in which no symbolic link is followed */
	bool git_alone;       /* no other command may write to .git meanwhile */
	string_list sharers;  /* a hash for each piece of other code that gets the login too */
};

/* The walls to start the command in. On `ask`, what a yes grants. */
struct profile {
	enum profile_filesystem filesystem;
	enum network_mode network;
	bool git_commits;        /* the index, objects and refs are writable */
	grant_list grants;       /* opened on top of the policy */
	string_list environment; /* NAME=value */
	const char *command;     /* if set, what to run instead: an install with one more flag */
	struct profile_masks masks;
	struct login_guard guard;
};

/* One reason for a decision. Its message may hold the command's bytes: escape it to show it. */
struct decision_reason {
	const char *code, *message;
	struct span span;
	const char *rule; /* as written, or "key: value" for a setting; NULL if none is involved */
	struct origin origin;
	string_list details; /* such as the files that a push would send */
};

typedef VECTOR(struct decision_reason) decision_reasons;

struct answer {
	const struct checker *checker;
	const char *command;
	size_t length;
	const char *cwd;
	const struct host_limits *host; /* a copy of the question's */
	const struct proof *proof;
	enum decision decision;
	enum mode mode;
	enum decision_row row;
	decision_reasons reasons; /* never empty; the first is the row's own */
	struct profile profile;
	/* Allow rules that would cover it; NULL where none is safe or would help. */
	const char *exact_rule, *prefix_rule;
	bool is_script;      /* as in the question */
	bool commands_known; /* by name, all that it may start; no rule approves it otherwise */
	bool can_be_saved;   /* an `ask` that a saved answer or a chat's grant could settle */
	/* See steps.h; NULL for most. Under `launches` the answer holds only if it runs in them. */
	const struct steps *steps;
};

/* Looks at the disk afresh. The answer lives in `arena`, which need not be the checker's. */
const struct answer *checker_answer(struct arena *arena, const struct checker *checker,
                                    const struct question *question);

/*
 * The question to ask after the walls stopped a command: the same with the network, or else outside
 * the sandbox. NULL if the policy leaves nothing more to grant.
 */
const struct answer *answer_with_more(struct arena *arena, const struct checker *checker,
                                      const struct answer *answer, bool network);

/* One JSON object, without a newline. `id` is JSON text, or NULL. */
void answer_add_json(struct buffer *out, const struct answer *answer, const char *id);
void profile_add_json(struct buffer *out, const struct profile *profile);
/* The answer to a line that couldn't be judged. It denies. */
void answer_add_error_json(struct buffer *out, const char *error, size_t line, const char *id);
/* For a person: the verdict in a line, then each reason under its span. Already escaped. */
void answer_add_text(struct buffer *out, const struct answer *answer, bool colour);
/* The first reason, or the one whose words it has taken if that names a setting of its own. */
const struct decision_reason *answer_leading_reason(const struct answer *answer);
/* The reasons alone, without the first line; and one of them, without its span. */
void answer_add_reasons(struct buffer *out, const struct answer *answer, bool colour);
void reason_add_text(struct buffer *out, const struct decision_reason *reason);
/* The decision's main reason in one escaped line, for a host's dialog. */
const char *answer_summary(struct arena *arena, const struct answer *answer);
/* A URL without its user name and password. */
const char *url_without_login(struct arena *arena, const char *address);
/* The profile in words: "sandbox on, workspace writable, network off". */
const char *profile_text(struct arena *arena, const struct profile *profile);

extern const char *const profile_filesystem_names[PROFILE_NONE + 1];
extern const char *const profile_network_names[NETWORK_OPEN + 1];
extern const char *const shell_names[SHELL_ZSH + 1];

/* The place of a name in one of these tables, or -1. */
int text_index_in(const char *text, const char *const *names, size_t count);
