/* The texts that deny and ask rules are matched against: one for each way to read a command. */
#pragma once

#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/rules/pattern.h"

struct rule_candidate {
	symbols subject;
	enum match weight; /* the most that a match on it shows */
	bool has_unknown;
	const struct invocation *command;
	argument_list words; /* the subject again; none if it doesn't start with the program */
};

typedef VECTOR(struct rule_candidate) rule_candidates;
typedef VECTOR(symbols) pattern_list;

/* Candidates that none of the patterns could match may be left out. */
rule_candidates rule_candidates_of(struct evaluation *eval, const pattern_list *patterns);
/* Inside `sh -c`, the source of every word is the whole script, other commands included. */
enum source_text { OWN_TEXT, ANY_TEXT };

/* The words after expansion, with the source text for those that aren't known. */
const char *rule_candidate_text(struct arena *arena, const struct invocation *invocation,
                                const char *command, enum source_text source);
