/* The saved answers that put one project in the mode auto. */
#pragma once

#include "analyzer/decision/saved/store.h"

/*
 * The policy with one such answer as its last layer, as far as the managed layers take it. NULL
 * after an error, which is added to `messages`.
 */
const struct policy *automatic_apply(struct arena *arena, const struct policy *policy,
                                     const struct saved_answer *answer, struct buffer *messages);
/* The same for all that the checker has read. */
const struct policy *automatic_apply_saved(struct arena *arena, const struct checker *checker,
                                           struct buffer *messages);
