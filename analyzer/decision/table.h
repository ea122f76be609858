/* The decision table, for settle.c, which makes an answer of the row that applies. */
#pragma once

#include "analyzer/decision/evaluation.h"

/* What a row says that has no reason of its own. The question's first concern takes its place. */
#define NEEDS_A_YES "it needs a yes"

/* One pass through the table, under one mode. */
struct table_pass {
	struct evaluation *eval;
	const struct policy *policy;
	enum mode mode;
	struct origin mode_origin;
	enum approval level;
	/* Filled by the row that applies. */
	enum decision_row row;
	enum decision decision;
	struct decision_reason reason;
	struct profile profile;
};

struct table_pass table_apply(struct evaluation *eval, enum mode mode, struct origin origin);
/* Takes one of the rows that apply only after the pass. */
void table_take_row(struct table_pass *pass, enum decision_row row);
/* Gives the pass its reason, with the setting behind it. True, as for a row that applies. */
bool table_because(struct table_pass *pass, const char *message, const char *key,
                   const char *value);
/* Whether installs start unasked, and this line tries one. */
bool table_is_doubtful_install(struct table_pass *pass);
