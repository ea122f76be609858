/* The lines of a package manager's settings (.npmrc, .yarnrc, .yarnrc.yml) that hold a login. */
#pragma once

#include "base/text.h"

/*
 * Whether one line gives a token, password or client key, or a URL with a login in it. A line that
 * only refers to a ${VARIABLE} doesn't. One that is commented out does.
 */
bool credential_line_holds_login(const char *line, size_t length);
/* Whether a word has the look of a generated token: a long run of mixed letters and digits. */
bool credential_looks_generated(const char *word, size_t length);
/* The first such part of a URL's path or query in the text, or NULL. */
const char *credential_in_url_path(const char *text, size_t length, size_t *found_length);
