/* The --exclude option of tar and rsync. */
#pragma once

#include "analyzer/catalogue/catalogue.h"

/* The names that are surely left out below an operand. Only the options before it count. */
struct walk_filter exclusions_before(struct call *call, const struct command_line *line,
                                     size_t operand);
