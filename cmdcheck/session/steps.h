/* Runs a line's steps as one shell would run its parts. Each goes through session_run(). */
#pragma once

#include "cmdcheck/session/session.h"

/* Leaves the audit record to the caller, since a line has one outcome. */
struct session_result steps_run(struct arena *arena, const struct session_command *command);
