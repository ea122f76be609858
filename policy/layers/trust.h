/*
 * The folders that the user trusts. Each has one small record in protected state, which pins its
 * project policy by content. A record is replaced whole, so writers need no lock.
 */
#pragma once

#include "base/sha256.h"
#include "policy/rules/roots.h"

enum trust_level { TRUST_NONE, TRUST_READ_ONLY, TRUST_FULL };

struct trust_record {
	const char *folder;
	enum trust_level level;
	bool has_policy; /* whether .cmdcheck/policy.yaml was there */
	struct digest policy;
};

typedef VECTOR(struct trust_record) trust_records;

/* Each returns NULL, or what is wrong. The folder is roots->workspace. */

/* The level is TRUST_NONE where there is no record. A damaged one is an error. */
const char *trust_read(struct arena *arena, const struct path_roots *roots,
                       struct trust_record *record);
/* Pins exactly these bytes, which the user was shown; `policy` is NULL where there is no file. */
const char *trust_grant(struct arena *arena, const struct path_roots *roots, enum trust_level level,
                        const struct buffer *policy);
/* No error if it wasn't trusted. */
const char *trust_revoke(struct arena *arena, const struct path_roots *roots);
/* Every folder's record, in order of their paths. */
const char *trust_list(struct arena *arena, const struct path_roots *roots, trust_records *records);
