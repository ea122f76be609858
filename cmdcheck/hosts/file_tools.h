/* The hosts' own tools for files, which the hook guards under `--file-tools`. */
#pragma once

#include "cmdcheck/hosts/host.h"

/* The names of a host's file tools, separated by bars. NULL if none is known. */
const char *file_tools_names(struct arena *arena, const struct host *host);
/* The tool that the request is about, or NULL. */
const struct file_tool *file_tool_find(const struct host_request *request);
/* Why the call must not go ahead. NULL leaves it to the host, and is no approval. */
const char *file_tool_refusal(struct arena *arena, const struct checker *checker,
                              const struct file_tool *tool, const struct host_request *request);
