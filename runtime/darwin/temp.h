/* Temporary files. Many of Apple's programs ignore TMPDIR, each in a way of its own. */
#pragma once

#include "runtime/launch.h"

struct temp {
	const char *users;  /* the folder that macOS gives the user */
	const char *own;    /* inside that, and this command's alone */
	const char *tmpdir; /* the chat's, or else `own` */
};

/* Makes the folder, and adds variables to the plan. On failure it sets errno. */
bool temp_make(struct launch *launch, struct temp *temp);
/* A filter for what mktemp makes, with all inside; NULL if this command may not write there. */
const char *temp_filter_of_mktemp(const struct launch *launch, const struct temp *temp);
/* These go in front of the plan's steps, and after them. */
void temp_add_shared_rules(struct buffer *out, const struct launch *launch,
                           const struct temp *temp);
void temp_add_own_rules(struct buffer *out, const struct launch *launch, const struct temp *temp);
