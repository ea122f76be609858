/*
 * What the files about git share. git.c picks the subcommand; repository.c finds the repository
 * and settings.c judges its configuration; tracked.c and reading.c follow what is read,
 * output.c what is printed; changes.c and remote.c list what the rest is known to do.
 */
#pragma once

#include "analyzer/catalogue/catalogue.h"
#include "analyzer/catalogue/tables.h"
#include "analyzer/prover/touch.h"
#include "grammar/git_config.h"
#include "grammar/git_index.h"

/* What a subcommand does, and so which parts of a repository it obeys. */
enum git_habit {
	GIT_STANDS_ALONE = 1 << 0, /* needs no repository */
	GIT_LISTS = 1 << 1,        /* lists the work tree */
	GIT_COMPARES = 1 << 2,     /* looks into submodules, and may refresh the index */
	GIT_CHANGES = 1 << 3,
	GIT_CONNECTS = 1 << 4,
	GIT_PARSES_ONCE = 1 << 5,     /* an option's value is never taken for an option */
	GIT_KEEPS_SEPARATOR = 1 << 6, /* nor is a word after "--" */
};

/* Paths are clean, with links resolved. */
struct git_repository {
	const char *top;       /* of the work tree; NULL for a bare repository */
	const char *folder;    /* such as top/.git */
	const char *common;    /* where a linked worktree's objects and configuration are */
	const char *branch;    /* NULL unless HEAD names one */
	git_settings settings; /* kept only for a call that connects */
	enum git_hash hash;
	bool own;     /* the workspace's, or kept inside that: a person laid it out */
	bool unusual; /* some version of git may reject it, or see no work tree */
};

struct git_call {
	struct call *call;
	struct arena *arena;
	const struct command_line *line;
	const char *subcommand;
	struct span span;
	unsigned habits;
	git_settings overrides;            /* from -c */
	struct git_repository *repository; /* NULL if there is none, or it isn't known */
	size_t files_read;
	bool names_submodules; /* some setting does */
};

typedef void git_judge(struct git_call *git);

/* git.c */
/* Whether any of the options, separated by spaces, is given. */
bool git_has(const struct git_call *git, const char *options);
/* Whether no other option is. */
bool git_has_only(const struct git_call *git, const char *options);
/* An operand's text: NULL if there is none, or it isn't known. */
const char *git_operand(const struct git_call *git, size_t index);
/* Whether a format or sort key makes git check a signature, which starts gpg. */
bool git_format_checks_signature(const char *format);

/* repository.c */
enum git_presence { GIT_ABSENT, GIT_PRESENT, GIT_IN_DOUBT /* which is reported */ };

/* Looks a name up, following links; in doubt if the command may have changed it. */
enum git_presence git_look(struct git_call *git, const char *folder, const char *name,
                           struct place *place);
enum git_presence git_file_text(struct git_call *git, const char *folder, const char *name,
                                struct place *place, const char **text);
/* What may be at a path that is relative to the working folder. */
unsigned git_kinds_at(const struct git_call *git, const char *path);
bool git_may_exist(const struct git_call *git, const char *path);
/* A slot for what one proof need work out only once for a path. */
void **git_remembered(const struct git_call *git, char what, const char *path);
void git_doubt(const struct git_call *git, const char *path, const char *problem);
/* Lists a recursive read of a folder without walking it. False if it isn't granted. */
bool git_reach(const struct git_call *git, const char *folder);
/* Finds and judges the repository of the working folder, or the one whose top is `top`. */
struct git_repository *git_discover(struct git_call *git);
struct git_repository *git_open(struct git_call *git, const char *top);
/* Whether every git accepts the call's repository, rather than act as if there were none. */
bool git_surely_finds_repository(const struct git_call *git);

/* settings.c */
void git_read_overrides(struct git_call *git);
void git_judge_settings(struct git_call *git, struct git_repository *repository);
/* A file that git opens after it has gone to the top of the work tree. */
void git_read_from_top(const struct git_call *git, const struct git_repository *repository,
                       const char *path, struct span span);

/* tracked.c. A scope is clean paths that may hold wildcards; an empty one is everything. */
void git_judge_submodules(struct git_call *git, const struct git_repository *repository);
bool git_may_enter_submodules(struct git_call *git, const struct git_repository *repository);
/* From inside .git, no path in the history can be held against the policy. */
void git_check_work_tree_is_known(struct git_call *git);
/* The call prints what tracked files hold. */
void git_show_tracked(struct git_call *git, const struct git_repository *repository,
                      const string_list *scope, bool from_work_tree);
/* The paths in scope, if they are few enough. */
bool git_list_tracked(struct git_call *git, const string_list *scope, string_list *paths);

/* user.c */
/* Whether the user's own settings may make a submodule active. */
bool git_user_activates_submodules(struct git_call *git);
void git_check_user_submodule_settings(struct git_call *git);

/* scope.c */
bool git_has_wildcard(const char *text);
bool git_is_exclusion(const char *pathspec);
/* Whether git, going by the text alone, may find the path to be outside the work tree. */
bool git_may_leave_work_tree(const struct git_call *git, const char *path);
bool git_is_surely_path(const struct git_call *git, const struct argument *word);
/* What the operands from `first` on are sure to limit the call to. */
string_list git_scope(const struct git_call *git, size_t first);

/* reading.c */
void git_use_work_tree(struct git_call *git);
git_judge git_add_dry_run, git_apply_check, git_blame, git_cat_file, git_diff, git_diff_tracked,
	git_grep, git_log, git_range_diff, git_show, git_status, git_submodule_status;

/* output.c */
void git_describe_output(struct git_call *git);

/* changes.c */
/* Whether this form of branch, tag, config and their like changes something. */
bool git_form_changes(const struct git_call *git);
void git_change_refs(struct git_call *git);
git_judge git_change;

/* remote.c */
git_judge git_clone, git_fetch, git_list_remote, git_push, git_update_submodules;
