/*
 * Descriptions as flat tables. Rows hold only 32-bit numbers, which are indexes and offsets into
 * one pool of strings, so the built-in tables need no relocation when cmdcheck starts.
 */
#pragma once

#include "analyzer/catalogue/catalogue.h"

/* An offset into the pool; 0 is "". A list of words is one string, with a space between them. */
typedef uint32_t pooled;

struct rows {
	uint32_t first, count;
};

enum style {
	STYLE_GNU = 1 << 0,
	STYLE_ANYWHERE = 1 << 1,
	STYLE_OPTIONS_FIRST = 1 << 2,
	STYLE_ABBREVIATIONS = 1 << 3,
	STYLE_SINGLE_DASH = 1 << 4,
	STYLE_DETACHED = 1 << 5,
	STYLE_OLD = 1 << 6,
	STYLE_RAW = 1 << 7,
	STYLE_GREEDY = 1 << 8,
};

enum role_kind {
	ROLE_INSPECT = 1 << EFFECT_INSPECT,
	ROLE_LIST = 1 << EFFECT_LIST,
	ROLE_READ = 1 << EFFECT_READ,
	ROLE_CREATE = 1 << EFFECT_CREATE,
	ROLE_WRITE = 1 << EFFECT_WRITE,
	ROLE_DELETE = 1 << EFFECT_DELETE,
	ROLE_CONNECT = 1 << EFFECT_CONNECT,
	ROLE_TEXT = 1 << 8,
	ROLE_FOLDER = 1 << 9,
	ROLE_COMMAND = 1 << 10,
	ROLE_SCRIPT = 1 << 11,
	ROLE_ONLY_FILES = 1 << 12,
	ROLE_SKIP_FILES = 1 << 13,
	ROLE_SKIP_FOLDERS = 1 << 14,
	ROLE_MAX_DEPTH = 1 << 15,
	ROLE_NAME = 1 << 16,
	ROLE_REST = 1 << 17,
	ROLES_OF_FILTERS = ROLE_ONLY_FILES | ROLE_SKIP_FILES | ROLE_SKIP_FOLDERS | ROLE_MAX_DEPTH,
};

/* Shares a word with enum touch_flag. */
enum { MODIFIER_STDIO = 1 << 30 };

/* What a word is for. As an entry of `with`, it is a change to a role, made under `when`. */
struct role {
	uint32_t kinds;
	uint32_t modifiers, cleared;
	uint32_t repeats;
	pooled pattern, fallback, only_files;
	pooled when, unless; /* names of options */
	struct rows changes; /* roles */
};

/* There is none if the message is "". */
struct refusal {
	uint32_t code;
	pooled message;
};

struct option_entry {
	pooled name;
	struct rows values; /* roles */
	uint32_t optional;  /* its value counts only when attached */
	struct refusal refusal;
};

/* A spelling of an option, or a name of a subcommand. Each run of these is sorted. */
struct name_entry {
	pooled text;
	uint32_t index;
};

enum output_kind { OUTPUT_UNKNOWN, OUTPUT_INPUT_LINES, OUTPUT_INTEGER, OUTPUT_NAME, OUTPUT_WORDS };

struct command_entry {
	pooled name;
	uint32_t style;
	struct rows spellings, subcommands; /* names */
	struct rows operands;               /* roles */
	struct refusal refusal;
	pooled unless;
	uint32_t unless_alone; /* no other option may be given beside those */
	pooled linux_only, environment, starts, connects, reads_input;
	pooled project_files; /* a line for each: its name, then the patterns of harmless lines */
	uint32_t output, output_otherwise;
	pooled output_when, output_allowing;
	uint32_t remote;  /* enum remote_form */
	uint32_t handler; /* counts from 1 */
};

enum install_flag {
	INSTALL_NEEDS_NAMES = 1 << 0,
	INSTALL_BARE = 1 << 1,
	INSTALL_FLAG_FOLLOWS_NAME = 1 << 2,
};

/* Becomes a struct manager. */
struct install_entry {
	pooled before, subcommands, flags, values, files, added_flag, unset, rebuild;
	uint32_t ecosystem, form;
};

/* Becomes a struct program_login. */
struct login_entry {
	uint32_t present;
	pooled kind, hosts, api, files, state, variables, sockets, socket_variable;
	pooled token_key, server_key, helper_key, uses;
	uint32_t sets_socket_variable;
};

struct program {
	struct name_entry name; /* its index is a command's */
	uint32_t from_policy;
	uint32_t described;  /* otherwise it has only traits, and stays unproven */
	uint32_t is_pattern; /* its name has a wildcard */
	pooled main_name;
	uint32_t traits;
	struct rows subcommand_traits;   /* names, each with its traits as the index */
	struct rows spellings, synonyms; /* names, each with a pooled text as the index */
	struct rows installs;
	struct login_entry login;
	struct rows redactions; /* names, each with an enum redaction_kind as the index */
};

struct tables {
	const char *strings;
	const struct role *roles;
	const struct option_entry *options;
	const struct name_entry *names;
	const struct command_entry *commands;
	const struct install_entry *installs;
	const struct program *programs; /* sorted */
	size_t program_count;
	program_handler *const *handlers;
};

/* Generated from analyzer/programs. */
extern const struct tables catalogue_builtin_tables;

static inline const char *tables_text(const struct tables *tables, pooled offset)
{
	return tables->strings + offset;
}

/* The entry with exactly that text, or NULL. */
const struct name_entry *tables_find_name(const struct tables *tables, struct rows names,
                                          const char *text);
const struct program *tables_find_program(const struct tables *tables, const char *name);
/* The same, but python3.15 finds python3. Either argument may be NULL. */
const struct program *traits_find(const struct tables *tables, const char *name);
/* The descriptions that a policy adds; NULL if `catalogue` is. */
const struct tables *catalogue_policy_tables(const struct catalogue *catalogue);
/* Whether a list of words holds the word. */
bool words_contain(const char *words, const char *word);
/* The parts of a text between any of the separators; none is empty. */
string_list words_split(struct arena *arena, const char *text, const char *separators);
