/*
 * The policy language, as one table. The loader, the merge, show, diff, the JSON Schema and the
 * manual's reference all walk it, and it takes in the rows of policy/rules/sandbox_keys.h.
 */
#pragma once

#include "policy/layers/policy.h"

/* The keys of one section stand together. Their order is part of the policy's hash. */
/* clang-format off */
enum key_id {
	KEY_VERSION,
	KEY_MODE,
	KEY_MAX_MODE,
	KEY_ENFORCE,
	KEY_LOCKED,
	KEY_COMMANDS_ENABLED,
	KEY_AUTOMATIC,
	KEY_PACKAGE_INSTALLS,
	KEY_REMOTE_READS,
	KEY_OFFLINE,
	KEY_REQUIRE_TRUST,
	KEY_DELETES,
	KEY_APPROVE,
	KEY_SYNTAX,
	KEY_PATHS,
	KEY_ONLY,
	KEY_PROGRAMS,
	KEY_ALLOW,
	KEY_ASK,
	KEY_DENY,
	KEY_SANDBOX_ENABLED,
#define X(in, id, ...) KEY_##id,
#define PLACE(id) KEY_##id,
	SANDBOX_KEYS(X, PLACE)
#undef PLACE
#undef X
	KEY_SYSCALLS,
	KEY_UNDO_ENABLED,
	KEY_UNDO_KEEP,
	KEY_UNDO_MAX_SIZE,
	KEY_AUDIT_PATH,
	KEY_KEEP_COMMANDS,
	KEY_AUDIT_SYSLOG,
	KEY_AUDIT_MAX_SIZE,
	KEY_AUDIT_KEEP_FILES,
	KEY_TESTS,
	KEY_COUNT,
};
/* clang-format on */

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
