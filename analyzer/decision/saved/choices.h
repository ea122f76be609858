/*
 * The ways to say yes to a question, and what each one saves. The terminal's card, --ask-fd and the
 * library all offer these. The first of a list is the plain yes, and "no" is never listed.
 */
#pragma once

#include "analyzer/decision/saved/store.h"

#define CHOICE_KINDS(X)                                                                            \
	X(ONCE, "once", 'y')                                                                       \
	X(CHAT, "chat", 'c')                                                                       \
	X(EXACT, "exact", 'a')                                                                     \
	X(PREFIX, "prefix", 'p')                                                                   \
	X(AUTO, "auto", 's')                                                                       \
	X(TRUST, "trust", 't')

enum choice_kind {
#define X(id, name, key) CHOICE_##id,
	CHOICE_KINDS(X)
#undef X
};

struct choice {
	enum choice_kind kind;
	const char *name;  /* what a host answers */
	char key;          /* what a person types */
	const char *label; /* already escaped */
	saved_answer_list saves;
	enum store store;
};

typedef VECTOR(struct choice) choice_list;

/* Only what would count under the policy is offered. Empty unless the decision is `ask`. */
choice_list choices_for_command(struct arena *arena, const struct answer *answer);
/* `wider` has the retry's profile and the first attempt's row. `lasting` may be empty. */
choice_list choices_for_retry(struct arena *arena, const struct answer *wider,
                              const grant_list *lasting);
choice_list choices_for_website(struct arena *arena, const struct checker *checker,
                                const char *website);

/* NULL if none has that name. */
const struct choice *choice_find(const choice_list *choices, const char *name);
/* Returns NULL, or what is wrong. The checker doesn't see the answer until it is opened again. */
const char *choice_save(struct arena *arena, const struct checker *checker,
                        const struct choice *choice);
