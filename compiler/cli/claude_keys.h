/* Where Claude Code's settings and a policy say the same, for import and export. */
#pragma once

#include "policy/layers/keys.h"

/* These have the same name and meaning in both. */
static const enum key_id claude_shared_keys[] = {
	KEY_ALLOW,
	KEY_ASK,
	KEY_DENY,
	KEY_SANDBOX_ENABLED,
	KEY_ALLOW_UNSANDBOXED,
	KEY_EXCLUDED_COMMANDS,
	KEY_ALLOW_WRITE,
	KEY_DENY_WRITE,
	KEY_DENY_READ,
	KEY_ALLOW_READ,
	KEY_FILESYSTEM_DISABLED,
	KEY_ALLOWED_DOMAINS,
	KEY_DENIED_DOMAINS,
	KEY_STRICT_ALLOWLIST,
	KEY_MANAGED_DOMAINS_ONLY,
	KEY_LOCAL_BINDING,
	KEY_UNIX_SOCKETS,
};

/* A ceiling on the mode, or a lock on a list. */
static const struct claude_lock {
	const char *section, *name;
	enum key_id key;
	enum mode ceiling;
} claude_locks[] = {
	{"permissions.", "disableBypassPermissionsMode", KEY_MAX_MODE, MODE_AUTO},
	{"permissions.", "disableAutoMode", KEY_MAX_MODE, MODE_SMART},
	{"", "allowManagedPermissionRulesOnly", .key = KEY_ALLOW},
	{"sandbox.filesystem.", "allowManagedReadPathsOnly", .key = KEY_ALLOW_READ},
};
