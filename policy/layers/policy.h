/* The merged policy: what every layer together says, and who said it. */
#pragma once

#include "policy/layers/document.h"
#include "policy/layers/trust.h"
#include "policy/rules/sandbox.h"

enum { POLICY_VERSION = 1 };

/* In order of how much starts without a question. */
enum mode { MODE_PLAN, MODE_MANUAL, MODE_SMART, MODE_AUTO, MODE_FULL };
enum approval { APPROVE_NONE, APPROVE_READ_ONLY, APPROVE_CREATE, APPROVE_TOUCH, APPROVE_CONFINED };
enum decision { DECISION_ALLOW, DECISION_ASK, DECISION_DENY, DECISION_SANDBOX };
enum switch_state { SWITCH_UNSET, SWITCH_OFF, SWITCH_ON };
enum permission_tool { TOOL_BASH, TOOL_READ, TOOL_EDIT };

extern const char *const policy_mode_names[MODE_FULL + 1];
extern const char *const policy_decision_names[DECISION_SANDBOX + 1];

struct permission_rule {
	enum permission_tool tool;
	const char *written;      /* Bash(git log:*) */
	const char *command;      /* TOOL_BASH: the pattern, with ":*" rewritten to " *" */
	struct path_pattern path; /* TOOL_READ and TOOL_EDIT */
	string_list excepted; /* of a host's rule: commands that another of its rules lets pass */
	struct origin origin;
	const char *message; /* an ask or deny rule's advice, in one line; or NULL */
};

typedef VECTOR(struct permission_rule) permission_rules;

/* An entry of proofs.programs. The analyzer reads the description; the loader only carries it. */
struct program_source {
	const char *name;
	const struct node *description;
	struct origin origin;
};

/* One layer's sandbox.syscalls mapping. The BPF back end reads and merges them. */
struct syscall_source {
	const struct node *node;
	struct origin origin;
};

struct folder_trust {
	enum trust_level level; /* TRUST_NONE also once the project's policy has changed */
	bool changed;
	bool read_only; /* outlasts a change, which must never loosen anything */
};

struct policy_test {
	const char *command;
	enum decision decision;
	struct origin origin;
};

struct policy {
	enum mode mode;
	bool has_managed_mode; /* then the stricter of the two modes' decisions holds */
	enum mode managed_mode;
	enum mode max_mode;  /* `mode` is within it already; a flag's or a host's is not */
	bool held_read_only; /* a managed layer makes workspaces read-only, whatever anyone answers
	                      */
	struct {
		bool enabled, automatic, package_installs, remote_reads, offline, require_trust;
		bool deletes_undoable;
	} commands;
	struct {
		bool approve_is_set; /* otherwise it follows the mode */
		enum approval approve;
		bool simple_syntax;
		bool relative_paths;
		bool only_is_set;
		string_list only;
		VECTOR(struct program_source) programs;
	} proofs;
	struct {
		permission_rules allow, ask, deny;
	} permissions;
	enum switch_state sandbox_enabled;
	bool allow_unsandboxed_commands;
	permission_rules excluded_commands;
	struct sandbox_rules sandbox;
	struct {
		const char *path; /* NULL: the default place */
		bool keep_commands, syslog;
		uint64_t max_size, keep_files; /* 0: no limit */
	} audit;
	struct {
		bool enabled;
		uint64_t keep_seconds, max_size;
	} undo;
	VECTOR(struct policy_test) tests;
	VECTOR(struct syscall_source) syscalls;
	struct folder_trust trust;
	const struct merged *merged;
};

/* A trial reads only the named files, as if all were enforced. No command may start on its word. */
enum policy_trial { TRIAL_NONE, TRIAL_UNTRUSTED, TRIAL_TRUSTED };

/* The layer flags. The machine's managed layer and the user's own file are always read. */
struct policy_request {
	const struct path_roots *roots;
	string_list managed_files, user_files, project_files;
	/* One of those files, already read; its relative paths start beside another. */
	const struct document *compared;
	const char *compared_place;
	bool portable;   /* for a bundle: denials don't follow this machine's links */
	bool flags_only; /* to compare or vet files; never for a policy that is enforced */
	enum policy_trial trial;
};

/*
 * Reads and merges the layers. The workspace's own policy counts only while it is trusted.
 * Errors and warnings are added to `messages`, ready to print. NULL if there was an error.
 */
const struct policy *policy_load(struct arena *arena, const struct policy_request *request,
                                 struct buffer *messages);
/* The same, but never NULL, so that more errors can be found. Enforce it only if there is none. */
const struct policy *policy_load_on(struct arena *arena, const struct policy_request *request,
                                    struct buffer *messages, size_t *errors);
/* What the policy would be if no layer said `enforce: false`. NULL if none does. */
const struct policy *policy_if_enforced(struct arena *arena, const struct policy *policy);
/* A mode that a flag or a host asks for, lowered to maxMode. */
enum mode policy_mode_within(const struct policy *policy, enum mode mode);
/* Warns of rules that can never match. Too slow to do before each command. */
void policy_lint(struct arena *arena, const struct policy *policy, struct buffer *messages);
/* The defaults alone; reads no file. */
const struct policy *policy_defaults(struct arena *arena);
/* Who set a single value, by its dotted key, such as "commands.automatic". */
struct origin policy_origin(const struct policy *policy, const char *key);
/* Whether a managed layer keeps other layers, and so saved answers, from a dotted key. */
bool policy_is_locked(const struct policy *policy, const char *key);
/* SHA-256 of the merged values, in hex; the same on every machine. */
const char *policy_hash(struct arena *arena, const struct policy *policy);

/* A saved answer: a single value ("mode", "auto") or a list's entry ("permissions.allow", …). */
struct saved_setting {
	const char *key, *text;
	struct origin origin;
};

/* False if commands.automatic or a lock keeps saved answers from a dotted key; then who does. */
bool policy_takes_saved(const struct policy *policy, const char *key, struct origin *refuser);
/* The policy with these as its last layer, as far as it takes them. NULL if one is malformed. */
const struct policy *policy_with_saved(struct arena *arena, const struct policy *policy,
                                       const struct saved_setting *saved, size_t count,
                                       struct buffer *messages);
/* Reads one rule, such as Bash(git log:*); a relative path is the workspace's. NULL, or why not. */
const char *permission_rule_parse(struct arena *arena, const char *written,
                                  struct permission_rule *rule);
