#include "policy/layers/keys.h"

#include <inttypes.h>

const char *const policy_mode_names[] = {"plan", "manual", "smart", "auto", "full"};
const char *const policy_decision_names[] = {"allow", "ask", "deny", "sandbox"};

/* Each choice goes from the strictest word to the loosest. */
static const struct key_choice modes[] = {{"plan", MODE_PLAN},   {"manual", MODE_MANUAL},
                                          {"smart", MODE_SMART}, {"auto", MODE_AUTO},
                                          {"full", MODE_FULL},   {0}};
static const struct key_choice approvals[] = {
	{"none", APPROVE_NONE},   {"read-only", APPROVE_READ_ONLY}, {"create", APPROVE_CREATE},
	{"touch", APPROVE_TOUCH}, {"confined", APPROVE_CONFINED},   {0}};
static const struct key_choice syntaxes[] = {{"simple", true}, {"full", false}, {0}};
static const struct key_choice path_styles[] = {{"relative", true}, {"resolved", false}, {0}};

#define FIELD(path) offsetof(struct policy, path), sizeof((struct policy *)0)->path
#define NO_FIELD 0, 0

/* clang-format off */
const struct key policy_keys[KEY_COUNT] = {
	[KEY_VERSION] = {"version", TYPE_VERSION, NEITHER, NO_FIELD,
		"The version of the policy language", POLICY_VERSION, .flags = INERT},
	[KEY_MODE] = {"mode", TYPE_CHOICE, LOOSENS, FIELD(mode),
		"How much starts without a question; auto by default once sandbox.enabled is true",
		MODE_SMART, modes, DERIVED},
	[KEY_MAX_MODE] = {"maxMode", TYPE_CHOICE, LOOSENS, FIELD(max_mode),
		"Managed layers only: the loosest mode that any layer, flag or host can choose",
		MODE_FULL, modes, MANAGED_ONLY},
	[KEY_ENFORCE] = {"enforce", TYPE_BOOLEAN, TIGHTENS, NO_FIELD,
		"Managed layers only: false records what this file would decide, and applies only its audit keys",
		true, .flags = MANAGED_ONLY | INERT},
	[KEY_LOCKED] = {"locked", TYPE_KEYS, TIGHTENS, NO_FIELD,
		.summary = "Managed layers only: keys or sections that no other layer may set or add to",
		.flags = MANAGED_ONLY},

	[KEY_COMMANDS_ENABLED] = {"commands.enabled", TYPE_BOOLEAN, LOOSENS, FIELD(commands.enabled),
		"false denies every command", .initial = true},
	[KEY_AUTOMATIC] = {"commands.automatic", TYPE_BOOLEAN, LOOSENS, FIELD(commands.automatic),
		"false turns off saved answers, installs and the modes auto and full; proofs stay",
		.initial = true},
	[KEY_PACKAGE_INSTALLS] = {"commands.packageInstalls", TYPE_BOOLEAN, LOOSENS,
		FIELD(commands.package_installs),
		.summary = "Plain package installs start in the sandbox, reaching only the registries"},
	[KEY_REMOTE_READS] = {"commands.remoteReads", TYPE_BOOLEAN, LOOSENS,
		FIELD(commands.remote_reads),
		.summary = "Described commands that only read from the project's own remotes start in the sandbox, with their login"},
	[KEY_OFFLINE] = {"commands.offline", TYPE_BOOLEAN, TIGHTENS, FIELD(commands.offline),
		.summary = "Every command runs in the sandbox, without network"},
	[KEY_REQUIRE_TRUST] = {"commands.requireTrust", TYPE_BOOLEAN, TIGHTENS,
		FIELD(commands.require_trust),
		.summary = "Commands are denied in a folder that isn't trusted"},
	[KEY_DELETES] = {"commands.deletes", TYPE_CHOICE, LOOSENS, FIELD(commands.deletes_undoable),
		"undoable: in auto, a deletion inside the workspace that undo covers starts unasked",
		KEY_CHOICES({"ask", false}, {"undoable", true})},

	[KEY_APPROVE] = {"proofs.approve", TYPE_CHOICE, LOOSENS, FIELD(proofs.approve),
		"The most that a proof approves; touch adds to create a new time for an existing file; by default read-only in plan, none in manual, confined in auto and full",
		APPROVE_CREATE, approvals, DERIVED},
	[KEY_SYNTAX] = {"proofs.syntax", TYPE_CHOICE, LOOSENS, FIELD(proofs.simple_syntax),
		"simple: proofs and allow rules take one pipeline of plain words and brace lists",
		1, .choices = syntaxes},
	[KEY_PATHS] = {"proofs.paths", TYPE_CHOICE, LOOSENS, FIELD(proofs.relative_paths),
		"relative: absolute paths, ~ and .. are unproven", 1, .choices = path_styles},
	[KEY_ONLY] = {"proofs.only", TYPE_PROGRAMS, LOOSENS, FIELD(proofs.only),
		.summary = "If set, just these programs are proven; the layers' lists intersect"},
	[KEY_PROGRAMS] = {"proofs.programs", TYPE_DESCRIPTIONS, LOOSENS, FIELD(proofs.programs),
		.summary = "More program descriptions, by name; none replaces a built-in one"},

	[KEY_ALLOW] = {"permissions.allow", TYPE_RULES, LOOSENS, FIELD(permissions.allow),
		.summary = "Commands and paths that need no question"},
	[KEY_ASK] = {"permissions.ask", TYPE_RULES, TIGHTENS, FIELD(permissions.ask),
		.summary = "Commands and paths that always ask; beats allow"},
	[KEY_DENY] = {"permissions.deny", TYPE_RULES, TIGHTENS, FIELD(permissions.deny),
		.summary = "Commands and paths that are refused; beats ask and allow"},

	[KEY_SANDBOX_ENABLED] = {"sandbox.enabled", TYPE_BOOLEAN, TIGHTENS, NO_FIELD,
		"true: commands start only in the sandbox; false: it isn't used; unset: where it works",
		.flags = FORCED | OPTIONAL},
	[KEY_ALLOW_UNSANDBOXED] = {"sandbox.allowUnsandboxedCommands", TYPE_BOOLEAN, LOOSENS,
		FIELD(allow_unsandboxed_commands),
		"false: a command that would have to leave the sandbox is denied", .initial = true},
	[KEY_EXCLUDED_COMMANDS] = {"sandbox.excludedCommands", TYPE_COMMANDS, LOOSENS,
		FIELD(excluded_commands),
		"Commands that run outside the sandbox when an allow rule covers them",
		.flags = LEAVES_SANDBOX},
#define X(in, id, name, type, direction, c_type, field, ...) \
	[KEY_##id] = {name, type, direction, FIELD(sandbox.in field), .summary = __VA_ARGS__},
	SANDBOX_KEYS(X, SANDBOX_KEY_SKIP)
#undef X
	[KEY_SYSCALLS] = {"sandbox.syscalls", TYPE_SYSCALLS, NEITHER, FIELD(syscalls),
		.summary = "A default action and rules for system calls, on top of the built-in ones"},

	[KEY_UNDO_ENABLED] = {"undo.enabled", TYPE_BOOLEAN, TIGHTENS, FIELD(undo.enabled),
		"Record what commands change in the workspace, for cmdcheck undo", true, .flags = FORCED},
	[KEY_UNDO_KEEP] = {"undo.keep", TYPE_SECONDS, NEITHER, FIELD(undo.keep_seconds),
		"How long a record is kept", 7ULL * 24 * 3600, .flags = FORCED},
	[KEY_UNDO_MAX_SIZE] = {"undo.maxSize", TYPE_BYTES, NEITHER, FIELD(undo.max_size),
		"The most that one workspace's records may take on the disk", 1 << 30, .flags = FORCED},

	[KEY_AUDIT_PATH] = {"audit.path", TYPE_FILE, NEITHER, FIELD(audit.path),
		"The audit log's file; if unset, in the user's state folder",
		.flags = FORCED | OPTIONAL | OPENS_WRITES},
	[KEY_KEEP_COMMANDS] = {"audit.keepCommands", TYPE_BOOLEAN, TIGHTENS, FIELD(audit.keep_commands),
		"Whether the log keeps each command's text", true, .flags = FORCED},
	[KEY_AUDIT_SYSLOG] = {"audit.syslog", TYPE_BOOLEAN, TIGHTENS, FIELD(audit.syslog),
		"Each record also goes to the system's log", .flags = FORCED},
	[KEY_AUDIT_MAX_SIZE] = {"audit.maxSize", TYPE_BYTES, TIGHTENS, FIELD(audit.max_size),
		"The size at which the log moves aside and a new file starts", 32 << 20, .flags = FORCED},
	[KEY_AUDIT_KEEP_FILES] = {"audit.keepFiles", TYPE_COUNT, TIGHTENS, FIELD(audit.keep_files),
		"How many older files are kept beside the log", 1, .flags = FORCED},
	[KEY_TESTS] = {"tests", TYPE_TESTS, NEITHER, FIELD(tests),
		"Commands with the decision that each must get: what polc test checks", .flags = INERT},
};
/* clang-format on */

enum key_id key_find(const char *name)
{
	enum key_id key = 0;

	while (key < KEY_COUNT && !text_equal(policy_keys[key].name, name))
		key++;
	return key;
}

bool key_is_within(const char *name, const char *section)
{
	const size_t length = strlen(section);

	return !length ||
	       (text_starts_with(name, section) && (name[length] == '.' || !name[length]));
}

bool key_is_section(const char *name)
{
	for (enum key_id key = 0; key < KEY_COUNT; key++)
		if (*name && key_is_within(policy_keys[key].name, name))
			return !text_equal(policy_keys[key].name, name);
	return false;
}

enum value_shape key_shape(enum key_id key)
{
	const enum value_type type = policy_keys[key].type;

	if (type <= TYPE_FILE)
		return SHAPE_SINGLE;
	if (type <= TYPE_TESTS)
		return SHAPE_LIST;
	return type == TYPE_SYSCALLS ? SHAPE_OPAQUE : SHAPE_NAMED;
}

bool key_loosens(enum key_id key, uint64_t from, uint64_t to)
{
	const enum direction direction = policy_keys[key].direction;

	return (direction == LOOSENS && to > from) || (direction == TIGHTENS && to < from);
}

bool key_can_be_loosened(enum key_id key, uint64_t number)
{
	if (policy_keys[key].flags & FORCED)
		return true;
	if (policy_keys[key].type == TYPE_CHOICE)
		return policy_keys[key].choices[number + 1].word;
	return key_loosens(key, number, policy_keys[key].type == TYPE_BOOLEAN ? !number : NO_LIMIT);
}

const char *key_value_text(struct arena *arena, enum key_id key, uint64_t number)
{
	if (policy_keys[key].type == TYPE_BOOLEAN)
		return number ? "true" : "false";
	if (policy_keys[key].type == TYPE_CHOICE)
		return policy_keys[key].choices[number].word;
	return number == NO_LIMIT ? "none" : arena_printf(arena, "%" PRIu64, number);
}
