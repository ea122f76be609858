/* The lines of a package manager's settings (.npmrc, .yarnrc, .yarnrc.yml) that hold a login. */
#pragma once

#include "base/text.h"

/*
 * Whether one line gives a token, password or client key, or a URL with a login in it. A line that
 * only refers to a ${VARIABLE} doesn't. One that is commented out does.
 */
bool credential_line_holds_login(const char *line, size_t length);
