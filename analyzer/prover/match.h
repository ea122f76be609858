/* Shell wildcards against a name. The answer can depend on the locale and the shell: then "maybe".
 */
#pragma once

#include "policy/rules/path_pattern.h"

enum truth { TRUTH_NO, TRUTH_MAYBE, TRUTH_YES };

/* A star matches slashes and a leading dot too; a backslash makes the next byte literal. */
enum truth wildcard_match(struct arena *arena, const char *pattern, const char *name,
                          enum path_case folding);
bool wildcard_is_present(const char *pattern);
const char *wildcard_unescaped(struct arena *arena, const char *pattern);
