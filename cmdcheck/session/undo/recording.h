/*
 * From the look before a command to its record. Meanwhile the first look waits in the store, so
 * that the next process can finish the record if this one is killed.
 */
#pragma once

#include "cmdcheck/session/undo/record.h"

struct undo_recording {
	struct undo_store *store;
	struct undo_record record; /* the caller fills in the command, the chat and the places */
	struct undo_scan before;
	string_list arrivals; /* where the command moves files from outside the workspace */
	const char *name; /* of its file in the store, which is locked while this process lives */
	int file;
};

/* The caller holds the store's lock. Both return 0 or an errno value. */
int undo_recording_begin(struct undo_recording *recording);
/* The record gets an id only if something changed. */
int undo_recording_end(struct undo_recording *recording);
/* Drops it, without a record. */
void undo_recording_drop(struct undo_recording *recording);
/* Finishes the records of processes that were killed. */
void undo_recover(struct undo_store *store);
