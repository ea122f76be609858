/* Puts files back as they were. No link is followed, and nothing goes that the store lacks. */
#pragma once

#include "cmdcheck/session/undo/recording.h"

enum undo_verdict {
	UNDO_RESTORES,
	UNDO_NEEDLESS,  /* it is as it was */
	UNDO_PROTECTED, /* it would be restored, after a yes of its own */
	UNDO_EDITED,
	UNDO_UNSURE, /* it may be the person's edit: see undo_record_is_unsure() */
	UNDO_MOVED_IN,
	UNDO_NOT_KEPT,
	UNDO_TOO_LARGE, /* what is there now couldn't be kept */
	UNDO_FAILED,
};

struct undo_step {
	struct undo_change change;
	struct undo_state current;
	enum undo_verdict verdict;
	int error; /* with UNDO_FAILED */
};

struct undo_plan {
	struct undo_store *store;
	undo_records records; /* what to take back, the newest first */
	bool force;           /* also what was edited since */
	bool protected_too;
	VECTOR(struct undo_step) steps; /* a folder comes before what is in it */
};

/* The caller holds the store's lock for both. */

/* Fills in the steps, and changes nothing in the workspace. */
void undo_plan_make(struct undo_plan *plan);
/* Judges each step again, and carries it out under a record. Returns 0 or an errno value. */
int undo_plan_apply(struct undo_plan *plan, struct undo_record *record);
