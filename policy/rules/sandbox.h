/*
 * The `sandbox` settings that polrun enforces. The policy loader fills this structure, the bundle
 * carries it, and polrun reads the same structure back. The fields come from sandbox_keys.h.
 * Enum values are stored: add to the end.
 */
#pragma once

#include "policy/rules/access.h"

/* In order of reach. */
enum network_mode { NETWORK_OFF, NETWORK_REGISTRIES, NETWORK_ALLOWLIST, NETWORK_OPEN };

/* A name or "*.name", in lower case and without a final dot; perhaps with ":port". */
struct domain_rule {
	const char *pattern;
	struct origin origin;
	bool from_user; /* the user's own layer: not a project, a flag or a yes */
};

typedef VECTOR(struct domain_rule) domain_rules;
typedef VECTOR(uint16_t) port_numbers;

struct network_rules {
	SANDBOX_NETWORK_KEYS(SANDBOX_KEY_FIELD, )
	enum network_mode ceiling; /* the most that the managed layer lets a flag or a yes grant */
};

/* `pass` and `drop` hold names, perhaps with wildcards. `set` holds NAME=value. */
struct environment_rules {
	SANDBOX_ENVIRONMENT_KEYS(SANDBOX_KEY_FIELD, )
};

/* 0 means no limit. */
struct resource_limits {
	SANDBOX_LIMIT_KEYS(SANDBOX_KEY_FIELD, )
};

struct sandbox_rules {
	SANDBOX_GENERAL_KEYS(SANDBOX_KEY_FIELD, SANDBOX_KEY_SKIP, )
	struct filesystem_rules filesystem;
	struct network_rules network;
	struct environment_rules environment;
	struct resource_limits limits;
};

/* The rows of sandbox_keys.h, with offsets into struct sandbox_rules. */
extern const struct key sandbox_keys[SANDBOX_KEY_COUNT];

/* NULL if there is none. */
const struct key *sandbox_key_find(const char *name);
/* The field of a boolean, a choice or a limit. */
uint64_t sandbox_key_get(const struct key *key, const void *field);
void sandbox_key_set(const struct key *key, void *field, uint64_t number);
/* Differs between two builds whose release, keys, defaults or built-in places differ. */
uint64_t sandbox_defaults_stamp(void);
