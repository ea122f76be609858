/* The built-in lists. The prover, the compiler and the launcher all read these and no copy. */
#pragma once

#include "policy/rules/path_pattern.h"

/* Where commands wait to start, below the state folder. */
#define TICKET_STORE "cmdcheck/tickets"
#define SANDBOX_STORE "cmdcheck/sandboxes" /* see chat_places.h */
/* Copies of workspaces' files, secrets among them. */
#define UNDO_STORE "cmdcheck/undo"
/* The workspaces' private caches, below the state folder. */
#define CACHE_STORE "cmdcheck/caches"

struct place_list {
	const struct path_pattern *items;
	size_t count;
};

/* What another tool will later obey outside any sandbox. */
extern const struct place_list places_protected;
extern const struct place_list places_secret;
/* Names that match a secret's pattern but hold no secret, such as .env.example. */
extern const struct place_list places_secret_exceptions;
/* Installed software and public system files: readable for a proof. */
extern const struct place_list places_software;
/* What stays readable of HOME under `home: hidden`. */
extern const struct place_list places_toolchain;

/* Whether a variable's name says that it holds a credential. */
bool variable_is_credential(const char *name);
