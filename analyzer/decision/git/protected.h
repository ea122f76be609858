/* The protected files that git would change in a work tree, and the grants that let it. */
#pragma once

#include "analyzer/decision/evaluation.h"

/* Which of these clean paths the sandbox keeps a command from replacing. */
string_list git_protected_among(struct arena *arena, const struct checker *checker,
                                const string_list *paths);
/*
 * Makes a line ask if it would change one, and names them. Starts git. Returns the connection
 * that a partial clone would make for those files or any others; its path is NULL if there is none.
 */
struct effect git_weigh_protected_files(struct evaluation *eval);
/* Notes what a git that discards work needs for this effect. False for any other effect.
 */
bool git_grants_for_itself(struct evaluation *eval, const struct effect *effect);
/* Whether the effect is on the folder of git's repository, and `git: commits` opens that. */
bool git_is_common_folder(const struct evaluation *eval, const struct effect *effect);
bool git_is_opened_for_commits(struct arena *arena, const struct checker *checker,
                               const char *common);
/* Whether the command is a git that changes files of the work tree. */
bool git_edits_files(const struct proof *proof, const struct invocation *command);
