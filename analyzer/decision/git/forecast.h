/*
 * Which files of the work tree a git command would change. git has no dry run for most of them, so
 * it is asked for the differences between the revisions that the command moves between.
 */
#pragma once

#include "analyzer/decision/git/query.h"

/* What the earlier commands of the line will have done by then. */
struct git_course {
	const char *branch; /* the one that they switch to; or NULL */
	bool moved;         /* HEAD may be elsewhere */
	bool stashed;
	const char *lazy_remote; /* the address from which a partial clone must fetch; or NULL */
	const struct invocation *lazy_command;
	string_list *unstaged; /* if set, it gets the files whose staged version would be lost */
};

/* Adds clean paths. False if git can't be asked, or the command's words aren't known. */
bool git_forecast(struct evaluation *eval, const struct invocation *command,
                  struct git_course *course, string_list *paths);
/* A shell script that fetches what the line's pulls would merge. NULL if there is no pull. */
const char *git_forecast_fetch(struct arena *arena, const struct proof *proof);
