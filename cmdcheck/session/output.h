/*
 * A copy of the end of what a command prints. The kernel refuses silently, so the command's own
 * error messages are often the only evidence of a wall.
 */
#pragma once

#include "base/text.h"
#include "cmdcheck/session/process.h"

struct output;

/* Redirects the process's streams where that is needed, and adds the watches that pass them on. */
struct output *output_capture(struct arena *arena, struct process *process,
                              process_watches *watches);
/*
 * Call it once the process has ended. Standard output comes first, then standard error.
 *
 * If others that it started go on, `log_folder` names a folder. Their pipes then lead to a new file
 * there, since a caller waits for its own pipe to close. `*log` becomes its path, or NULL.
 */
struct buffer output_finish(struct output *output, const char *log_folder, const char **log);
