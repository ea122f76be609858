/*
 * The hosts' own tools for files. The hook guards `all` of them under `--file-tools`. Otherwise it
 * only keeps them from the host's `mode_record`.
 */
#pragma once

#include "cmdcheck/hosts/file_use.h"

/* The names of the guarded tools, separated by bars. NULL if there are none. */
const char *file_tools_names(struct arena *arena, const struct host *host, bool all);
/* The guarded tool that the request is about, or NULL. */
const struct file_tool *file_tool_find(const struct host_request *request, bool all);
/* Why the call must not go ahead. No message leaves it to the host, and is no approval. */
struct file_refusal file_tool_refusal(struct arena *arena, const struct checker *checker,
                                      const struct file_tool *tool,
                                      const struct host_request *request, bool all);
