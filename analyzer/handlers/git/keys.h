/* What each key of git's configuration can make it do. */
#pragma once

#include "grammar/git_config.h"

enum git_key_kind {
	KEY_UNKNOWN, /* may start a program */
	KEY_HARMLESS,
	KEY_OWNERS_CHOICE,      /* harmless, but not with -c */
	KEY_PROGRAM,            /* starts one, unless its value is one of `harmless` */
	KEY_PROGRAM_ON_CHANGE,  /* the same, but only for subcommands that change something */
	KEY_PROGRAM_ON_CONNECT, /* or that reach a remote */
	KEY_PROMISOR,           /* a partial clone fetches what it lacks */
	KEY_ALIAS,
	KEY_FORMAT,
	KEY_FILE,
	KEY_INCLUDE,
	KEY_HOOKS,
	KEY_WORK_TREE,
	KEY_HASH,
	KEY_LAYOUT, /* with a value not in `harmless`, git may see no repository or no work tree */
};

struct git_key {
	const char *section; /* ending in a dot if it has a subsection */
	const char *keys;    /* separated by spaces; "*" is any */
	enum git_key_kind kind;
	const char *harmless; /* values, separated by spaces */
};

const struct git_key *git_key_of(const struct git_setting *setting);
