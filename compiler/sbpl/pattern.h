/* Path patterns as SBPL filters. Anchors become parameters, and all else an escaped string. */
#pragma once

#include "policy/rules/path_pattern.h"

/* A pattern, split up. */
struct shape {
	enum path_anchor anchor;
	string_list components; /* without a final **, and with a first one for ANCHOR_ANYWHERE */
	size_t stars;           /* how many of them are ** */
};

struct shape sbpl_shape_of(struct arena *arena, struct path_pattern pattern);
/* The parameter that holds an anchor's folder; NULL for the root. */
const char *sbpl_anchor_parameter(enum path_anchor anchor);

/* A regex for these components, each with a slash in front. */
const char *sbpl_regex_of_components(struct arena *arena, const char *const *components,
                                     size_t count, enum path_case folding);
/* The filter for paths that start with the anchor's folder and go on as the regex says. */
const char *sbpl_filter_of_regex(struct arena *arena, enum path_anchor anchor, const char *regex);
/* The filters for what a pattern matches: with all that is below, and without. */
const char *sbpl_filter_covering(struct arena *arena, struct shape shape, enum path_case folding);
const char *sbpl_filter_matching(struct arena *arena, struct shape shape, enum path_case folding);
