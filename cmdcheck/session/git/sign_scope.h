/*
 * What a command line may have signed. A hook can pass itself off as git, so the request's sender
 * proves little. It gets nothing that the line's own git commands wouldn't ask for.
 */
#pragma once

#include "cmdcheck/session/git/sign.h"

enum sign_kind { SIGN_COMMIT, SIGN_TAG, SIGN_KINDS };

struct sign_scope {
	size_t left[SIGN_KINDS];  /* how many more signatures; SIZE_MAX for any number */
	string_list repositories; /* the tops of their work trees */
	bool anywhere;            /* in other repositories too */
	bool any_identity;        /* the line may set the committer itself */
	string_list keys;         /* those that the line names */
	bool any_key;             /* it names one by a word that isn't known */
};

/* Whether it is a git command that may ask for a signature. */
bool sign_scope_includes(const struct invocation *command);
/* For a line with no such command, it is the scope of a script that the person has let commit. */
struct sign_scope sign_scope_of(struct arena *arena, const struct answer *answer);
/* Returns why the request is refused, or NULL with its kind and its signer's "Name <address>". */
const char *sign_scope_check(struct arena *arena, const struct checker *checker,
                             const struct sign_scope *scope, const struct sign_request *request,
                             enum sign_kind *kind, const char **signer);
