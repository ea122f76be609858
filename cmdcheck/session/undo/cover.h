/* Whether the record covers a deletion: foreseen for the decision, and checked before the start. */
#pragma once

#include "analyzer/decision/deletions.h"
#include "cmdcheck/session/undo/scan.h"

deletion_judge undo_cover_foresee;
/* Returns NULL if the tree has kept all of these paths, or why not. */
const char *undo_cover_check(struct arena *arena, const struct checker *checker,
                             const undo_tree *tree, const string_list *paths);
/* After a record that failed against the forecast: deletions ask for a while. */
void undo_cover_suspend(struct arena *arena, const struct checker *checker);
