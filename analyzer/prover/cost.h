/*
 * What each kind of work costs, and how much a proof may spend. The unit is about a nanosecond on
 * a small virtual machine. Work is counted rather than timed, so that load can't change a verdict.
 */
#pragma once

enum {
	COST_STEP = 400,     /* a command run, or a word of it */
	COST_LOOKUP = 100,   /* a path found in a table, and one more for each of its bytes */
	COST_STAT = 2000,    /* a system call that takes a path */
	COST_FOLDER = 10000, /* a folder or file opened, read and closed */
	COST_ENTRY = 700,    /* a name read from a folder on the disk */
	COST_VISIT = 350,    /* a name that a walk or a wildcard meets */
	COST_MATCH = 40,     /* a name held against one pattern */
	COST_ACCESS = 4000,  /* a path held against the policy */
	COST_EFFECT = 6000,  /* an effect listed, and later weighed and printed */
};

enum {
	/* Past this, folders aren't listed, and the names that were found count as unknown. */
	BUDGET_SEARCH = 45000000,
	/* Past this much on them alone, the command's own changes are no longer followed. */
	BUDGET_TRACE = 20000000,
	/* The same once a walk has met a name that may not change, so that no proof is left. */
	BUDGET_TRACE_REFUSED = 2000000,
	/* Past this the proof ends. Only paths that the command spells out can get so far. */
	BUDGET_PROOF = 200000000,
};
