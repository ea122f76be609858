/*
 * The sandbox's keys. One row gives a key its id (KEY_…), its field in struct sandbox_rules, its
 * default, the way that layers merge, its place in bundles, and show, diff and the schema:
 *
 *	X(in, ID, name, type, direction, C type, field, summary, more members of struct key…)
 *
 * A key that an older bundle lacks reads as zero, so let zero mean what happened before the key.
 * The order of the rows is part of the policy's hash: add rows anywhere, but move none.
 * PLACE() stands for a key that only cmdcheck reads, whose row is in policy/layers/keys.c.
 */
#pragma once

/* Far above any real build, and half of the process numbers that a small machine has. */
enum { DEFAULT_PROCESS_LIMIT = 16384 };

#include "policy/rules/key.h"

/* clang-format off */
#define SANDBOX_GENERAL_KEYS(X, PLACE, in) \
	X(in, ALLOW_DEGRADED, "sandbox.allowDegraded", TYPE_BOOLEAN, LOOSENS, \
	  bool, allow_degraded, \
	  "Accept the weaker walls of a machine without user namespaces", \
	  .flags = ROUND_READ_ONLY) \
	PLACE(ALLOW_UNSANDBOXED) \
	PLACE(EXCLUDED_COMMANDS) \
	X(in, EXEC, "sandbox.exec", TYPE_BOOLEAN, LOOSENS, bool, exec, \
	  "false: the program can start no other", .initial = true) \
	X(in, LIFETIME, "sandbox.lifetime", TYPE_CHOICE, LOOSENS, bool, lasts_for_chat, \
	  "chat: a chat's processes, loopback and TMPDIR last from command to command", .initial = 1, \
	  KEY_CHOICES({"command", false}, {"chat", true}))

#define SANDBOX_FILESYSTEM_KEYS(X, in) \
	X(in, ALLOW_WRITE, "sandbox.filesystem.allowWrite", TYPE_PATHS, LOOSENS, \
	  path_rules, allow_write, \
	  "Writable places beside the workspace; protected paths stay read-only", \
	  .flags = OPENS_WRITES) \
	X(in, DENY_WRITE, "sandbox.filesystem.denyWrite", TYPE_PATHS, TIGHTENS, \
	  path_rules, deny_write, \
	  "Places that can't be changed") \
	X(in, PROTECT, "sandbox.filesystem.protect", TYPE_PATHS, TIGHTENS, path_rules, protect, \
	  "More protected names, which commands can read but not change; a bare name counts in every folder", \
	  .flags = BARE_NAMES) \
	X(in, DENY_READ, "sandbox.filesystem.denyRead", TYPE_PATHS, TIGHTENS, \
	  path_rules, deny_read, \
	  "Places that can't be read or changed") \
	X(in, ALLOW_READ, "sandbox.filesystem.allowRead", TYPE_PATHS, LOOSENS, \
	  path_rules, allow_read, \
	  "Readable places; reopens a folder inside a denyRead, or a secret named exactly") \
	X(in, FILESYSTEM_DISABLED, "sandbox.filesystem.disabled", TYPE_BOOLEAN, LOOSENS, \
	  bool, disabled, \
	  "Lifts the sandbox's file walls; the network's stay", .flags = LEAVES_SANDBOX) \
	X(in, WORKSPACE, "sandbox.filesystem.workspace", TYPE_CHOICE, LOOSENS, \
	  bool, workspace_read_only, \
	  "read-only: commands run, but change nothing in it; in a managed layer, no yes gets round it", \
	  .initial = 1, .flags = OPENS_WRITES, \
	  KEY_CHOICES({"read-only", true}, {"writable", false})) \
	X(in, HOME, "sandbox.filesystem.home", TYPE_CHOICE, LOOSENS, enum home_mode, home, \
	  "guarded: no dot-files but toolchains, caches and tools' settings; " \
	  "hidden: nothing but the workspace, grants and toolchains", .initial = 1, \
	  KEY_CHOICES({"hidden", HOME_HIDDEN}, {"guarded", HOME_GUARDED}, \
	              {"readable", HOME_READABLE})) \
	X(in, SHARED_TEMP, "sandbox.filesystem.sharedTemp", TYPE_BOOLEAN, LOOSENS, \
	  bool, shared_temp, \
	  "false: a private /tmp", .initial = true, .flags = OPENS_WRITES) \
	X(in, CACHES, "sandbox.filesystem.caches", TYPE_CHOICE, LOOSENS, enum cache_mode, caches, \
	  "Writable package caches: none, one set for each workspace, or the user's own", \
	  .initial = 1, .flags = OPENS_WRITES, \
	  KEY_CHOICES({"none", CACHES_NONE}, {"private", CACHES_PRIVATE}, {"shared", CACHES_SHARED})) \
	X(in, GIT, "sandbox.filesystem.git", TYPE_CHOICE, LOOSENS, bool, git_commits, \
	  "commits: the index, objects and refs are writable; hooks and config never", \
	  .flags = OPENS_WRITES, \
	  KEY_CHOICES({"read-only", false}, {"commits", true}))

#define SANDBOX_NETWORK_KEYS(X, in) \
	X(in, NETWORK_MODE, "sandbox.network.mode", TYPE_CHOICE, LOOSENS, \
	  enum network_mode, mode, \
	  "What a command can reach; allowlist by default once allowedDomains has an entry", \
	  .flags = DERIVED, \
	  KEY_CHOICES({"off", NETWORK_OFF}, {"registries", NETWORK_REGISTRIES}, \
	              {"allowlist", NETWORK_ALLOWLIST}, {"open", NETWORK_OPEN})) \
	X(in, ALLOWED_DOMAINS, "sandbox.network.allowedDomains", TYPE_DOMAINS, LOOSENS, \
	  domain_rules, allowed_domains, \
	  "Names that can be reached in the mode allowlist", .flags = MANAGED_DOMAINS) \
	X(in, DENIED_DOMAINS, "sandbox.network.deniedDomains", TYPE_DOMAINS, TIGHTENS, \
	  domain_rules, denied_domains, \
	  "Names that can't be reached, whatever allows them") \
	X(in, REGISTRIES, "sandbox.network.registries", TYPE_DOMAINS, LOOSENS, \
	  domain_rules, registries, \
	  "The package registries; if empty, those that the user's package managers name", \
	  .flags = MANAGED_DOMAINS) \
	X(in, STRICT_ALLOWLIST, "sandbox.network.strictAllowlist", TYPE_BOOLEAN, TIGHTENS, \
	  bool, strict_allowlist, \
	  "A name that no list has is refused without asking") \
	X(in, MANAGED_DOMAINS_ONLY, "sandbox.network.allowManagedDomainsOnly", TYPE_BOOLEAN, TIGHTENS, \
	  bool, managed_domains_only, \
	  "Only a managed layer's names count; rules out open, and asking") \
	X(in, LOCAL_BINDING, "sandbox.network.allowLocalBinding", TYPE_BOOLEAN, LOOSENS, \
	  bool, allow_local_binding, \
	  "A server in the sandbox can be opened from this machine's loopback", .initial = true) \
	X(in, HOST_PORTS, "sandbox.network.hostPorts", TYPE_PORTS, LOOSENS, \
	  port_numbers, host_ports, \
	  "Ports of this machine's loopback that a command can reach") \
	X(in, UNIX_SOCKETS, "sandbox.network.allowUnixSockets", TYPE_PATHS, LOOSENS, \
	  path_rules, unix_sockets, \
	  "This machine's unix sockets that a command can reach", .flags = ROUND_READ_ONLY)

#define SANDBOX_ENVIRONMENT_KEYS(X, in) \
	X(in, ENV_PASS, "sandbox.env.pass", TYPE_VARIABLES, LOOSENS, string_list, pass, \
	  "Variables that get in although their names look like credentials") \
	X(in, ENV_DROP, "sandbox.env.drop", TYPE_VARIABLES, TIGHTENS, string_list, drop, \
	  "More variables to keep out; beats pass") \
	X(in, ENV_SET, "sandbox.env.set", TYPE_ASSIGNMENTS, LOOSENS, string_list, set, \
	  "Variables to set in the sandbox")

#define SANDBOX_LIMIT_KEYS(X, in) \
	X(in, TIMEOUT, "sandbox.limits.timeout", TYPE_SECONDS, LOOSENS, \
	  uint64_t, timeout_seconds, \
	  "How long a command may run", .initial = NO_LIMIT) \
	X(in, MEMORY, "sandbox.limits.memory", TYPE_BYTES, LOOSENS, uint64_t, memory_bytes, \
	  "Each process's memory", .initial = NO_LIMIT) \
	X(in, CPU, "sandbox.limits.cpu", TYPE_SECONDS, LOOSENS, uint64_t, cpu_seconds, \
	  "Each process's processor time", .initial = NO_LIMIT) \
	X(in, PROCESSES, "sandbox.limits.processes", TYPE_COUNT, LOOSENS, uint64_t, processes, \
	  "Processes and threads at one time", .initial = DEFAULT_PROCESS_LIMIT) \
	X(in, FILE_SIZE, "sandbox.limits.fileSize", TYPE_BYTES, LOOSENS, \
	  uint64_t, file_size_bytes, \
	  "The largest file that a command may write", .initial = NO_LIMIT) \
	X(in, SERVERS, "sandbox.limits.servers", TYPE_COUNT, LOOSENS, uint64_t, servers, \
	  "Commands that keep running, for each chat", .initial = NO_LIMIT)

#define SANDBOX_KEYS(X, PLACE) \
	SANDBOX_GENERAL_KEYS(X, PLACE, ) \
	SANDBOX_FILESYSTEM_KEYS(X, filesystem.) \
	SANDBOX_NETWORK_KEYS(X, network.) \
	SANDBOX_ENVIRONMENT_KEYS(X, environment.) \
	SANDBOX_LIMIT_KEYS(X, limits.)

#define SANDBOX_KEY_FIELD(in, id, name, type, direction, c_type, field, ...) c_type field;
#define SANDBOX_KEY_SKIP(id)

/* A row's place in sandbox_keys[]. */
enum sandbox_key_id {
#define X(in, id, ...) SANDBOX_KEY_##id,
	SANDBOX_KEYS(X, SANDBOX_KEY_SKIP)
#undef X
	SANDBOX_KEY_COUNT,
};
/* clang-format on */
