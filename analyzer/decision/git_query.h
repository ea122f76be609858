/*
 * What a git command of the line would take in. Only git knows, so git is asked: but only where the
 * prover finds that reading the repository starts no program.
 */
#pragma once

#include "analyzer/decision/trial.h"

enum { OUTPUT_LIMIT = 32 << 20, MOST_NAMED = 50, MOST_COMMANDS = 16 };

/* One git command of the line, and a safe way to ask its repository. */
struct repository {
	struct trial *trial;
	const struct invocation *command;
	const char *git, *folder;
	size_t first; /* the argument after the subcommand */
};

/* What a command takes in. */
struct intake {
	bool staged, modified, untracked, ignored;
	string_list paths; /* none: the whole tree */
};

bool repository_open(struct trial *trial, const struct invocation *command,
                     struct repository *repository);
/* `words` are separated by spaces. False if git failed, or went past a limit. */
bool ask_git(const struct repository *repository, const char *words, const string_list *more,
             struct buffer *output);
bool ask_names(const struct repository *repository, const char *words, const string_list *more,
               string_list *names);
struct intake intake_of(const struct repository *repository, bool adds);
bool list_untracked(const struct repository *repository, const struct intake *intake,
                    string_list *names);
bool is_add(const struct invocation *command);
