/*
 * What the prover offers to the code that knows programs. A call is one program with its
 * arguments, on one path through the command. Whatever isn't reported here is taken not to happen.
 */
#pragma once

#include "analyzer/prover/proof.h"

enum stream_kind {
	STREAM_UNKNOWN, /* any text; `traits` may say something about it */
	STREAM_TEXT,    /* exactly `text` */
	STREAM_LINES,   /* any of `lines`, in any order and number, each ended by `terminator` */
};

/* What is known of the bytes in a pipe. Zeroed means nothing. */
struct stream {
	enum stream_kind kind;
	const char *text;
	string_list lines;
	char terminator;
	unsigned traits;
};

struct call {
	struct arena *arena;
	const struct proof_request *request;
	struct invocation *invocation;
	struct stream input;
	struct stream output; /* set it only if it also holds when the program fails */
	bool input_is_pipe;   /* surely: a pipe or a here-document */
	bool output_used;     /* whether it is worth working the output out */
	bool ignores_input;   /* set it if the program surely leaves standard input unread */
	/* The prover's own. */
	struct prover *prover;
	const struct world *world;
	struct flow *flow;
	bool steered; /* a builtin has said in `flow` where it leaves the shell */
};

enum touch_flag {
	TOUCH_NO_FOLLOW = 1 << 0,    /* a link as the last component is itself the object */
	TOUCH_RECURSIVE = 1 << 1,    /* and all below it, not following links there */
	TOUCH_FOLLOW_BELOW = 1 << 2, /* a recursive walk follows the links that it meets */
	TOUCH_SKIP_HIDDEN = 1 << 3,  /* a recursive walk passes over names that start with a dot */
	TOUCH_FOLDER = 1 << 4,       /* what is created is a folder */
	TOUCH_PARENTS = 1 << 5,      /* missing folders on the way are created */
	TOUCH_METADATA = 1 << 6,     /* a write of mode or times only */
	TOUCH_REPLACE = 1 << 7,      /* a write by a new file renamed over the name */
	TOUCH_TOP_ONLY = 1 << 8,     /* the caller itself judges what is below */
	TOUCH_IGNORE_FILES = 1 << 9, /* a recursive walk reads .gitignore and its like */
	TOUCH_BY_NAME = 1 << 10,     /* what is below is opened without listing its folder */
};

/* Narrows a recursive read. Wildcard patterns, matched against a name's last component. */
struct walk_filter {
	string_list only_files; /* if there are any, other files are not opened */
	string_list skip_files, skip_folders;
	bool obeys_ignores; /* skips ignored folders, except those that `only_files` may match */
	unsigned max_depth; /* 1 is the folder's own entries; 0 is no limit */
};

/*
 * Reports an effect on a path argument: resolves it, judges it, and remembers the change.
 * Pass EFFECT_WRITE for whatever may create or alter a file, and EFFECT_CREATE for what fails on
 * an existing name. Unknown values, choices, devices and /dev/fd are handled here; "-" is not.
 */
void call_touch(struct call *call, const struct argument *path, enum effect_kind kind,
                unsigned flags);
void call_walk(struct call *call, const struct argument *path, enum effect_kind kind,
               unsigned flags, const struct walk_filter *filter);
/* Lists an effect of a command that is unproven anyway. `target` is NULL if it isn't known. */
void call_note(struct call *call, enum effect_kind kind, const char *target, struct span span);
/* Unless the code is about one path, the prover also assumes that any path may now change. */
void call_unproven(struct call *call, struct span span, enum reason_code code, const char *format,
                   ...) PRINTF_LIKE(4, 5);

/* The content of a file that the call reads, such as a script. NULL if it is large, unreadable,
 * holds a NUL or may have been changed by the command. Report the read with call_touch() too. */
const char *call_file_text(struct call *call, const struct argument *path);
/* A variable of the program's environment: its text, NULL if it is unset; false if unknown. */
bool call_variable(const struct call *call, const char *name, const char **text);
/* The same call, started in another folder (git -C, tar -C). */
struct call call_in_folder(struct call *call, const struct argument *folder);
/* Proves the program that a wrapper starts, and hands it the call's input. */
void call_start(struct call *call, const struct argument *arguments, size_t count);

/* The same for a shell's script. `positional` starts with $0, and is NULL if it isn't known. */
void call_start_shell(struct call *call, enum shell shell, const struct argument *script,
                      const argument_list *positional);
const argument_list *call_positional(struct arena *arena, struct argument zeroth,
                                     const struct argument *rest, size_t count);
/* How many words the first makes if it is a harmless option of a shell, such as -e; else 0. */
size_t builtin_shell_options(const struct argument *words, size_t count);

/* Whether any word of the argument may start with a dash. */
bool argument_may_be_option(const struct argument *argument);

static inline struct argument argument_from(const char *text, struct span span)
{
	return (struct argument){.text = text, .span = span};
}
