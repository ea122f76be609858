/*
 * Looks at the disk that several requests share. They may do so on one thread, under one policy,
 * if all had arrived before the first was proven: then no look is older than the request that it
 * serves. Zeroed means empty.
 */
#pragma once

#include "analyzer/prover/table.h"

enum look_kind { LOOK_ENTRY, LOOK_PROGRAM, LOOK_TEXT, LOOK_ALIASES, LOOK_KINDS };

/* Whoever keeps a look gives these their meaning. */
struct look {
	unsigned facts;
	const char *bytes; /* a NUL follows */
	size_t length;
};

struct looks {
	struct arena arena;
	struct table kept[LOOK_KINDS];
};

/* NULL if it isn't kept, or there are no `looks`. */
const struct look *looks_recall(const struct looks *looks, enum look_kind kind, const char *key);
/* Keeps a copy, if there are `looks` and they have room. */
void looks_keep(struct looks *looks, enum look_kind kind, const char *key, struct look look);
void looks_forget(struct looks *looks);
