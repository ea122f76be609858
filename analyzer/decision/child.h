/* The few programs that a decision itself starts: polrun's probe, polc and git. */
#pragma once

#include "analyzer/decision/checker.h"

enum { CHILD_FAILED = -1, CHILD_TOO_MUCH = -2 };

struct child_request {
	string_list arguments;          /* the first is a path */
	const char *const *environment; /* NULL: this process's */
	bool with_errors;               /* standard error is captured too, not dropped */
	unsigned seconds;
	size_t limit; /* on the output, in bytes */
};

/* The exit status; CHILD_TOO_MUCH past a limit. Its standard input is /dev/null. */
int child_capture(struct child_request request, struct buffer *output);
/* Close-on-exec. Returns 0 or an errno value. */
int child_pipe(int ends[2]);
/* A list that ends in NULL, in the type that exec and spawn want. */
char *const *child_vector(const char *const *words);

/* polrun or polc: beside cmdcheck, or for another program on PATH. NULL if there is none. */
const char *child_tool_path(struct arena *arena, const struct checker *checker, const char *name);
/* Whether a sandboxed or proven command could have put something at that clean path. */
bool child_path_is_writable(const struct checker *checker, const char *path);
/* The first on PATH that no sandboxed or proven command could have put there; or NULL. */
const char *child_find_program(struct arena *arena, const struct checker *checker,
                               const char *name);
const char *const *child_own_environment(void);
