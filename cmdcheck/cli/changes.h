/* What `cmdcheck changes` and `cmdcheck undo` share. */
#pragma once

#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/undo/record.h"

/* This workspace's store, locked. Exits if it can't be had, as in the sandbox. */
struct undo_store *changes_open_store(struct arena *arena, const struct cli_options *options);
/* The record that an operand names. Exits if there is none. */
const struct undo_record *changes_find(const undo_records *records, const char *id);
/* One line: its id, time, chat and command. */
void changes_add_title(struct buffer *out, const struct undo_record *record);
/* Escaped, and with a final slash for a folder. */
const char *changes_shown_path(struct arena *arena, const struct undo_change *change);

/* changes_diff.c: a unified diff, or a line that says why there is none. Not escaped. */
const char *changes_diff(struct undo_store *store, const undo_records *all,
                         const struct undo_change *change);
