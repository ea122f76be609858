/* What the policy says of a resolved path, also under the other names that links give it. */
#pragma once

#include "analyzer/prover/prover.h"

bool effect_changes_tree(enum effect_kind kind);
struct access path_access_of(struct prover *prover, const char *path, const struct entry *entry,
                             enum effect_kind kind);
/* Whether something with this last name may have other access than its folder, anywhere. */
bool path_access_varies_by_name(struct prover *prover, const char *name);
/* Whether something below the folder may have other access than the folder, whatever its name. */
bool path_access_varies_below(struct prover *prover, const char *folder, enum effect_kind kind);
/* What stops a link from being made at the path: a protected name could lie behind it. */
struct access path_access_behind_link(struct prover *prover, const char *path);
/* Such as "outside the workspace". */
const char *path_access_text(struct prover *prover, struct access access, const char *path);
enum reason_code path_access_reason(struct access access);
/* Whether an earlier command has changed it in a cache's private layer, which proofs don't see. */
bool path_access_is_changed_privately(struct prover *prover, const char *path, bool is_resolved);
