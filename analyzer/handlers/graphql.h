/* Just enough of GraphQL to tell which of a forge's repositories a document reads. */
#pragma once

#include "base/text.h"

/*
 * Whether it is a query, all of whose fields start from `repository(owner: …, name: …)` and don't
 * lead on to other repositories. Adds each as "owner/name". `variables` are "name=value".
 */
bool graphql_reads_repositories(struct arena *arena, const char *document,
                                const string_list *variables, string_list *repositories);
