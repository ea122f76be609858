/* Has the user's own program sign a commit or a tag, outside the sandbox. */
#pragma once

#include "analyzer/decision/checker.h"

/* Stands for whichever key gpg.ssh.defaultKeyCommand gives, which only works outside. */
#define SIGN_DEFAULT_KEY "ssh-default"

/* All of it comes from the sandbox. */
struct sign_request {
	bool is_ssh;
	const char *folder, *key, *text;
	size_t length;
};

struct signature {
	const char *text;     /* NULL after a failure */
	const char *messages; /* for git's standard error */
};

struct sign_scope;

/* Counts the signature in the scope. */
struct signature sign_object(struct arena *arena, const struct checker *checker,
                             struct sign_scope *scope, const struct sign_request *request);
struct signature sign_refusal(struct arena *arena, const char *why);
/* Whether a sandboxed command could have put a program at this path. */
bool sign_is_replaceable(const struct checker *checker, const char *path);
