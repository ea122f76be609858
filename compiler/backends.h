/* What polc asks of its back ends. Errors and warnings are added to `messages`, ready to print. */
#pragma once

#include "policy/layers/policy.h"
#include "policy/rules/bundle.h"

enum emit_kind { EMIT_BUNDLE, EMIT_BPF, EMIT_ASM, EMIT_SBPL };

struct build_request {
	enum emit_kind emit;
	enum architecture architecture; /* for EMIT_BPF and EMIT_ASM: a bundle holds both */
	const char *seccomp_json; /* a file that replaces the built-in syscall rules, or NULL */
	bundle_sources sources;
	bool current; /* keeps this machine's paths, which any other bundle leaves out */
};

/* Hashes the layer files. Called before they are loaded, so that a later edit counts as one. */
bool backend_find_sources(struct arena *arena, const struct policy_request *layers,
                          struct build_request *request, struct buffer *messages);
/* Compiles, proves and adds the file's bytes to `out`. False if there was an error. */
bool backend_build(struct arena *arena, const struct policy *policy,
                   const struct build_request *request, struct buffer *out,
                   struct buffer *messages);
/* Only reads the syscall rules, for their errors: much cheaper than backend_check(). */
bool backend_validate(struct arena *arena, const struct policy *policy, struct buffer *messages);
/* Builds everything and keeps nothing; also warns of each setting that a target can't enforce. */
bool backend_check(struct arena *arena, const struct policy *policy, struct buffer *messages);

enum syscall_answer { SYSCALL_ALLOWED, SYSCALL_REFUSED, SYSCALL_DEPENDS, SYSCALL_ERROR };

/* Adds to `out` the rules that decide a system call, each with its place. */
enum syscall_answer backend_why_syscall(struct arena *arena, const struct policy *policy,
                                        enum architecture architecture, const char *name,
                                        struct buffer *out, struct buffer *messages);

struct syscall_change {
	const char *text; /* "syscall ptrace: allow -> errno EPERM" */
	bool loosens;
};

typedef VECTOR(struct syscall_change) syscall_changes;

/* Exact: lists every system call that is treated differently for any arguments. */
bool backend_diff_syscalls(struct arena *arena, const struct policy *before,
                           const struct policy *after, syscall_changes *changes,
                           struct buffer *messages);

/* Reads "x86_64" or "aarch64". */
bool architecture_from_name(const char *name, enum architecture *architecture);
