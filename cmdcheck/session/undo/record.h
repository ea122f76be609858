/* What one command changed, as the store keeps it. */
#pragma once

#include "cmdcheck/session/undo/scan.h"

typedef VECTOR(uint64_t) undo_ids;

struct undo_record {
	uint64_t id; /* counts up in each workspace */
	int64_t began, ended;
	const char *command; /* without what looks like a secret; NULL if the policy keeps none */
	const char *chat;    /* or NULL */
	undo_places places;  /* what was looked at */
	bool is_undo;
	undo_ids undoes;
	bool interrupted;  /* its end wasn't seen, so the changes may include later ones */
	bool long_running; /* so they may include what the person did meanwhile */
	undo_changes changes;
	bool undone; /* not stored: a later undo, itself not undone, names it */
};

typedef VECTOR(struct undo_record) undo_records;

/* Whether its changes may not all be the command's. */
static inline bool undo_record_is_unsure(const struct undo_record *record)
{
	return record->interrupted || record->long_running;
}

const char *undo_record_text(struct arena *arena, const struct undo_record *record);
/* `name` is a file of the store. False if it is missing or damaged. */
bool undo_record_read(const struct undo_store *store, const char *name, struct undo_record *record);
const char *undo_record_name(struct arena *arena, uint64_t id);
/* Gives it the next id. Returns 0 or an errno value. */
int undo_record_add(struct undo_store *store, struct undo_record *record);
/* The newest first, back to those that ended at `since`. A damaged one is passed over. */
undo_records undo_records_read(const struct undo_store *store, int64_t since);

/*
 * The changes of several records, the newest first, as one. Where something else changed a file
 * between two of them, only the later change counts.
 */
undo_changes undo_records_merge(struct arena *arena, const undo_records *records);
