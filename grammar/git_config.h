/* The parser of git's configuration files (git-config, "Syntax"). Text in, settings out, no I/O. */
#pragma once

#include "base/diagnostic.h"

struct git_setting {
	const char *section, *key; /* in lower case */
	const char *subsection;    /* NULL if there is none */
	const char *value;         /* NULL for a key alone, which means true */
	struct span span;
};

typedef VECTOR(struct git_setting) git_settings;

/* Adds the settings in order. False where git would reject the text, and for a key before any
 * section. Includes are settings like any other. */
bool git_config_parse(struct arena *arena, const char *text, git_settings *settings,
                      struct syntax_error *error);
/* Splits a name such as "remote.origin.url", as `git -c` does. False if it has no section. */
bool git_config_parse_name(struct arena *arena, const char *name, size_t length,
                           struct git_setting *setting);
