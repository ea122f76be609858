/*
 * A ticket is the hook's word that one command may start once. It is a file in protected state,
 * where no proven or sandboxed command can write, and it holds all that the decision rested on.
 * So whoever calls the wrapper chooses nothing: not the command, the policy or the environment.
 */
#pragma once

#include "analyzer/decision/checker.h"

#include <time.h>

/* All that a decision rests on, besides the disk and the environment. A ticket stores it. */
struct host_call {
	const struct host *host;
	const char *command, *cwd;
	const char *project;
	string_list settings; /* checker options, as names and values in turn */
	bool plan, asks_about_edits;
	const char *retry; /* from retry_encode(): more to ask for; or NULL */
	bool read_only;    /* the host lets nothing be written without a question */
	bool in_background;
	bool was_searched;       /* not stored: the hook's search for secrets finished */
	string_list shell_names; /* not stored: see struct caller_shell */
};

/* The kind is a word of the wrapper's command line, so that a host's rules can tell them apart. */
enum ticket_kind {
	TICKET_START,
	TICKET_EDIT,  /* may start where the host approves edits */
	TICKET_ASKED, /* may start after a yes */
	TICKET_HELD,  /* becomes TICKET_ASKED once the question is really put */
};

struct ticket {
	const char *id;
	enum ticket_kind kind;
	const char *host_name;
	struct host_call call;  /* only a hash of its command is stored */
	struct profile profile; /* the most that it grants */
	const char *steps;      /* the steps_digest() of its answer */
	bool moves;             /* the host's shell wants to know the final folder */
	bool tells_move;        /* that shell can't follow, so the agent is told */
	bool was_proven;
	/* Where the wrapper's caller is the user's own shell: the digest of what the hook knew. */
	const char *known_shell;
	bool gets_listing; /* of that shell's aliases and functions */
	/* NAME=value. Credentials aren't stored: they are the caller's, if equal to the hook's. */
	string_list environment;
};

const char *ticket_kind_name(enum ticket_kind kind);
/* False if the name is no kind's. */
bool ticket_kind_find(const char *name, enum ticket_kind *kind);
bool ticket_id_is_valid(const char *id);
/* Whether a NAME=value entry must stay off the disk. */
bool ticket_is_password(const char *name, const char *entry);
/* Whether the command may start under an answer that was reached after the ticket's. */
bool ticket_covers(struct arena *arena, const struct ticket *ticket, const struct answer *answer);

/* These return 0 or an errno value. */

/* Stores the ticket with this process's environment. */
int ticket_issue(struct arena *arena, const char *store, const struct ticket *ticket);
/* Takes the ticket of that id, kind and command out of the store, and fills in the rest. */
int ticket_redeem(struct arena *arena, const char *store, struct ticket *ticket);
int ticket_release(struct arena *arena, const char *store, const char *id);

/* Removes the entries of a folder that are older than that. */
void ticket_sweep(const char *folder, time_t seconds);
