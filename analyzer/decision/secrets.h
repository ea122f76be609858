/*
 * Secrets that a command would use although it names none: a copy of a folder, a patch that git
 * prints. A mask would change what such a command does, so it asks, and a yes opens those files.
 */
#pragma once

#include "analyzer/decision/evaluation.h"
#include "policy/rules/secret_files.h"

struct secret_uses {
	struct secret_files files;
	decision_reasons reasons; /* why it asks; none if it needn't */
	grant_list grants;        /* what a yes opens */
	grant_list compared;      /* what git only compares: a proven command gets these unasked */
	bool fails_on_mask; /* a dry run of git add needs a file that this line can't be given */
};

/* May start git. */
struct secret_uses *secrets_used(struct evaluation *eval);
/* Whether the sandbox would mask the path. */
bool secrets_is_masked(struct evaluation *eval, const char *path);
/* Whether the policy lets a yes open a secret. */
bool secrets_are_grantable(const struct policy *policy);
void secrets_add_reason(struct evaluation *eval, struct decision_reason reason);
void secrets_add_grant(struct evaluation *eval, enum grant_kind kind, const char *path);

/* git/patches.c: adds what the git commands of the line would print, count or discard. */
void git_find_secret_uses(struct evaluation *eval);
/* Whether it is `git diff --no-index`, which reads folders as any other program does. */
bool git_compares_plain_paths(const struct invocation *command);
