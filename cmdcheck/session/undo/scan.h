/* Walks the workspace, and keeps the content that nothing else could give back. */
#pragma once

#include "cmdcheck/session/undo/store.h"

struct undo_place {
	const char *path; /* relative to the workspace, which is "" */
	bool recursive;
};

typedef VECTOR(struct undo_place) undo_places;

struct undo_scan_request {
	const struct checker *checker;
	struct undo_store *store; /* NULL: nothing is read, and the tree says what would be kept */
	undo_places places;
	undo_tree previous; /* what has the same times as there isn't read again */
	bool after_command; /* a folder that `previous` looked into is looked into again */
};

struct undo_scan {
	undo_tree tree;
	bool differs;           /* from `previous`, so it is worth saving */
	int error;              /* the first from the store; what it concerned is kept nowhere */
	string_list linked_out; /* files that have a hard link which the scan didn't meet */
};

struct undo_scan undo_scan(struct arena *arena, const struct undo_scan_request *request);
bool undo_places_are_whole(const undo_places *places);
