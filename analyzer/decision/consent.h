/*
 * What the user has answered: for a project, until removed; for a chat, until it ends or the policy
 * changes. Both stores lie in protected state, and are replaced whole under a lock.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "base/domain.h"

#define GRANT_KINDS(X)                                                                             \
	X(EXACT, "exact")           /* this command line, in this folder */                        \
	X(PREFIX, "prefix")         /* a Bash() rule */                                            \
	X(WEBSITE, "website")       /* host:port */                                                \
	X(PROJECT, "project")       /* mode auto and package installs */                           \
	X(EVERYTHING, "everything") /* in a chat: whatever stays inside the sandbox */

enum grant_kind {
#define X(name, text) GRANT_##name,
	GRANT_KINDS(X)
#undef X
		GRANT_KIND_COUNT,
};

extern const char *const grant_kind_names[GRANT_KIND_COUNT];

struct grant {
	enum grant_kind kind;
	const char *text, *folder; /* "" where the kind has none */
	struct profile profile;
	struct origin origin;
};

typedef VECTOR(struct grant) grant_list;

enum store { STORE_PROJECT, STORE_CHAT };

struct consent {
	grant_list project, chat;
	const char *chat_policy; /* the hash that the chat's grants hold for */
	bool counts;             /* false if the policy turns saved answers off */
};

/* Each returns NULL, or what is wrong. A store that can't be read is an error. */

/* Reads both stores for a checker whose policy holds no saved answers yet. */
const char *consent_read(struct arena *arena, const struct checker *checker,
                         struct consent *consent);
/* Replaces a grant of the same kind, text and folder. */
const char *consent_add(struct arena *arena, const struct checker *checker, enum store store,
                        struct grant grant);
/* With NULL, removes them all, even from a damaged store. Needs only the roots and options. */
const char *consent_remove(struct arena *arena, const struct checker *checker, enum store store,
                           const struct grant *grant);

/* The first grant of a kind that counts, in either store; or NULL. */
const struct grant *consent_find(const struct consent *consent, enum grant_kind kind);
bool consent_allows_website(const struct consent *consent, const struct endpoint *endpoint);
