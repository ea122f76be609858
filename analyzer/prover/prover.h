/*
 * The state of one proof. The prover runs the command on sets of worlds (run.c), expanding each
 * word (expand.c) and judging each path (touch.c) against the tree that may be there (tree.c).
 */
#pragma once

#include "analyzer/prover/bounds.h"
#include "analyzer/prover/resolve.h"
#include "analyzer/prover/world.h"
#include "policy/rules/name_filter.h"
#include "policy/rules/secret_files.h"

/* Where a command may leave the shell, and what it printed. */
struct flow {
	world_set succeeded, failed;
	struct stream output;
};

/* Standard input. Once something may have read a part of it, the rest is unknown. */
struct input {
	struct stream stream;
	bool is_pipe;
	bool being_read; /* by the command now running: it is unknown from the next one on */
	bool was_lost;
};

enum frame_kind { FRAME_SHELL, FRAME_FUNCTION, FRAME_LOOP };

/* Something that break, continue, return or an error can jump out of. */
struct frame {
	enum frame_kind kind;
	world_set jumped;
	string_list locals;
	const struct world *caller;
	struct frame *outer;
};

/* A protected, secret or denied name that is a link, and where it leads. */
struct guarded_link {
	const char *name, *target;
};

struct guarded_links {
	bool found;
	VECTOR(struct guarded_link) list;
};

/* /dev/fd/N opens a file afresh, so one that was opened for reading can be written through it. */
struct descriptor_use {
	bool file_opened, shuffled;
	bool wrote_output, wrote_other;
	struct span span;
};

enum { STANDARD_DESCRIPTORS = 07, TRACKED_DESCRIPTORS = 10 };

struct definition {
	const struct command *function;
	const char *source;
	bool called;
};

struct prover {
	struct arena *arena;
	const struct proof_request *request;
	struct proof *proof;
	const struct command *script;
	struct tree tree;
	struct guarded_links read_links, write_links;
	struct name_filter name_filter;
	struct secret_files secret_files;
	const struct cache_copies *cache_copies; /* found when first needed */
	struct descriptor_use descriptors;
	struct table recorded;
	struct table git_files; /* what the git handler has read */
	struct table git_tops;  /* the folders that guarded_git_find() has looked at */
	struct git_obeyed *git_user;
	struct table ignore_folders;
	struct buffer key;

	struct table programs; /* where each name was found on PATH */
	VECTOR(struct definition) definitions;

	enum shell shell;
	const char *source;            /* the text that the tree's spans refer to */
	const struct span *outer_span; /* inside sh -c: the argument that holds the script */
	const struct invocation *wrapper;
	struct input *input;
	struct frame *frame;
	const struct world *latest_world;
	unsigned opened, closed; /* a bit for each descriptor that a redirection now holds so */
	bool output_used;
	bool lending;         /* the command now starting has assignments before it */
	struct table counted; /* the variables that arithmetic has read */

	size_t steps, depth;
	size_t taints;       /* grows with every reason after which anything may have happened */
	size_t stray_output; /* grows when output may come from elsewhere than a call's `output` */
	size_t unknown_values; /* grows with each: under set -u, one may end a subshell early */
	bool exhausted;
	bool found_refusal; /* a walk has met a name that the command may not change */
	bool tainted;       /* unproven code may have run, or be running */
	bool has_background;
	bool uses_passing_temp; /* it has looked at a TMPDIR that ends with the command */
	bool has_random_name;   /* mktemp has run, so RANDOM_NAME may stand for other letters */
};

/* record.c */
void prover_reason(struct prover *prover, struct reason reason);
void prover_effect(struct prover *prover, struct effect effect);
/* The same invocation, if another path through the command already made it. */
struct invocation *prover_invocation(struct prover *prover, const struct invocation *invocation);
/* A reason that belongs to no program. */
void prover_unproven(struct prover *prover, struct span span, enum reason_code code,
                     const char *format, ...) PRINTF_LIKE(4, 5);
/* Ends the proof: a limit is passed. */
void prover_give_up(struct prover *prover, struct span span, const char *what, int limit);
/* Counts a step; false once the proof has ended. */
bool prover_step(struct prover *prover, struct span span);
/* Whether another of a value's choices can be afforded. If not, the command is unproven. */
bool prover_affords_choice(struct call *call, const struct argument *value);
/* Counts the steps that handling a large value is worth. */
void prover_weigh(struct prover *prover, const struct argument *value);
/* Grows whenever running a command again might show more. */
size_t prover_knowledge(const struct prover *prover);
/* Whether the shell is sure to have the descriptor open, and to pass it on. */
bool prover_holds_descriptor(const struct prover *prover, int number);
/* Whether some of the text may stand for the letters that mktemp picked. */
bool prover_may_be_random(const struct prover *prover, const char *text);
/* The shell itself as a caller, for redirections and wildcards. */
struct call prover_as_shell(struct prover *prover, const struct world *world);
/* A path as a person would write it: relative to the workspace or HOME where it can be. */
const char *prover_shown_path(const struct prover *prover, const char *path);
