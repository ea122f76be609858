/* The questions of `cmdcheck run`, which are the same at a terminal and on a host's descriptor. */
#pragma once

#include "analyzer/decision/saved/choices.h"
#include "cmdcheck/session/session.h"

/* Who is asked: a host, or else the person at the terminal, or nobody. */
struct asker {
	struct arena *arena;
	const struct checker *checker;
	struct ask_fd *host;     /* NULL without --ask-fd */
	int terminal;            /* -1 if there is none */
	const char *explanation; /* the agent's own words; or NULL */
};

struct card {
	const char *kind;            /* "command", "retry" or "network" */
	const char *title;           /* already escaped, as are `reason` and `text` */
	const char *reason;          /* in one line */
	struct buffer text;          /* all that a person reads between the title and the choices */
	const struct answer *answer; /* the command, and what a yes runs it with */
	const char *website;         /* host:port, on a card about one */
	choice_list choices;
	int lifeline; /* the question ends when this hangs up; or -1 */
};

/* What was answered. Both are NULL for a no. */
struct card_reply {
	const char *name;   /* the choice's */
	const char *record; /* the audit log's word for it */
};

bool asker_is_there(const struct asker *asker);

/* Each shows a card, and saves what the person wants saved. */

struct card_reply card_for_command(const struct asker *asker, const struct answer *answer);
/* `wider` has the retry's profile and the first attempt's row. */
struct card_reply card_for_retry(const struct asker *asker, const struct answer *wider,
                                 const struct retry *retry);
/* `answer` is that of the running command. */
struct card_reply card_for_website(const struct asker *asker, const struct answer *answer,
                                   const char *website, int lifeline);
