/* What the two halves of redaction share: the parts of a text that are to be replaced. */
#pragma once

#include "base/diagnostic.h"
#include "cmdcheck/session/audit/redact.h"

struct cut {
	struct span span;
	const char *replacement;
};

struct cuts {
	struct arena *arena;
	const char *text;
	VECTOR(struct cut) list;
};

static inline void cut(struct cuts *cuts, struct span span, const char *replacement)
{
	VECTOR_PUSH(cuts->arena, cuts->list, (struct cut){span, replacement});
}

/* Whether a flag, header or key of that name takes a credential. */
bool redact_names_credential(const char *name, size_t length);
/* In one shell word: what follows `name=` or `name:` of a credential, and the logins of URLs. */
void redact_named_secrets(struct cuts *cuts, struct span word);
/* Anywhere: what has the shape of a token, and the values of this process's credentials. */
void redact_bare_secrets(struct cuts *cuts);
