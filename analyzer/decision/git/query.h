/*
 * What a git command of the line would take in. Only git knows, so git is asked: but only where the
 * prover finds that reading the repository starts no program.
 */
#pragma once

#include "analyzer/decision/evaluation.h"

enum { OUTPUT_LIMIT = 32 << 20, MOST_NAMED = 50, MOST_COMMANDS = 16 };

/* One git command of the line, and a safe way to ask its repository. */
struct git_query {
	struct evaluation *eval;
	const struct invocation *command;
	const char *git, *folder;
	size_t first; /* the argument after the subcommand */
};

/* What a command takes in. */
struct git_selection {
	bool staged, modified, untracked, ignored;
	string_list paths; /* none: the whole tree */
};

/* Where a git command starts, after its -C options. NULL if it isn't git, or that isn't known. */
const char *git_query_folder(struct arena *arena, const struct invocation *command);
bool git_query_open(struct evaluation *eval, const struct invocation *command,
                    struct git_query *repository);
/* `words` are separated by spaces. False if git failed, or went past a limit. */
bool git_query_text(const struct git_query *repository, const char *words, const string_list *more,
                    struct buffer *output);
/* The same, with child_capture()'s status. */
int git_query_run(const struct git_query *repository, const char *words, const string_list *more,
                  struct buffer *output);
/* The top of the work tree, from which git names the files of a diff. */
const char *git_query_top(const struct git_query *repository);
bool git_query_names(const struct git_query *repository, const char *words, const string_list *more,
                     string_list *names);
struct git_selection git_query_selection(const struct git_query *repository, bool adds);
bool git_query_untracked(const struct git_query *repository, const struct git_selection *selection,
                         string_list *names);
bool git_query_is_add(const struct invocation *command);
