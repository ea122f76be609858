/* What a row of the policy's key tables says: sandbox_keys.h here, and policy/layers/keys.c. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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
	MANAGED_ONLY = 1 << 7,    /* an error in any other layer */
	ROUND_READ_ONLY = 1 << 8, /* like OPENS_WRITES, a way round a managed read-only workspace */
	BARE_NAMES = 1 << 9,      /* a relative path is a name that counts in every folder */
};

#define NO_LIMIT UINT64_MAX

/* A word of a choice, and what the key's field holds for it. A NULL word ends the list. */
struct key_choice {
	const char *word;
	unsigned stored;
};

struct key {
	const char *name;
	enum value_type type;
	enum direction direction;
	size_t offset, size; /* of its field; size 0 if it has none */
	const char *summary;
	uint64_t initial; /* for a choice, the word's place */
	const struct key_choice *choices;
	unsigned flags;
};

/* In a row: its words, from the strictest to the loosest, each as {"word", stored}. */
#define KEY_CHOICES(...)                                                                           \
	.choices = (const struct key_choice[])                                                     \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}
