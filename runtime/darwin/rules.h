/* What the files that add this run's rules to the profile share. */
#pragma once

#include "policy/rules/sbpl_text.h"
#include "runtime/darwin/temp.h"

/* rules.c */
void rule_add(struct buffer *out, const char *head, const char *filter);
/* `kind` is a filter that takes one string, such as "literal" or "subpath". */
void rule_add_path(struct buffer *out, const char *head, const char *kind, const char *path);
const char *filter_of_path(struct arena *arena, const char *kind, const char *path);
/* Matches the paths that start with the folder, and go on as the regex says. */
const char *filter_below(struct arena *arena, const char *folder, const char *regex);
/* The same, less HOME and the workspace, which may lie in a temp folder. */
const char *filter_in_shared(struct arena *arena, const char *folder, const char *regex);

/* scratch.c */
/*
 * Defines SBPL_SCRATCH and SBPL_UNPROTECTED. Returns the folders that the command may then replace,
 * though a protected name lies in them.
 */
string_list scratch_define(struct buffer *out, struct launch *launch, const struct temp *temp);
/* Leaves the supervisor to watch the absent names in those folders. The profile holds the rest. */
void scratch_watch_only(struct plan *plan, const string_list *folders);

/* sockets.c */
void sockets_add_rules(struct buffer *out, struct launch *launch);
void sockets_keep_jvms_to_ipv4(struct launch *launch);
