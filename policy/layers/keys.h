/*
 * The policy language, as one table. The loader, the merge, show, diff, the JSON Schema and the
 * manual's reference all walk it, so a key is added here and nowhere else.
 */
#pragma once

#include "policy/layers/policy.h"

/* The keys of one section stand together. */
enum key_id {
	KEY_VERSION,
	KEY_MODE,
	KEY_LOCKED,
	KEY_COMMANDS_ENABLED,
	KEY_AUTOMATIC,
	KEY_PACKAGE_INSTALLS,
	KEY_OFFLINE,
	KEY_REQUIRE_TRUST,
	KEY_APPROVE,
	KEY_SYNTAX,
	KEY_PATHS,
	KEY_ONLY,
	KEY_PROGRAMS,
	KEY_ALLOW,
	KEY_ASK,
	KEY_DENY,
	KEY_SANDBOX_ENABLED,
	KEY_ALLOW_DEGRADED,
	KEY_ALLOW_UNSANDBOXED,
	KEY_EXCLUDED_COMMANDS,
	KEY_EXEC,
	KEY_ALLOW_WRITE,
	KEY_DENY_WRITE,
	KEY_DENY_READ,
	KEY_ALLOW_READ,
	KEY_FILESYSTEM_DISABLED,
	KEY_WORKSPACE,
	KEY_HOME,
	KEY_SHARED_TEMP,
	KEY_CACHES,
	KEY_GIT,
	KEY_NETWORK_MODE,
	KEY_ALLOWED_DOMAINS,
	KEY_DENIED_DOMAINS,
	KEY_REGISTRIES,
	KEY_STRICT_ALLOWLIST,
	KEY_MANAGED_DOMAINS_ONLY,
	KEY_LOCAL_BINDING,
	KEY_HOST_PORTS,
	KEY_UNIX_SOCKETS,
	KEY_ENV_PASS,
	KEY_ENV_DROP,
	KEY_ENV_SET,
	KEY_TIMEOUT,
	KEY_MEMORY,
	KEY_CPU,
	KEY_PROCESSES,
	KEY_FILE_SIZE,
	KEY_SYSCALLS,
	KEY_AUDIT_PATH,
	KEY_KEEP_COMMANDS,
	KEY_TESTS,
	KEY_COUNT,
};

enum value_type {
	/* single values */
	TYPE_VERSION,
	TYPE_BOOLEAN,
	TYPE_CHOICE,
	TYPE_SECONDS,
	TYPE_BYTES,
	TYPE_COUNT,
	TYPE_FILE,
	/* lists */
	TYPE_KEYS,
	TYPE_PROGRAMS,
	TYPE_RULES,
	TYPE_COMMANDS,
	TYPE_PATHS,
	TYPE_DOMAINS,
	TYPE_PORTS,
	TYPE_VARIABLES,
	TYPE_TESTS,
	/* mappings whose names the user picks */
	TYPE_ASSIGNMENTS,
	TYPE_DESCRIPTIONS,
	/* a language of its own, which the BPF back end reads */
	TYPE_SYSCALLS,
};

enum value_shape { SHAPE_SINGLE, SHAPE_LIST, SHAPE_NAMED, SHAPE_OPAQUE };

/* What true, a later word, a greater number or one more entry does. */
enum direction { NEITHER, LOOSENS, TIGHTENS };

enum key_flag {
	FORCED = 1 << 0,          /* a managed value holds either way */
	DERIVED = 1 << 1,         /* its default follows another key */
	OPTIONAL = 1 << 2,        /* it has no default */
	LEAVES_SANDBOX = 1 << 3,  /* locked while a managed layer turns the sandbox on */
	OPENS_WRITES = 1 << 4,    /* and then a project may not loosen this one */
	MANAGED_DOMAINS = 1 << 5, /* under allowManagedDomainsOnly, only managed entries count */
	INERT = 1 << 6,           /* changes no decision: in no hash or diff */
};

#define NO_LIMIT UINT64_MAX

/* A word of a choice, and what struct policy holds for it. A NULL word ends the list. */
struct choice {
	const char *word;
	unsigned stored;
};

struct key {
	const char *name;
	enum value_type type;
	enum direction direction;
	size_t offset, size; /* of its field in struct policy; size 0 if it has none */
	const char *summary;
	uint64_t initial; /* for a choice, the word's place */
	const struct choice *choices;
	unsigned flags;
};

extern const struct key policy_keys[KEY_COUNT];

/* KEY_COUNT if there is none. */
enum key_id key_find(const char *name);
/* Whether a dotted name is the section or lies in it; every name lies in "". */
bool key_is_within(const char *name, const char *section);
bool key_is_section(const char *name);
enum value_shape key_shape(enum key_id key);
/* Whether going from one single value to another allows more. */
bool key_loosens(enum key_id key, uint64_t from, uint64_t to);
/* Whether a managed layer that sets a single value to this keeps others from anything. */
bool key_can_be_loosened(enum key_id key, uint64_t number);
/* A single value as a policy spells it. */
const char *key_value_text(struct arena *arena, enum key_id key, uint64_t number);
