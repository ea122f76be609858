/* A regular expression over a command's JSON string, as the patterns of Bash() rules. */
#pragma once

#include "base/arena.h"

struct regex_globs {
	string_list patterns;
	bool exact; /* otherwise they match more than the expression does */
};

/*
 * The expression starts where the command does, and a quotation mark in it is the command's end.
 * `to_allow` keeps "git *" from also matching a bare "git". False if it is malformed or too large.
 */
bool regex_to_globs(struct arena *arena, const char *regex, bool to_allow, struct regex_globs *out);
