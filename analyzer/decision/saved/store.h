/*
 * What the user has answered: for a project, until removed; for a chat, until it ends or the policy
 * changes. Both stores lie in protected state, and are replaced whole under a lock.
 */
#pragma once

#include "analyzer/decision/checker.h"
#include "policy/rules/domain.h"

#define SAVED_KINDS(X)                                                                             \
	X(EXACT, "exact")           /* this command line, in this folder */                        \
	X(PREFIX, "prefix")         /* a Bash() rule */                                            \
	X(WEBSITE, "website")       /* host:port */                                                \
	X(GRANT, "grant")           /* for every unproven command in the sandbox */                \
	X(PROJECT, "project")       /* mode auto and package installs */                           \
	X(AUTO, "auto")             /* mode auto alone; its text is the mode that it lifts */      \
	X(EVERYTHING, "everything") /* in a chat: whatever stays inside the sandbox */

enum saved_kind {
#define X(name, text) SAVED_##name,
	SAVED_KINDS(X)
#undef X
		SAVED_KIND_COUNT,
};

extern const char *const saved_kind_names[SAVED_KIND_COUNT];

struct saved_answer {
	enum saved_kind kind;
	const char *text, *folder; /* "" where the kind has none */
	struct profile profile;
	struct origin origin;
	bool dormant; /* a grant whose path is, for now, not what was granted */
};

typedef VECTOR(struct saved_answer) saved_answer_list;

enum store { STORE_PROJECT, STORE_CHAT };

struct saved_answers {
	saved_answer_list project, chat;
	const char *chat_policy; /* the hash that the chat's answers hold for */
	bool counts;             /* false if the policy turns saved answers off */
};

/* Each returns NULL, or what is wrong. A store that can't be read is an error. */

/* Reads both stores for a checker whose policy holds no saved answers yet. */
const char *saved_read(struct arena *arena, const struct checker *checker,
                       struct saved_answers *saved);
/* Replaces an answer of the same kind, text and folder. */
const char *saved_add(struct arena *arena, const struct checker *checker, enum store store,
                      struct saved_answer answer);
/* With NULL, removes them all, even from a damaged store. Needs only the roots and options. */
const char *saved_remove(struct arena *arena, const struct checker *checker, enum store store,
                         const struct saved_answer *answer);

struct saved_answer saved_of_grant(struct arena *arena, struct grant grant);
/*
 * False if a link has taken the path's place, or if the path is missing from a folder that can't
 * be written, where every command would find an empty stand-in for it.
 */
bool saved_grant_can_last(struct arena *arena, const struct checker *checker, struct grant grant);
/* Those of both stores that count and aren't dormant, even if the policy no longer permits them. */
grant_list saved_grants(struct arena *arena, const struct saved_answers *saved);
struct json_t;
/* The reverse of grant_add_json(). NULL is an empty list. */
bool saved_decode_grants(struct arena *arena, const struct json_t *array, grant_list *grants);

/* The first answer of a kind that counts, in either store; or NULL. */
const struct saved_answer *saved_find(const struct saved_answers *saved, enum saved_kind kind);
bool saved_allows_website(const struct saved_answers *saved, const struct endpoint *endpoint);
