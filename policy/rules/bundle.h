/* The compiled policy: what polc writes and polrun reads. docs/backends.md gives the format. */
#pragma once

#include "base/sha256.h"
#include "policy/rules/sandbox.h"

#define BUNDLE_MAGIC "cmdcheck"

enum {
	BUNDLE_VERSION = 2,
	BUNDLE_MAGIC_SIZE = sizeof BUNDLE_MAGIC - 1,
	BUNDLE_SIZE_LIMIT = 64 << 20,
	FILTER_SIZE_LIMIT = 4096, /* the kernel's BPF_MAXINSNS */
};

/* Enum values on this page are stored: add to the end only. */
enum architecture { ARCH_X86_64, ARCH_AARCH64, ARCH_COUNT };

#ifdef __aarch64__
#define ARCH_NATIVE ARCH_AARCH64
#else
#define ARCH_NATIVE ARCH_X86_64
#endif

/* The main filter is always loaded. The others are small, and are stacked on it when needed. */
enum filter_kind {
	FILTER_MAIN,
	FILTER_NO_EXEC,     /* only an exec that shows the key; see bundle_filter_with_key() */
	FILTER_NO_NETWORK,  /* without a network namespace: only unix and netlink sockets */
	FILTER_TCP_ONLY,    /* the same, and plain TCP, which Landlock then limits by port */
	FILTER_NO_UNIX,     /* without masks over the host's sockets: only stream socket pairs */
	FILTER_NO_HOST_IPC, /* without an IPC namespace: no System V IPC or message queues */
	FILTER_KIND_COUNT,
};

/* Laid out as the kernel's struct sock_filter. */
struct instruction {
	uint16_t code;
	uint8_t if_true, if_false;
	uint32_t constant;
};

/* Empty in a bundle that was made on macOS. */
struct filter {
	struct instruction *instructions;
	size_t count;
};

/* FILTER_NO_EXEC compares execve's unused fifth and sixth arguments with these four words. */
enum { EXEC_KEY_PLACEHOLDER = 0x6b657900, EXEC_KEY_WORDS = 4 };

enum source_kind {
	SOURCE_MANAGED,    /* one of the machine's managed files */
	SOURCE_DISCOVERED, /* the user's file, or the workspace's trust record, policy or answers */
	SOURCE_MANAGED_FLAG,
	SOURCE_FLAG,
	SOURCE_KIND_COUNT,
};

struct bundle_source {
	enum source_kind kind;
	const char *path; /* "" unless it is a current bundle */
	struct digest digest;
};

typedef VECTOR(struct bundle_source) bundle_sources;

/* What a managed layer insists on, so that no flag may go past it. */
enum hold {
	HELD_SANDBOX = 1 << 0, /* sandbox.enabled: true */
	HELD_GIT = 1 << 1,     /* git: read-only */
	HELD_PORTS = 1 << 2,   /* allowLocalBinding: false */
	HELD_DOMAINS = 1 << 3, /* a locked allowedDomains, and strictAllowlist */
	HELD_GRANTS = 1 << 4,  /* shifted by a grant's kind: no grant of that kind */
	HELD_ALL = (HELD_GRANTS << GRANT_KIND_COUNT) - 1,
};

struct bundle {
	const char *policy_hash;
	bool other_defaults;    /* the polc that wrote it had others than this program */
	unsigned held;          /* enum hold */
	bool has_syscall_rules; /* of the policy's own, which macOS can't enforce */
	struct sandbox_rules rules;
	struct filter filters[ARCH_COUNT][FILTER_KIND_COUNT];
	const char *sbpl;
	bundle_sources sources;
};

/*
 * The functions that return text return NULL, or what is wrong, ready to follow "polrun: ".
 *
 * All that polrun needs: reads `path`, or without one the current bundle, or where there is no
 * layer file the built-in one; refuses one that is stale or lacks this machine's managed layer.
 */
const char *bundle_open(struct arena *arena, const char *path, const struct path_roots *roots,
                        struct bundle *bundle);
/* Whether bundle_open() would take the current bundle as it is; if not, run polc build. */
bool bundle_is_current(struct arena *arena, const struct path_roots *roots);

/* The bundle's strings point into `bytes`. */
const char *bundle_decode(struct arena *arena, const void *bytes, size_t length,
                          struct bundle *bundle);
/* Skips the checksum, which would be a tenth of a launch: these bytes are part of the program. */
const char *bundle_decode_built_in(struct arena *arena, const void *bytes, size_t length,
                                   struct bundle *bundle);
const char *bundle_read(struct arena *arena, const char *path, struct bundle *bundle);
/* Where there is neither a bundle nor a layer file, nothing is wrong and nothing is `found`. */
const char *bundle_read_current(struct arena *arena, const struct path_roots *roots,
                                struct bundle *bundle, bool *found);
const char *bundle_check_managed(struct arena *arena, const struct bundle *bundle,
                                 const char *managed_folder);
const char *bundle_check_fresh(struct arena *arena, const struct bundle *bundle,
                               const bundle_sources *survey);
/* Makes a whole sentence of what a check or bundle_read() returned. */
const char *bundle_refusal(struct arena *arena, const char *path, const char *problem);
/* Adds the layer files that apply here without any flag, with their hashes. */
const char *bundle_survey(struct arena *arena, const char *managed_folder,
                          const struct path_roots *roots, bundle_sources *sources);
const char *bundle_add_source(struct arena *arena, enum source_kind kind, const char *path,
                              bundle_sources *sources);

/*
 * Puts a random key in FILTER_NO_EXEC. The launcher then starts the program with
 * syscall(SYS_execve, path, argv, envp, 0, key[0], key[1]), which wipes the key from memory.
 */
struct filter bundle_filter_with_key(struct arena *arena, struct filter filter,
                                     const uint64_t key[2]);

/* Made from the defaults alone when polrun is built. */
extern const unsigned char default_bundle[];
extern const size_t default_bundle_size;
