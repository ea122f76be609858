#include "policy/layers/keys.h"

#include <inttypes.h>

const char *const policy_mode_names[] = {"plan", "manual", "smart", "auto", "full"};
const char *const policy_decision_names[] = {"allow", "ask", "deny", "sandbox"};

/* Each choice goes from the strictest word to the loosest. */
static const struct choice modes[] = {{"plan", MODE_PLAN},   {"manual", MODE_MANUAL},
                                      {"smart", MODE_SMART}, {"auto", MODE_AUTO},
                                      {"full", MODE_FULL},   {0}};
static const struct choice approvals[] = {{"none", APPROVE_NONE},
                                          {"read-only", APPROVE_READ_ONLY},
                                          {"create", APPROVE_CREATE},
                                          {"confined", APPROVE_CONFINED},
                                          {0}};
static const struct choice syntaxes[] = {{"simple", true}, {"full", false}, {0}};
static const struct choice path_styles[] = {{"relative", true}, {"resolved", false}, {0}};
static const struct choice workspaces[] = {{"read-only", true}, {"writable", false}, {0}};
static const struct choice homes[] = {{"hidden", true}, {"readable", false}, {0}};
static const struct choice caches[] = {
	{"none", CACHES_NONE}, {"private", CACHES_PRIVATE}, {"shared", CACHES_SHARED}, {0}};
static const struct choice gits[] = {{"read-only", false}, {"commits", true}, {0}};
static const struct choice networks[] = {{"off", NETWORK_OFF},
                                         {"registries", NETWORK_REGISTRIES},
                                         {"allowlist", NETWORK_ALLOWLIST},
                                         {"open", NETWORK_OPEN},
                                         {0}};

#define FIELD(path) offsetof(struct policy, path), sizeof((struct policy *)0)->path
#define NO_FIELD 0, 0

/* clang-format off */
const struct key policy_keys[KEY_COUNT] = {
	[KEY_VERSION] = {"version", TYPE_VERSION, NEITHER, NO_FIELD,
		"The version of the policy language", POLICY_VERSION, .flags = INERT},
	[KEY_MODE] = {"mode", TYPE_CHOICE, LOOSENS, FIELD(mode),
		"How much starts without a question; auto by default once sandbox.enabled is true",
		MODE_SMART, modes, DERIVED},
	[KEY_LOCKED] = {"locked", TYPE_KEYS, TIGHTENS, NO_FIELD,
		.summary = "Managed layers only: keys or sections that no other layer may set or add to"},

	[KEY_COMMANDS_ENABLED] = {"commands.enabled", TYPE_BOOLEAN, LOOSENS, FIELD(commands.enabled),
		"false denies every command", .initial = true},
	[KEY_AUTOMATIC] = {"commands.automatic", TYPE_BOOLEAN, LOOSENS, FIELD(commands.automatic),
		"false turns off saved answers, installs and the modes auto and full; proofs stay",
		.initial = true},
	[KEY_PACKAGE_INSTALLS] = {"commands.packageInstalls", TYPE_BOOLEAN, LOOSENS,
		FIELD(commands.package_installs),
		.summary = "Plain package installs start in the sandbox, reaching only the registries"},
	[KEY_OFFLINE] = {"commands.offline", TYPE_BOOLEAN, TIGHTENS, FIELD(commands.offline),
		.summary = "Every command runs in the sandbox, without network"},
	[KEY_REQUIRE_TRUST] = {"commands.requireTrust", TYPE_BOOLEAN, TIGHTENS,
		FIELD(commands.require_trust),
		.summary = "Commands are denied in a folder that isn't trusted"},

	[KEY_APPROVE] = {"proofs.approve", TYPE_CHOICE, LOOSENS, FIELD(proofs.approve),
		"The most that a proof approves; by default read-only in plan, none in manual, confined in auto and full",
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
	[KEY_ALLOW_DEGRADED] = {"sandbox.allowDegraded", TYPE_BOOLEAN, LOOSENS,
		FIELD(sandbox.allow_degraded),
		.summary = "Accept the weaker walls of a machine without user namespaces"},
	[KEY_ALLOW_UNSANDBOXED] = {"sandbox.allowUnsandboxedCommands", TYPE_BOOLEAN, LOOSENS,
		FIELD(allow_unsandboxed_commands),
		"false: a command that would have to leave the sandbox is denied", .initial = true},
	[KEY_EXCLUDED_COMMANDS] = {"sandbox.excludedCommands", TYPE_COMMANDS, LOOSENS,
		FIELD(excluded_commands),
		"Commands that run outside the sandbox when an allow rule covers them",
		.flags = LEAVES_SANDBOX},
	[KEY_EXEC] = {"sandbox.exec", TYPE_BOOLEAN, LOOSENS, FIELD(sandbox.exec),
		"false: the program can start no other", .initial = true},

	[KEY_ALLOW_WRITE] = {"sandbox.filesystem.allowWrite", TYPE_PATHS, LOOSENS,
		FIELD(sandbox.filesystem.allow_write),
		"Writable places beside the workspace; protected paths stay read-only",
		.flags = OPENS_WRITES},
	[KEY_DENY_WRITE] = {"sandbox.filesystem.denyWrite", TYPE_PATHS, TIGHTENS,
		FIELD(sandbox.filesystem.deny_write), .summary = "Places that can't be changed"},
	[KEY_DENY_READ] = {"sandbox.filesystem.denyRead", TYPE_PATHS, TIGHTENS,
		FIELD(sandbox.filesystem.deny_read), .summary = "Places that can't be read or changed"},
	[KEY_ALLOW_READ] = {"sandbox.filesystem.allowRead", TYPE_PATHS, LOOSENS,
		FIELD(sandbox.filesystem.allow_read),
		.summary = "Readable places; reopens a folder inside a denyRead, or a secret named exactly"},
	[KEY_FILESYSTEM_DISABLED] = {"sandbox.filesystem.disabled", TYPE_BOOLEAN, LOOSENS,
		FIELD(sandbox.filesystem.disabled),
		"Lifts the sandbox's file walls; the network's stay", .flags = LEAVES_SANDBOX},
	[KEY_WORKSPACE] = {"sandbox.filesystem.workspace", TYPE_CHOICE, LOOSENS,
		FIELD(sandbox.filesystem.workspace_read_only),
		"read-only: commands run, but change nothing in it", 1, workspaces, OPENS_WRITES},
	[KEY_HOME] = {"sandbox.filesystem.home", TYPE_CHOICE, LOOSENS,
		FIELD(sandbox.filesystem.home_hidden),
		"hidden: nothing of HOME but the workspace, grants and toolchains", 1, .choices = homes},
	[KEY_SHARED_TEMP] = {"sandbox.filesystem.sharedTemp", TYPE_BOOLEAN, LOOSENS,
		FIELD(sandbox.filesystem.shared_temp),
		"false: a private /tmp", true, .flags = OPENS_WRITES},
	[KEY_CACHES] = {"sandbox.filesystem.caches", TYPE_CHOICE, LOOSENS,
		FIELD(sandbox.filesystem.caches),
		"Writable package caches: none, one set for each workspace, or the user's own",
		1, caches, OPENS_WRITES},
	[KEY_GIT] = {"sandbox.filesystem.git", TYPE_CHOICE, LOOSENS,
		FIELD(sandbox.filesystem.git_commits),
		"commits: the index, objects and refs are writable; hooks and config never",
		0, gits, OPENS_WRITES},

	[KEY_NETWORK_MODE] = {"sandbox.network.mode", TYPE_CHOICE, LOOSENS,
		FIELD(sandbox.network.mode),
		"What a command can reach; allowlist by default once allowedDomains has an entry",
		NETWORK_OFF, networks, DERIVED},
	[KEY_ALLOWED_DOMAINS] = {"sandbox.network.allowedDomains", TYPE_DOMAINS, LOOSENS,
		FIELD(sandbox.network.allowed_domains),
		"Names that can be reached in the mode allowlist", .flags = MANAGED_DOMAINS},
	[KEY_DENIED_DOMAINS] = {"sandbox.network.deniedDomains", TYPE_DOMAINS, TIGHTENS,
		FIELD(sandbox.network.denied_domains),
		.summary = "Names that can't be reached, whatever allows them"},
	[KEY_REGISTRIES] = {"sandbox.network.registries", TYPE_DOMAINS, LOOSENS,
		FIELD(sandbox.network.registries),
		"The package registries; if empty, those that the user's package managers name",
		.flags = MANAGED_DOMAINS},
	[KEY_STRICT_ALLOWLIST] = {"sandbox.network.strictAllowlist", TYPE_BOOLEAN, TIGHTENS,
		FIELD(sandbox.network.strict_allowlist),
		.summary = "A name that no list has is refused without asking"},
	[KEY_MANAGED_DOMAINS_ONLY] = {"sandbox.network.allowManagedDomainsOnly", TYPE_BOOLEAN, TIGHTENS,
		FIELD(sandbox.network.managed_domains_only),
		.summary = "Only a managed layer's names count; rules out open, and asking"},
	[KEY_LOCAL_BINDING] = {"sandbox.network.allowLocalBinding", TYPE_BOOLEAN, LOOSENS,
		FIELD(sandbox.network.allow_local_binding),
		"A server in the sandbox can be opened from this machine's loopback", .initial = true},
	[KEY_HOST_PORTS] = {"sandbox.network.hostPorts", TYPE_PORTS, LOOSENS,
		FIELD(sandbox.network.host_ports),
		.summary = "Ports of this machine's loopback that a command can reach"},
	[KEY_UNIX_SOCKETS] = {"sandbox.network.allowUnixSockets", TYPE_PATHS, LOOSENS,
		FIELD(sandbox.network.unix_sockets),
		.summary = "This machine's unix sockets that a command can reach"},

	[KEY_ENV_PASS] = {"sandbox.env.pass", TYPE_VARIABLES, LOOSENS, FIELD(sandbox.environment.pass),
		.summary = "Variables that get in although their names look like credentials"},
	[KEY_ENV_DROP] = {"sandbox.env.drop", TYPE_VARIABLES, TIGHTENS, FIELD(sandbox.environment.drop),
		.summary = "More variables to keep out; beats pass"},
	[KEY_ENV_SET] = {"sandbox.env.set", TYPE_ASSIGNMENTS, LOOSENS, FIELD(sandbox.environment.set),
		.summary = "Variables to set in the sandbox"},

	[KEY_TIMEOUT] = {"sandbox.limits.timeout", TYPE_SECONDS, LOOSENS,
		FIELD(sandbox.limits.timeout_seconds),
		"How long a command may run", .initial = NO_LIMIT},
	[KEY_MEMORY] = {"sandbox.limits.memory", TYPE_BYTES, LOOSENS,
		FIELD(sandbox.limits.memory_bytes), "Each process's memory", .initial = NO_LIMIT},
	[KEY_CPU] = {"sandbox.limits.cpu", TYPE_SECONDS, LOOSENS, FIELD(sandbox.limits.cpu_seconds),
		"Each process's processor time", .initial = NO_LIMIT},
	[KEY_PROCESSES] = {"sandbox.limits.processes", TYPE_COUNT, LOOSENS,
		FIELD(sandbox.limits.processes),
		"Processes and threads at one time", .initial = NO_LIMIT},
	[KEY_FILE_SIZE] = {"sandbox.limits.fileSize", TYPE_BYTES, LOOSENS,
		FIELD(sandbox.limits.file_size_bytes),
		"The largest file that a command may write", .initial = NO_LIMIT},
	[KEY_SYSCALLS] = {"sandbox.syscalls", TYPE_SYSCALLS, NEITHER, FIELD(syscalls),
		.summary = "A default action and rules for system calls, on top of the built-in ones"},

	[KEY_AUDIT_PATH] = {"audit.path", TYPE_FILE, NEITHER, FIELD(audit.path),
		"The audit log's file; if unset, in the user's state folder",
		.flags = FORCED | OPTIONAL | OPENS_WRITES},
	[KEY_KEEP_COMMANDS] = {"audit.keepCommands", TYPE_BOOLEAN, TIGHTENS, FIELD(audit.keep_commands),
		"Whether the log keeps each command's text", true, .flags = FORCED},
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
