/* Saying what happened: --report, --probe, and the lines on standard error. */
#pragma once

#include "runtime/supervise/supervisor.h"

/* One line, "polrun: " and the text, made safe for a terminal. */
void report_line(struct arena *arena, const char *text);
void report_moved_names(const struct launch *launch, const struct run *run);
/* After a failed command: what the walls kept from it, and the settings that let it through. */
void report_hint(const struct launch *launch, const struct run *run);
/* For OTHERS_ENDED: that they were, and why. */
const char *report_ended_others(const struct launch *launch, const struct run *run);
/* Why the command wasn't started. */
const char *report_problem(const struct launch *launch, const struct run *run);

const char *report_json(const struct launch *launch, const struct run *run);
const char *report_probe_json(const struct launch *launch, const struct run *run);
