/* What the parts of `cmdcheck run` share. */
#pragma once

#include "cmdcheck/session/session.h"

struct run {
	struct arena *arena;
	const struct checker *checker;
	int terminal; /* -1: nobody to ask */
};

/* card.c: each shows a card, and saves what the person wants saved. They return the answer's name,
 * such as "once", or NULL for no. */

const char *card_for_command(const struct run *run, const struct answer *answer);
/* `answer` holds the wider profile. */
const char *card_for_retry(const struct run *run, const struct answer *answer,
                           const struct retry *retry);
/* `data` is the run. */
website_question card_for_website;
