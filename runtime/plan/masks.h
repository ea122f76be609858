/* The masks that the caller names, and how a mask looks from inside. */
#pragma once

#include "runtime/plan/plan.h"

/* --mask. Each path is clean. */
void plan_mark_masks(struct plan *plan, const string_list *paths);
/* For a step with VIEW_EMPTY: whether opening it must fail, so that it can't pass for the file. */
bool plan_mask_is_closed(const struct plan *plan, const struct step *step);
