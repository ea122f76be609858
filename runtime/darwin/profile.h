/* The bundle's profile, completed for one run. */
#pragma once

#include "runtime/darwin/temp.h"

struct profile {
	const char *text;
	string_list parameters; /* names and values in turn */
	const char *mark;       /* a service's name that this profile alone allows */
};

/* Takes a finished plan and a prepared network. False if the bundle's text is not a profile. */
bool profile_complete(struct launch *launch, const struct temp *temp, struct profile *profile);
/* Does nothing for a NULL value. */
void profile_set(struct arena *arena, struct profile *profile, const char *name, const char *value);
