/* The steps of call_touch(), for programs that copy, move and link. */
#pragma once

#include "analyzer/prover/path_access.h"
#include "analyzer/prover/walk.h"

/* One path as a program was given it, and what the program does to it. */
struct touch {
	struct call *call;
	const char *written;
	struct span span;
	enum effect_kind kind;
	unsigned flags;
	bool found; /* by a walk: nobody named it */
	const struct walk_filter *filter;
};

/* The texts of a path argument; if it is unknown there are none, and that is reported. */
string_list touch_texts(struct call *call, const struct argument *path, enum effect_kind kind);
/* Where the path may lead. Reports a path that can't be resolved, or leads through a barred link.
 */
struct resolution touch_resolve(const struct touch *touch);
/* Judges one of those places and lists the effect, but leaves the tree as it is. */
bool touch_judge(const struct touch *touch, const struct resolution *resolution,
                 const struct place *place);
/* Lists an effect that is refused, with its reason. */
void touch_refuse(const struct touch *touch, const char *path, struct access access,
                  const char *message);
/* below.c: whether the flags or the filter keep the program's walk away from a name. */
bool touch_passes_over(const struct touch *touch, const struct visit *visit);
/* Judges what is below a folder that is itself granted. */
void touch_below(const struct touch *touch, const char *folder);
