/* The launcher's part of policy/rules/home.h. */
#pragma once

#include "runtime/plan/plan.h"

/* After the command's grants, and before all else that asks what may be read. */
void plan_mark_home(struct plan *plan);
/* Whether the sandbox shows its folder as an empty one, in which any name can be made. */
bool plan_is_in_emptied_folder(const struct plan *plan, const char *path);
/* Of the finished plan: what is absent of a guarded HOME. */
string_list plan_closed_names(const struct plan *plan);
/* Whether a mask stands for a file that HOME's guard closes or copies, in a readable folder. */
bool plan_home_masks(const struct plan *plan, const char *path);
/* Gives npm and pnpm this text in place of the user's own settings. */
void plan_show_npm_settings(struct plan *plan, const char *text);
/* Adds the variables that point tools at those copies of their settings that aren't in place. */
void plan_point_at_copies(const struct plan *plan, const char *temp, bool has_mounts,
                          string_list *variables);
