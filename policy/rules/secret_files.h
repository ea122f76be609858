/*
 * Whether a file with a secret's name really is one. access.h goes by the name alone; this looks at
 * the disk. The prover and the launcher both ask here, so that they agree.
 */
#pragma once

#include "base/table.h"
#include "policy/rules/access.h"

enum secrecy {
	SECRECY_NONE,      /* absent, a folder, or harmless by its content */
	SECRECY_COMMITTED, /* git's index has this content, so everyone with the repository does */
	SECRECY_SECRET,
};

/* Start one with its arena and roots. It remembers what it has read. */
struct secret_files {
	struct arena *arena;
	const struct path_roots *roots;
	bool trusts_every_index;   /* not only the workspace's: for places that no command can write
	                            */
	bool doubts_packages;      /* a key in a dependency folder may be the user's own */
	struct table repositories; /* by folder */
	struct buffer content;
};

/* `place` is the entry of places_secret that the name matches. Links are followed. */
enum secrecy secret_file_judge(struct secret_files *files, const struct path_pattern *place,
                               const char *path);
/* Whether a file of the workspace, whatever its name, equals its entry in git's index. */
bool secret_file_is_committed(struct secret_files *files, const char *path);

/* A tracked file that is a secret, since its content differs from the index. */
struct changed_secret {
	const char *path;
	bool was_empty; /* in the index, so that an empty mask would look unchanged */
};

typedef VECTOR(struct changed_secret) changed_secrets;

/* Those of the repository around a folder of the workspace, but not of its submodules. */
changed_secrets secret_files_changed(struct secret_files *files,
                                     const struct filesystem_rules *rules, const char *folder);

typedef struct access access_judge(const struct filesystem_rules *rules,
                                   const struct path_roots *roots, const char *path);

/* What one of access.h's functions says, once a name that holds no secret counts as ordinary. */
struct access secret_file_access(struct secret_files *files, access_judge *judge,
                                 const struct filesystem_rules *rules, const char *path);
