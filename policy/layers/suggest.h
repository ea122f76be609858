/* "Did you mean": offer each known word in turn, then ask for the hint. */
#pragma once

#include "base/text.h"

/* Start one as `struct suggestion guess = {.written = word}`. */
struct suggestion {
	const char *written;
	const char *best; /* NULL while nothing is close */
	size_t distance;
};

/* True if this word is now the best. Case, '-' and '_' make no difference. */
bool suggest_closest(struct suggestion *suggestion, const char *known);
/* "; did you mean 'word'?", or "" if nothing was close. */
const char *suggest_hint(struct arena *arena, const struct suggestion *suggestion);
