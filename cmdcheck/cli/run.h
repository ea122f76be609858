/* What the parts of `cmdcheck run` share. */
#pragma once

#include "cmdcheck/session/launch.h"

struct run {
	struct arena *arena;
	const struct checker *checker;
	int terminal; /* -1: nobody to ask */
};

/* card.c: each shows a card, and saves what the person wants saved. They return the answer's name,
 * such as "once", or NULL for no. */

const char *card_for_command(const struct run *run, const struct answer *answer);
/* `answer` holds the wider profile. */
const char *card_for_retry(const struct run *run, const struct answer *answer, const char *why);
const char *card_for_website(const struct run *run, const char *website, int lifeline);

/* adoption.c: while one is active, polrun may leave its keeper to this process. */

struct adoption {
	bool active;
};

struct adoption adoption_begin(void);
/* For when no keeper is left: polrun didn't run, or failed and has reaped it. */
void adoption_cancel(struct adoption *adoption);
/* Waits for the keeper. */
void adoption_end(struct adoption *adoption);

/* attempt.c */

/* What is known, after a command failed, of the walls that it ran into. */
enum obstacle { OBSTACLE_NONE, OBSTACLE_NETWORK, OBSTACLE_FILES };

struct attempt {
	int status;
	bool started, sandboxed;
	enum obstacle obstacle;
	const char *evidence;
	struct adoption adoption; /* the caller ends it */
};

/* Runs the command once under the answer's profile, and answers polrun's questions meanwhile. */
struct attempt attempt_run(const struct run *run, const struct answer *answer,
                           struct launch_options options);
