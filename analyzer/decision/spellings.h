/* The ways to read a line's commands, for deny and ask rules: every spelling counts. */
#pragma once

#include "analyzer/decision/pattern.h"
#include "analyzer/decision/trial.h"

struct spelling {
	symbols subject;
	enum match weight; /* the most that a match on it shows */
	bool has_unknown;
	const struct invocation *command;
};

typedef VECTOR(struct spelling) spelling_list;
typedef VECTOR(symbols) pattern_list;

/* Spellings that none of the patterns could match may be left out. */
spelling_list spellings_of(struct trial *trial, const pattern_list *patterns);
/* Inside `sh -c`, the source of every word is the whole script, other commands included. */
enum source_text { OWN_TEXT, ANY_TEXT };

/* The words after expansion, with the source text for those that aren't known. */
const char *spelled_out(struct arena *arena, const struct invocation *invocation,
                        const char *command, enum source_text source);
