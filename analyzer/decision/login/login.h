/*
 * The sandbox hides the user's logins. This works out which ones a command's programs need, which
 * hosts they talk to, and whether any other code on the line would get hold of them too.
 */
#pragma once

#include "analyzer/decision/evaluation.h"

/* A host that a program talks to through the proxy. */
struct login_route {
	struct effect connection; /* its path is the address to show */
	const char *host;         /* a pattern; NULL if only the open network serves */
};

/* What one command needs in order to reach its service. */
struct login_use {
	const struct invocation *by;
	grant_list grants;
	VECTOR(struct login_route) routes;
	bool routed;        /* `routes` take the place of the connections in the proof */
	bool required;      /* it is sure to fail without the grants */
	bool reads_own;     /* it only reads, and only from the project's own remotes */
	bool starts_helper; /* its login's files name a program, which it finds on PATH */
	const char
		*other_code; /* what those files may make it start, if a command can choose that */
	const char *note;    /* something more that the question should say */
	const char *problem; /* why no grant can make it work */
};

struct logins {
	VECTOR(struct login_use) uses;
	grant_list grants;       /* what a yes hands over */
	string_list environment; /* to go with the grants */
	struct login_guard guard;
	bool refused;             /* no grant can cover a login, or the policy permits none */
	bool described;           /* all programs are, and none starts the project's code */
	bool shared;              /* some other program on the line would get the grants too */
	decision_reasons reasons; /* why it must ask; none if it may well work without a login */
	struct decision_reason warning; /* which other code would get the grants, if any would */
};

/* login.c */
const struct logins *logins_of(struct evaluation *eval);
/* Whether the command's connections are among the routes of its login. */
bool logins_route(struct evaluation *eval, const struct invocation *command);
/* Whether the line reads from the project's own remotes, and does nothing else with a network. */
bool logins_only_read(struct evaluation *eval);
/* Whether the profile's network reaches the host of every route. */
bool logins_are_reached(struct evaluation *eval, const struct profile *profile);
/* Whether a plain install may have its registry's token without a question. */
bool logins_serve_install(struct evaluation *eval);
void logins_add_to_profile(struct evaluation *eval, struct profile *profile);
