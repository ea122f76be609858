/* A bounded walk over all that may be below a folder. */
#pragma once

#include "analyzer/prover/tree.h"

struct visit {
	const char *path;     /* with links resolved; the link itself if it isn't followed */
	const char *relative; /* the names that led here from where the walk started */
	const char *name;
	unsigned kinds;
	unsigned depth;   /* 1 for the starting folder's own entries */
	const char *link; /* the link that was followed to `path`, or NULL */
};

enum walk_step { WALK_ON, WALK_SKIP_BELOW, WALK_STOP };

struct walker {
	enum walk_step (*visit)(void *data, const struct visit *visit);
	void *data;
	bool follow_links; /* each link is visited as itself, then as what it leads to */
	bool needs_all;    /* a closed folder fails it: chmod opens one, and mv carries it */
};

/* False if something could not be looked at, or a limit was passed. */
bool walk_tree(struct tree *tree, const char *folder, const struct walker *walker);
