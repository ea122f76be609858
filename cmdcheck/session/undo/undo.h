/* The record around one command: one call before it starts, and one after it has ended. */
#pragma once

#include "cmdcheck/session/launch.h"

struct undo_watch;

/*
 * Keeps what the command could destroy, and adds to polrun's flags. `*watch` stays NULL if there is
 * nothing to do afterwards. False, after a message, if the command must not start.
 */
bool undo_before(struct arena *arena, const struct checker *checker, const struct answer *answer,
                 struct launch_options *options, struct undo_watch **watch);
/* Writes the record, and tells of lost work on standard error. Takes NULL too. */
void undo_after(struct undo_watch *watch);
