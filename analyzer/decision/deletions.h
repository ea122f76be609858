/* Which deletions `auto` starts without a question. */
#pragma once

#include "analyzer/decision/evaluation.h"

/*
 * Returns NULL if the record for undo will cover these paths of the workspace, or why not. The
 * workspace itself stands for whichever files git picks. `picked` are those files as git foretells
 * them, or the workspace if it may be any. With `only_own`, this chat must also have made them all.
 */
typedef const char *deletion_judge(struct arena *arena, const struct checker *checker,
                                   const string_list *paths, const string_list *picked,
                                   bool only_own);

/* For the program that makes those records, once, at its start. Elsewhere such deletions ask. */
void deletions_set_judge(deletion_judge *judge);
/* Whether the command deletes something that needs a question; fills `reason` if so. */
bool deletions_must_ask(struct evaluation *eval, struct decision_reason *reason);
/* Whether it moves what undo can't keep to a temp folder, where deleting needs no question. */
bool deletions_move_to_temp(struct evaluation *eval, struct decision_reason *reason);
/* What the judge is asked about: the paths that exist in the workspace and would go. */
string_list deletions_in_workspace(struct arena *arena, const struct path_roots *roots,
                                   const struct proof *proof);
