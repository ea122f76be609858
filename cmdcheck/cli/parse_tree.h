/* A shell command's tree as JSON. */
#pragma once

#include "grammar/shell.h"

/* Adds the members "tree" and, for those that are set, "doubtful", "notPosix" and "notZsh". */
void parse_tree_add(struct buffer *out, const struct script *script);
/* Adds ,"span":[start,end] */
void parse_tree_add_span(struct buffer *out, struct span span);
