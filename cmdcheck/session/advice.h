/* The recommended policy, and the one time that a question points to it. */
#pragma once

#include "analyzer/decision/checker.h"

struct advised_setting {
	const char *key, *value, *meaning;
};

extern const struct advised_setting advised_settings[];
extern const size_t advised_setting_count;

/* A sentence for the first question that `cmdcheck init` would have saved; otherwise NULL. */
const char *advice_for_question(struct arena *arena, const struct checker *checker,
                                const struct answer *answer);
