/* What the policy says of a resolved path, also under the other names that links give it. */
#pragma once

#include "analyzer/prover/prover.h"

bool effect_changes_tree(enum effect_kind kind);
struct access standing_of(struct prover *prover, const char *path, const struct entry *entry,
                          enum effect_kind kind);
/* Whether something with this last name may stand differently from its folder, anywhere. */
bool standing_varies_by_name(struct prover *prover, const char *name);
/* Whether something below the folder may stand differently from it, whatever its name. */
bool standing_varies_below(struct prover *prover, const char *folder, enum effect_kind kind);
/* What stops a link from being made at the path: a protected name could lie behind it. */
struct access standing_behind_link(struct prover *prover, const char *path);
/* Such as "outside the workspace". */
const char *standing_text(struct prover *prover, struct access access, const char *path);
enum reason_code standing_reason(struct access access);
