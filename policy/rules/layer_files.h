/*
 * Where policy layers and the current bundle live. The loader reads these files, and the launcher
 * compares them with a bundle's sources, so both take the places from here.
 */
#pragma once

#include "policy/rules/roots.h"

#ifdef __APPLE__
#define MANAGED_FOLDER "/Library/Application Support/cmdcheck"
#else
#define MANAGED_FOLDER "/etc/cmdcheck"
#endif

/*
 * Adds policy.yaml, then the *.yaml, *.yml and *.json of policy.d in byte order: those that are
 * there, as layer_file_exists() sees it. Returns NULL, or why the list can't be known.
 */
const char *layer_managed_files(struct arena *arena, const char *folder, string_list *files);
/* False only if the name is surely absent: a dangling link or a closed folder is no absence. */
bool layer_file_exists(const char *path);

const char *layer_user_file(struct arena *arena, const struct path_roots *roots);
/* These three are NULL without a workspace. The last two lie outside it, in protected state. */
const char *layer_project_file(struct arena *arena, const struct path_roots *roots);
const char *layer_trust_file(struct arena *arena, const struct path_roots *roots);
/* Where this very workspace is trusted, even if it is a linked worktree. */
const char *layer_own_trust_file(struct arena *arena, const struct path_roots *roots);
const char *layer_answers_file(struct arena *arena, const struct path_roots *roots);

/* A trusted workspace has a bundle of its own; all others share one. */
const char *layer_current_bundle(struct arena *arena, const struct path_roots *roots);
