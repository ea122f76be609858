/* Resolves a path one component at a time, as the kernel does, in every tree that may be. */
#pragma once

#include "analyzer/prover/match.h"
#include "analyzer/prover/tree.h"

struct place {
	const char *path;
	struct entry entry;
};

struct followed_link {
	const char *path, *target;
};

struct resolution {
	VECTOR(struct place) places;
	VECTOR(struct followed_link) links;
	string_list missing; /* folders on the way that may not exist */
	const char *problem; /* why the places are not all known, or NULL */
	const char *closed;  /* if that is only a folder that can't be searched: the name in it */
};

/*
 * A folder that is missing is passed as if it were there, since the command may make it.
 * /dev/stdin, /dev/fd/N and their like resolve to "/dev/fd/N".
 */
struct resolution resolve_path(struct tree *tree, const char *folder, const char *path,
                               bool follow_last);
/* Whether an absolute path leads to a resolved one. */
enum truth resolve_leads_to(struct tree *tree, const char *path, const char *target);
/* The number in "/dev/fd/N", or -1. */
int resolve_descriptor(const char *path);
