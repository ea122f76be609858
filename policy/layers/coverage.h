/*
 * Whether one entry of a list takes in all that another does. An entry's wider spellings (its
 * folders, its first words, its parent domains) are looked up, so a whole list costs n log n.
 * A cover that is found is certain; one that needs a wildcard in the middle is missed.
 */
#pragma once

#include "policy/layers/merge.h"

struct coverage {
	struct arena *arena;
	sorted_settings lists[KEY_COUNT]; /* of every key that has entries */
};

const struct coverage *coverage_index(struct arena *arena, const struct merged *merged);
/* An entry of `key` that covers this one, which may come from another list or policy. */
const struct setting *coverage_find(const struct coverage *coverage, enum key_id key,
                                    const struct setting *entry);
/* A stricter rule that leaves this entry nothing to do, or NULL. */
const struct setting *coverage_defeater(const struct coverage *coverage,
                                        const struct setting *entry);
