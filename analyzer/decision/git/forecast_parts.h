/* What the files of the forecast share. Those that start with add_ add to its paths. */
#pragma once

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/git/forecast.h"
#include "policy/rules/git_layout.h"

#define NAMES                                                                                      \
	" --name-only -z --no-renames --no-relative --no-ext-diff --no-textconv --no-color "       \
	"--ignore-submodules=all"
#define LOG "log --format= --no-show-signature" NAMES

struct forecast {
	struct arena *arena;
	const struct invocation *command;
	struct git_query query;
	struct git_layout layout;
	struct git_course *course;
	string_list options;  /* each name, then its value or "" */
	string_list operands; /* NULL for one that isn't known */
	size_t before_separator;
	string_list *paths;
	bool unknown;
};

struct forecast_subcommand {
	const char *names;
	const char *valued; /* the options that take a value */
	void (*foresee)(struct forecast *forecast);
};

/* forecast_commands.c. NULL for a subcommand that isn't known. */
const struct forecast_subcommand *forecast_find_subcommand(const char *name);

/* forecast_queries.c */
const char *forecast_value_of(const struct forecast *forecast, const char *names);
bool forecast_has(const struct forecast *forecast, const char *names);
const char *forecast_operand(const struct forecast *forecast, size_t index, const char *otherwise);
string_list forecast_operands_from(const struct forecast *forecast, size_t first);
/* A failure of git's own means that the command would fail too, before it changes anything. */
const char *forecast_first_line(struct forecast *forecast, const char *words, const char *last);
/* The hash of what a revision names; NULL if it names nothing. */
const char *forecast_resolve(struct forecast *forecast, const char *revision);
/* Runs a git command that lists names from the top of the work tree. */
string_list forecast_list(struct forecast *forecast, const char *words, const string_list *more);
void forecast_add(struct forecast *forecast, const char *words, const string_list *more);
const char *forecast_diff_words(struct forecast *forecast, const char *revisions);
void forecast_add_tree(struct forecast *forecast, const char *hash);
/* HEAD moves to another commit, and local changes stay. */
void forecast_add_move(struct forecast *forecast, const char *hash);
/* The work tree becomes a commit, or with "" the index. */
void forecast_add_overwrite(struct forecast *forecast, const char *hash, const string_list *paths);
/* A file in which git keeps the state of an operation; "" if there is none. */
const char *forecast_state(const struct forecast *forecast, const char *name);
const char *forecast_resolve_state(struct forecast *forecast, const char *name);
bool forecast_is_set(struct forecast *forecast, const char *key);
void forecast_add_autostash(struct forecast *forecast, const char *key);
/* `git switch colleague` takes the branch of that name from a remote. A...B is their merge base. */
const char *forecast_resolve_branch(struct forecast *forecast, const char *name);
/* A merge changes what the other side has changed, unless this side already has the same. */
void forecast_add_merge(struct forecast *forecast, const char *hash);
const char *forecast_upstream(const struct forecast *forecast);
/* Taking back a merge that has stopped keeps the local changes that it didn't touch. */
void forecast_add_undo(struct forecast *forecast);
/* A rebase goes to the new base and then repeats each commit, unless there is nothing to do. */
void forecast_add_rebase(struct forecast *forecast, const char *base, const char *onto,
                         const char *tip);
/* The commits that a stopped rebase, cherry-pick or revert has yet to apply. */
void forecast_add_todo(struct forecast *forecast, const char *file);
/* What FETCH_HEAD has for a branch of a remote; or NULL. */
const char *forecast_fetched(struct forecast *forecast, const char *branch);
/* The remote's branch that a pull without a refspec takes; or NULL. */
const char *forecast_configured_branch(struct forecast *forecast);
void forecast_add_listed(struct forecast *forecast, const char *kind, const string_list *paths);
void forecast_add_untracked(struct forecast *forecast, bool ignored_too, const string_list *paths);
/* Only the headers of a patch are read, so it may as well be a here-document in the command. */
void forecast_add_patched(struct forecast *forecast, const char *patch);
